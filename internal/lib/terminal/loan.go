package terminal

import (
	"os"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// inForeground looks at the standard streams and not at /dev/tty,
// which a server or a hook shares with the CLI that runs it.
func inForeground() bool {
	group, err := unix.IoctlGetInt(unix.Stdin, unix.TIOCGPGRP)
	return err == nil && group == unix.Getpgrp() && term.IsTerminal(unix.Stderr)
}

// Writer is something that prints on this process's terminal.
type Writer interface {
	// Yield returns once the writer has cleared its live text and stopped printing.
	Yield()
	// Resume lets it print again.
	Resume()
}

var (
	// borrower is held for as long as a program has the terminal.
	borrower sync.Mutex

	writersMutex sync.Mutex
	writers      []Writer
)

// Share has writer yield whenever a program gets this process's terminal, until stop is called.
func Share(writer Writer) (stop func()) {
	writersMutex.Lock()
	defer writersMutex.Unlock()
	writers = append(writers, writer)
	return func() {
		writersMutex.Lock()
		defer writersMutex.Unlock()
		writers = slices.DeleteFunc(writers, func(other Writer) bool { return other == writer })
	}
}

func borrowTerminal() (screen, error) {
	if !inForeground() {
		return screen{}, errNone
	}
	borrower.Lock()
	writersMutex.Lock()
	yielding := slices.Clone(writers)
	writersMutex.Unlock()
	for _, writer := range yielding {
		writer.Yield()
	}
	// Stdout may be captured, as in id=$(glider delegate ...).
	return screen{keyboard: os.Stdin, display: os.Stderr, place: "this terminal", leave: func() {
		for _, writer := range yielding {
			writer.Resume()
		}
		borrower.Unlock()
	}}, nil
}
