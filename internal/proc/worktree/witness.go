package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

// Witness is a folder that remembers what setup read of commits that the user made.
// On a commit that differs in none of that, setup is likely to run the same code.
type Witness string

// mostRemembered is how many commits a witness keeps.
const mostRemembered = 16

// Remember keeps what the setup that has just run in the slot read.
func (w Witness) Remember(s *Slot, setupKey string) error {
	b := s.readBaseline()
	if b == nil || !b.Reads.Known {
		return nil
	}
	small := &baseline{Commit: b.Commit, Reads: b.Reads, paths: listing{}}
	for folder, entries := range b.paths {
		entries = slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return e.role == made })
		if len(entries) > 0 {
			small.paths[folder] = entries
		}
	}
	content, err := small.encode()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(string(w), 0o700); err != nil {
		return err
	}
	if records := w.records(""); len(records) >= mostRemembered {
		_ = os.Remove(records[len(records)-1]) // another task may have done so
	}
	// A record that is cut short does not decode, and so vouches for nothing.
	return os.WriteFile(filepath.Join(string(w), fmt.Sprintf("%.16s-%.16s", setupKey, b.Commit)), content, 0o600)
}

// Vouches reports whether setup read nothing, on one of the user's commits, in which this commit differs from that.
// It returns those differences.
func (w Witness) Vouches(
	ctx context.Context, repo *git.Repo, commit queue.Commit, setupKey string,
) (changes []git.Change, vouches bool) {
	for _, record := range w.records(setupKey) {
		content, _ := os.ReadFile(record)
		b := decodeBaseline(content)
		if b == nil {
			continue
		}
		changes, err := repo.Changes(ctx, b.Commit, commit)
		if err == nil && !b.outdatesSetup(changes) {
			return changes, true
		}
	}
	return nil, false
}

// ErrWantedWithheld is a setup that opened a file whose content was kept from it.
var ErrWantedWithheld = errors.New("setup read a file that the task changed")

// withhold takes the changes' content out of the worktree, and returns their paths. A witness does not see a look
// for a file that was not there, and setup may take another way this time.
func (s *Slot) withhold(changes []git.Change) (paths []verify.Path, err error) {
	for _, change := range changes {
		switch {
		case change.After.Kind() == verify.Absent:
			continue
		case change.Before.Kind() == verify.Absent:
			err = os.Remove(s.file(change.Path))
		default:
			err = os.Truncate(s.file(change.Path), 0)
		}
		if err != nil {
			return nil, err
		}
		paths = append(paths, change.Path)
	}
	slices.Sort(paths)
	return paths, nil
}

// records returns the files for a key, or with "" all, the newest first.
func (w Witness) records(setupKey string) []string {
	names, _ := fs.Glob(os.DirFS(string(w)), fmt.Sprintf("%.16s*", setupKey)) // only a bad pattern fails
	written := map[string]int64{}
	for i, name := range names {
		names[i] = filepath.Join(string(w), name)
		if info, err := os.Stat(names[i]); err == nil {
			written[names[i]] = info.ModTime().UnixNano()
		}
	}
	slices.SortFunc(names, func(a, b string) int { return int(written[b] - written[a]) })
	return names
}
