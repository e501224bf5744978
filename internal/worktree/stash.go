package worktree

import (
	"errors"
	"os"
	"path/filepath"

	"glider/internal/durable"
	"glider/internal/git"
	"glider/internal/text"
	"glider/queue"
	"glider/verify"
)

// A line of a reflog starts with the old hash and the new.
var reflogEntry = text.Pattern(`(?m)^[0-9a-f]+ ([0-9a-f]{40,64}) `)

// importStashes copies into the repository what the delegate stashed and did not take back, as when it was stopped in between.
// A stash that the delegate damaged is passed over.
func (s *Slot) importStashes(start queue.Commit) ([]queue.Commit, error) {
	const mostStashes, longestLog = 20, 1 << 20
	logFile := filepath.Join(s.PrivateGitDir(), "logs", "refs", "stash")
	if !durable.Exists(logFile) || !holdsOnlyPlainFiles(s.PrivateGitDir()) {
		return nil, nil
	}
	objects := filepath.Join(s.PrivateGitDir(), "objects")
	if err := os.RemoveAll(filepath.Join(objects, "info")); err != nil {
		return nil, err
	}
	log, _ := text.ReadFile(logFile, longestLog)
	var stashes []queue.Commit
	for _, entry := range reflogEntry().FindAllStringSubmatch(log, mostStashes) {
		stash := queue.Commit(entry[1])
		if err := s.pool.repo.Import(objects, stash, start); err == nil {
			stashes = append(stashes, stash)
		} else if _, ran := errors.AsType[*git.Error](err); !ran || git.IsDiskFull(err) {
			return nil, err
		}
	}
	return stashes, nil
}

// holdsOnlyPlainFiles reports whether git can read the folder without being led elsewhere, blocked or flooded.
func holdsOnlyPlainFiles(folder string) bool {
	entries, err := scan(folder, nil)
	var size int64
	for _, entry := range entries.below(verify.Root) {
		if size += entry.Size; !entry.isFolder() && !entry.isFile() {
			return false
		}
	}
	return err == nil && size <= MaxChangedBytes
}
