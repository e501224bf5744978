// Package terminal puts an interactive program before the user, in a tmux window or on this process's terminal.
package terminal

import (
	"os"
	"os/exec"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// Available reports whether this process has somewhere to show a program.
func Available() bool { return insideTmux() || inForeground() }

// insideTmux asks the server, because the variable outlives it.
func insideTmux() bool {
	return os.Getenv("TMUX") != "" && exec.Command("tmux", "has-session").Run() == nil
}

// inForeground looks at the standard streams and not at /dev/tty, which a server or a hook shares with the CLI that runs it.
func inForeground() bool {
	group, err := unix.IoctlGetInt(unix.Stdin, unix.TIOCGPGRP)
	return err == nil && group == unix.Getpgrp() && term.IsTerminal(unix.Stderr)
}
