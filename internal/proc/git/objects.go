package git

import (
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// ErrTooLarge is a blob past the limit that its reader set.
var ErrTooLarge = errors.New("the file is too large")

// objectReader opens the object store alone, since go-git cannot open many ordinary repositories whole.
type objectReader struct {
	mutex   sync.Mutex
	storage *filesystem.Storage
}

// open needs the mutex.
func (o *objectReader) open(common string) *filesystem.Storage {
	if o.storage == nil {
		options := filesystem.Options{AlternatesFS: osfs.New("/"), LargeObjectThreshold: 1 << 20}
		o.storage = filesystem.NewStorageWithOptions(osfs.New(common), cache.NewObjectLRU(8*cache.MiByte), options)
	}
	return o.storage
}

func (o *objectReader) read(common string, hash Hash, limit int64) (string, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if !plumbing.IsHash(string(hash)) {
		return "", plumbing.ErrObjectNotFound
	}
	object, err := o.open(common).EncodedObject(plumbing.BlobObject, plumbing.NewHash(string(hash)))
	if err != nil {
		return "", err
	}
	if object.Size() > limit {
		return "", ErrTooLarge
	}
	reader, err := object.Reader()
	if err != nil {
		return "", err
	}
	defer reader.Close()
	content, err := io.ReadAll(reader)
	return string(content), err
}

// ReadBlob returns a blob's content. git reads what go-git cannot: SHA-256, some packs, unfetched blobs.
func (r *Repo) ReadBlob(ctx context.Context, hash Hash, limit int64) (string, error) {
	if content, err := r.objects.read(r.Common, hash, limit); err == nil || errors.Is(err, ErrTooLarge) {
		return content, err
	}
	out, err := r.git.line(ctx, "cat-file", "-s", string(hash))
	if err != nil {
		return "", err
	}
	if size, _ := strconv.ParseInt(out, 10, 64); size > limit {
		return "", ErrTooLarge
	}
	return r.git.output(ctx, "cat-file", "blob", string(hash))
}

// WriteBlob stores content as it is.
func (r *Repo) WriteBlob(ctx context.Context, content string) (Hash, error) {
	if r.ordinary {
		// git knows how to write beside its own gc, and how to say why it cannot.
		if hash, err := r.writeLoose(content); err == nil || IsDiskFull(err) {
			return hash, err
		}
	}
	out, err := r.git.withInput(content).line(ctx, "hash-object", "-w", "--stdin")
	return Hash(out), err
}

// Unpack stores the objects of a pack.
func (r *Repo) Unpack(ctx context.Context, pack io.Reader) error {
	git := r.git
	git.stdin = pack
	return git.run(ctx, "unpack-objects", "-q")
}

func isNull(hash string) bool { return strings.Trim(hash, "0") == "" }
