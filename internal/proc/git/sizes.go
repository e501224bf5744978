package git

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// BlobSizes returns the bytes of each blob, and reads none. One git process measures all that go-git cannot.
func (r *Repo) BlobSizes(ctx context.Context, blobs []Hash) (map[Hash]int64, error) {
	sizes := make(map[Hash]int64, len(blobs))
	var asked strings.Builder
	for _, blob := range blobs {
		if size, err := r.objects.size(r.Common, blob); err == nil {
			sizes[blob] = size
		} else {
			asked.WriteString(string(blob) + "\n")
		}
	}
	if asked.Len() == 0 {
		return sizes, nil
	}
	out, err := r.git.withInput(asked.String()).output(ctx, "cat-file", "--batch-check=%(objectname) %(objectsize)")
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(out) {
		blob, size, _ := strings.Cut(strings.TrimSpace(line), " ")
		if sizes[Hash(blob)], err = strconv.ParseInt(size, 10, 64); err != nil {
			return nil, fmt.Errorf("git says that the object %s is %s", blob, size)
		}
	}
	return sizes, nil
}

func (o *objectReader) size(common string, hash Hash) (int64, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if !plumbing.IsHash(string(hash)) {
		return 0, plumbing.ErrObjectNotFound
	}
	return o.open(common).EncodedObjectSize(plumbing.NewHash(string(hash)))
}
