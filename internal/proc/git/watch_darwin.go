package git

import (
	"context"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"glider/queue"
)

// WatchReads watches a new commit. stop reports whether any process may have read it since, by git or any library.
// macOS tells an ordinary program of no reads, so this goes by the time at which the commit's file was last read.
func (r *Repo) WatchReads(ctx context.Context, commit queue.Commit) (stop func() bool) {
	file, longAgo := r.looseFile(commit), time.Unix(1, 0)
	if err := os.Chtimes(file, longAgo, time.Time{}); err != nil {
		return unknownReads
	}
	isUnread := func() bool {
		var stat unix.Stat_t
		return unix.Stat(file, &stat) == nil && stat.Atim.Sec == longAgo.Unix()
	}
	return func() bool {
		if !isUnread() {
			return true
		}
		// A disk that does not record this read has not recorded any other.
		if err := r.git.run(ctx, "cat-file", "commit", string(commit)); err != nil {
			return true
		}
		return isUnread()
	}
}
