package worktree

import (
	"bytes"
	"os"
	"slices"
	"strings"

	"glider/internal/git"
	"glider/queue"
	"glider/verify"
)

// store stores the written files as `git add` would, and returns their entries.
// A few plain files take one git process, where an index takes three.
func (s *Slot) store(checkout git.Checkout, start queue.Commit, now listing, edited, written []verify.Path) ([]git.Change, error) {
	const mostPlain = 10
	settings, err := s.pool.repo.Settings()
	if err != nil {
		return nil, err
	}
	var plain []verify.Path
	if len(written) <= mostPlain && !settings.NeedsIndexToStore() {
		plain = slices.DeleteFunc(slices.Clone(written), func(file verify.Path) bool { return !s.isPlain(file, now.at(file)) })
	}
	others := func(files []verify.Path) []verify.Path {
		return slices.DeleteFunc(slices.Clone(files), func(file verify.Path) bool { return slices.Contains(plain, file) })
	}
	changes, err := stage(checkout, start, others(edited), others(written))
	if err != nil {
		return nil, err
	}
	hashes, err := checkout.Hash(plain)
	for i, hash := range hashes {
		mode := git.PlainMode
		if now.at(plain[i]).Mode&0o100 != 0 {
			mode = git.ExecutableMode
		}
		changes = append(changes, git.Change{Path: plain[i], After: git.Entry{Mode: mode, Hash: hash}})
	}
	return changes, err
}

// isPlain reports whether an index would have no say in how a file is stored: its name cannot pass for .git
// on any system, and it has no line ending that git converts or not, depending on the old entry.
func (s *Slot) isPlain(file verify.Path, found entry) bool {
	const largest = 1 << 20
	isOdd := func(r rune) bool { return r > '}' || r == '\\' || r == ':' }
	if !found.isFile() || found.Size > largest || strings.ContainsFunc(string(file), isOdd) || strings.Contains(strings.ToLower(string(file)), ".git") {
		return false
	}
	content, err := os.ReadFile(s.file(file))
	return err == nil && !bytes.ContainsRune(content, '\r')
}

// stage stores the written files through an empty index. git needs the old entries
// of the edited ones to do so where it does not trust modes, or converts line endings.
func stage(checkout git.Checkout, start queue.Commit, edited, written []verify.Path) ([]git.Change, error) {
	if len(written) == 0 {
		return nil, nil
	}
	if err := checkout.LoadPaths(start, edited); err != nil {
		return nil, err
	}
	if err := checkout.Stage(written); err != nil {
		return nil, err
	}
	entries, err := checkout.Entries()
	var changes []git.Change
	for _, file := range written {
		// git passes over a name that it would never check out, such as git~1.
		if entry, staged := entries[file]; staged {
			changes = append(changes, git.Change{Path: file, After: entry})
		}
	}
	return changes, err
}
