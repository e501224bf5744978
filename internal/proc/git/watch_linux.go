package git

import (
	"context"
	"errors"

	"golang.org/x/sys/unix"

	"glider/queue"
)

// WatchReads watches a new commit. stop reports whether any process may have read it since, by git or any library.
func (r *Repo) WatchReads(_ context.Context, commit queue.Commit) (stop func() bool) {
	events, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return unknownReads
	}
	if _, err := unix.InotifyAddWatch(events, r.looseFile(commit), unix.IN_OPEN|unix.IN_DELETE_SELF); err != nil {
		_ = unix.Close(events)
		return unknownReads
	}
	return func() bool {
		defer unix.Close(events) //nolint:errcheck // nothing was written
		_, err := unix.Read(events, make([]byte, 4096))
		return !errors.Is(err, unix.EAGAIN)
	}
}
