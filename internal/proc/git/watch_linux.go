package git

import (
	"context"
	"errors"

	"golang.org/x/sys/unix"
)

// WatchReads watches new objects. stop reports whether any process may have read one since, by git or any library.
func (r *Repo) WatchReads(_ context.Context, objects []Hash) (stop func() bool) {
	events, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return unknownReads
	}
	for _, object := range objects {
		if _, err := unix.InotifyAddWatch(events, r.looseFile(object), unix.IN_OPEN|unix.IN_DELETE_SELF); err != nil {
			_ = unix.Close(events)
			return unknownReads
		}
	}
	return func() bool {
		defer unix.Close(events) //nolint:errcheck // nothing was written
		_, err := unix.Read(events, make([]byte, 4096))
		return !errors.Is(err, unix.EAGAIN)
	}
}
