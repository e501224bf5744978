package queue

import (
	"fmt"

	"glider/internal/lib/text"
	"glider/verify"
)

const megabyte = 1_000_000

// LargestFile is the most bytes that a new file may have and land unasked.
const LargestFile = 50 * megabyte

// LargeFile is a file that a result adds with more than LargestFile bytes, or makes grow past that.
type LargeFile struct {
	Path     verify.Path `json:"path"     yaml:"path"`
	Bytes    int64       `json:"bytes"    yaml:"bytes"`
	Accepted bool        `json:"accepted" yaml:"accepted,omitempty"`
	// Digest identifies the path and the content, so that accepting this file accepts no other.
	Digest string `json:"-" yaml:"digest"`
}

// String is safe to print. It rounds up, so that no file seems to be within the limit.
func (f LargeFile) String() string {
	return fmt.Sprintf("%s (%d MB)", text.Inline(string(f.Path)), (f.Bytes+megabyte-1)/megabyte)
}
