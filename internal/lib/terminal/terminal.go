// Package terminal puts an interactive program before the user, in a tmux window or on this process's terminal.
//
// The program gets a pseudo-terminal of its own, which is relayed to the user's. So it can run in a supervisor's
// session and still get Ctrl-C, and however it ends, the user's terminal is left in working order.
package terminal

import (
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// errNone is a process that has nowhere to show a program.
var errNone = errors.New("there is no terminal or tmux session here to open it in")

// Available reports whether this process has somewhere to show a program.
func Available() bool { return insideTmux() || inForeground() }

// screen is a terminal that the user looks at.
type screen struct {
	keyboard, display *os.File
	// place names it for a log.
	place string
	// env is what a program has to know of it.
	env   []string
	leave func()
}

// Session is a pseudo-terminal that the user sees and types in, until Close.
type Session struct {
	screen          screen
	modes           *term.State
	program, master *os.File
	closed          chan struct{}
	relays          sync.WaitGroup
	shown           display
	hungUp          bool
}

// Open starts a session, in a new window with that title when inside tmux. scratch is a folder that it may write to.
func Open(title, scratch string) (*Session, error) {
	s := &Session{closed: make(chan struct{})}
	var err error
	if insideTmux() {
		s.screen, err = openWindow(title, scratch)
	} else {
		s.screen, err = borrowTerminal()
	}
	if err != nil {
		return nil, err
	}
	if err := s.connect(); err != nil {
		s.screen.leave()
		return nil, fmt.Errorf("open %s: %w", s.screen.place, err)
	}
	s.relays.Go(s.relayKeys)
	s.relays.Go(s.relayOutput)
	return s, nil
}

func (s *Session) connect() error {
	master, program, err := pty.Open()
	if err != nil {
		return err
	}
	defer master.Close()
	_ = pty.InheritSize(s.screen.display, master) // without a size, a program assumes one
	if s.master, err = interruptible(master); err == nil {
		s.modes, err = term.MakeRaw(int(s.screen.keyboard.Fd()))
	}
	s.program = program
	if err != nil {
		_, _ = s.master.Close(), program.Close()
	}
	return err
}

// interruptible returns a copy of file whose Close ends a read or a write that is under way.
func interruptible(file *os.File) (*os.File, error) {
	descriptor, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	err = unix.SetNonblock(descriptor, true)
	return os.NewFile(uintptr(descriptor), file.Name()), err
}

// Device is the path of the terminal to start the program on.
func (s *Session) Device() string { return s.program.Name() }

// Place says where the user finds the program.
func (s *Session) Place() string { return s.screen.place }

// Env holds NAME=value additions to the program's environment.
func (s *Session) Env() []string { return s.screen.env }

// Close ends the session once its program has ended, and returns the last line that the program showed.
func (s *Session) Close() (lastLine string) {
	close(s.closed)
	_ = s.program.Close()
	s.drain()
	_, _ = s.screen.display.WriteString(s.shown.reset())
	_ = term.Restore(int(s.screen.keyboard.Fd()), s.modes) // a window that the user closed has no modes
	s.screen.leave()
	return s.shown.lastLine()
}

// HungUp reports, after Close, whether the user closed the window while the program ran.
func (s *Session) HungUp() bool { return s.hungUp }
