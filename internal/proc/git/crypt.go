package git

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"glider/queue"
	"glider/verify"
)

const (
	// cryptName is git-crypt's filter for its default key, and its folder of keys in a git dir.
	cryptName = "git-crypt"
	// cryptHeader starts whatever it has encrypted.
	cryptHeader = "\x00GITCRYPT\x00"
	// largestDecrypted is the largest file that Glider itself decrypts.
	largestDecrypted = 64 << 20
)

// Encrypts reports whether a filter is git-crypt's, for any of its keys.
func Encrypts(filter string) bool {
	return filter == cryptName || strings.HasPrefix(filter, cryptName+"-")
}

// IsCiphertext reports whether content has the form in which git-crypt stores a file.
func IsCiphertext(content string) bool { return strings.HasPrefix(content, cryptHeader) }

func (s Settings) cryptFilters() []string {
	return slices.DeleteFunc(slices.Sorted(slices.Values(s.filters())), func(name string) bool { return !Encrypts(name) })
}

// Decrypts reports whether git-crypt has unlocked the repository.
func (r *Repo) Decrypts() bool {
	settings, _ := r.Settings() // whatever else reads them reports the error
	return len(settings.cryptFilters()) > 0
}

// StartOf returns as much of a file as shows in which form it is stored: all of an LFS pointer.
func (r *Repo) StartOf(ctx context.Context, blob Hash) (string, error) {
	content, err := r.ReadBlob(ctx, blob, LongestPointer)
	if !errors.Is(err, ErrTooLarge) {
		return content, err
	}
	start := &firstBytes{room: LongestPointer + 1}
	err = r.git.stream(ctx, start, "cat-file", "blob", string(blob))
	return string(start.kept), err
}

type firstBytes struct {
	kept []byte
	room int
}

func (f *firstBytes) Write(data []byte) (int, error) {
	f.kept = append(f.kept, data[:min(len(data), f.room-len(f.kept))]...)
	return len(data), nil
}

// IsEncrypted reports whether an entry is a file that git-crypt has stored. One that cannot be read may be.
func (r *Repo) IsEncrypted(ctx context.Context, entry Entry) bool {
	if entry.Kind() != verify.File {
		return false
	}
	start, err := r.StartOf(ctx, entry.Hash)
	return err != nil || IsCiphertext(start)
}

// ReadText is ReadBlob for the user's eyes: it decrypts what one of their keys opens.
func (r *Repo) ReadText(ctx context.Context, blob Hash, limit int64) (string, error) {
	content, err := r.ReadBlob(ctx, blob, limit)
	if err != nil {
		return "", err
	}
	if plain, opens := r.Decrypt(ctx, content); opens {
		return plain, nil
	}
	return content, ctx.Err()
}

// Decrypt tries each key, as content does not say which is its own. git-crypt fails on any other.
func (r *Repo) Decrypt(ctx context.Context, content string) (plain string, opens bool) {
	if !IsCiphertext(content) {
		return "", false
	}
	settings, _ := r.Settings() // as in Decrypts
	for _, name := range settings.cryptFilters() {
		smudge := settings.Get("filter." + name + ".smudge")
		cmd := exec.CommandContext(ctx, "sh", "-c", cmp.Or(smudge, "false"))
		cmd.Dir = cmp.Or(r.filterHome, r.Dir())
		// The keys are in the main git dir, where git-crypt would not look from a linked worktree.
		cmd.Env = append(Environ(), "GIT_DIR="+r.Common)
		cmd.Stdin = strings.NewReader(content)
		if out, err := cmd.Output(); err == nil {
			return string(out), true
		}
	}
	return "", false
}

// DecryptedIn returns the text of each encrypted file of the commits that a key here opens, by its blob.
func (r *Repo) DecryptedIn(ctx context.Context, commits ...queue.Commit) (map[Hash]string, error) {
	texts := map[Hash]string{}
	if !r.Decrypts() {
		return texts, nil
	}
	for _, commit := range slices.Compact(slices.Clone(commits)) {
		err := r.withIndexOf(ctx, commit, func(checkout Checkout) error { return checkout.decryptInto(ctx, texts) })
		if err != nil {
			return nil, err
		}
	}
	return texts, nil
}

// decryptInto adds the encrypted files of the index.
func (c Checkout) decryptInto(ctx context.Context, texts map[Hash]string) error {
	entries, err := c.Entries(ctx)
	if err != nil {
		return err
	}
	filters, err := c.filtersOf(ctx, slices.Collect(maps.Keys(entries)))
	if err != nil {
		return err
	}
	for file, filter := range filters {
		entry := entries[file]
		if _, isKnown := texts[entry.Hash]; isKnown || !Encrypts(filter) || entry.Kind() != verify.File {
			continue
		}
		stored, err := c.repo.ReadBlob(ctx, entry.Hash, largestDecrypted)
		if err != nil && !errors.Is(err, ErrTooLarge) {
			return err
		}
		if plain, opens := c.repo.Decrypt(ctx, stored); opens {
			texts[entry.Hash] = plain
		}
	}
	return ctx.Err()
}

// ShareKeys lets git-crypt work in a linked worktree that is the user's own, where it would look for other keys.
func (r *Repo) ShareKeys(gitDir string) error {
	if !r.Decrypts() {
		return nil
	}
	// The link is relative, so that it holds when the repository moves.
	keys, err := filepath.Rel(gitDir, filepath.Join(r.Common, cryptName))
	if err != nil {
		return err
	}
	if err := os.Symlink(keys, filepath.Join(gitDir, cryptName)); !errors.Is(err, os.ErrExist) {
		return err
	}
	return nil
}

// writeDecryptedPatch is WritePatch with the text of the encrypted files, which it keeps out of the repository.
func (r *Repo) writeDecryptedPatch(ctx context.Context, out io.Writer, from, to queue.Commit) error {
	changes, err := r.Changes(ctx, from, to)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "glider-patch-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := borrowObjects(scratch, r.Common); err != nil {
		return err
	}
	aside := r.Fresh()
	aside.ordinary = false
	aside.git = aside.git.withEnv("GIT_OBJECT_DIRECTORY=" + filepath.Join(scratch, "objects"))
	before, beforeErr := aside.decrypted(ctx, from, Reversed(changes))
	after, afterErr := aside.decrypted(ctx, to, changes)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return err
	}
	return aside.writePatch(ctx, out, before, after)
}

// decrypted returns a commit in which the files that the changes leave are plain.
func (r *Repo) decrypted(ctx context.Context, commit queue.Commit, changes []Change) (queue.Commit, error) {
	var opened []Change
	for _, change := range changes {
		if change.After.Kind() != verify.File {
			continue
		}
		stored, err := r.ReadBlob(ctx, change.After.Hash, largestDecrypted)
		if err != nil && !errors.Is(err, ErrTooLarge) {
			return "", err
		}
		plain, opens := r.Decrypt(ctx, stored)
		if !opens {
			continue
		}
		if change.After.Hash, err = r.WriteBlob(ctx, plain); err != nil {
			return "", err
		}
		opened = append(opened, change)
	}
	if len(opened) == 0 {
		return commit, nil
	}
	return r.Edit(ctx, commit, opened, "Decrypted")
}
