package git

import (
	"path/filepath"

	"glider/queue"
)

// looseFile is where a commit is until git packs it.
func (r *Repo) looseFile(commit queue.Commit) string {
	return filepath.Join(r.Common, "objects", string(commit[:2]), string(commit[2:]))
}

// unknownReads is the answer of a watch that could not be set up.
func unknownReads() bool { return true }
