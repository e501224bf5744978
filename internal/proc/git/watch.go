package git

import (
	"path/filepath"
)

// looseFile is where an object is until git packs it.
func (r *Repo) looseFile(object Hash) string {
	return filepath.Join(r.Common, "objects", string(object[:2]), string(object[2:]))
}

// unknownReads is the answer of a watch that could not be set up.
func unknownReads() bool { return true }
