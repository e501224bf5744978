package runner

import "glider/internal/terminal"

// HasTerminal reports whether this process can open an interactive CLI: it is inside tmux, or on a terminal.
func HasTerminal() bool { return terminal.Available() }
