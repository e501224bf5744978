package git

import (
	"context"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// WatchReads watches new objects. stop reports whether any process may have read one since, by git or any library.
// macOS tells an ordinary program of no reads, so this goes by the time at which each file was last read.
func (r *Repo) WatchReads(ctx context.Context, objects []Hash) (stop func() bool) {
	longAgo := time.Unix(1, 0)
	for _, object := range objects {
		if err := os.Chtimes(r.looseFile(object), longAgo, time.Time{}); err != nil {
			return unknownReads
		}
	}
	wasRead := func(object Hash) bool {
		var stat unix.Stat_t
		return unix.Stat(r.looseFile(object), &stat) != nil || stat.Atim.Sec != longAgo.Unix()
	}
	return func() bool {
		if slices.ContainsFunc(objects, wasRead) {
			return true
		}
		// A disk that does not record this read has not recorded any other.
		if err := r.git.run(ctx, "cat-file", "-p", string(objects[0])); err != nil {
			return true
		}
		return !wasRead(objects[0])
	}
}
