// Package sandbox limits where a command can write: with Landlock on Linux, with Seatbelt on macOS.
package sandbox

import (
	"glider/internal/text"
)

// Policy is where a command may write. Reads and the network are not limited.
type Policy struct {
	Writable []string
}

var refusal = text.Pattern(`(?i)permission denied|read-only file system|operation not permitted|\bE(ACCES|PERM|ROFS)\b`)

// LooksRefused reports whether a command's output has what programs print when the sandbox refuses a write.
func LooksRefused(output string) bool { return refusal().MatchString(output) }
