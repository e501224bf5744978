package worktree

import (
	"bytes"
	"encoding/gob"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/durable"
	"glider/internal/git"
	"glider/queue"
	"glider/verify"
)

// Tree is the files of a commit.
type Tree struct {
	Commit queue.Commit
	Files  map[verify.Path]git.Entry
}

// role is why a path is in a prepared worktree.
type role uint8

const (
	// made is a path that setup or copy made, or a file of a submodule.
	made role = iota
	// tracked is a file of the commit, or a folder above one.
	tracked
	submodule
)

// baseline is a slot as Glider prepared it. Whatever differs from it is a command's doing.
type baseline struct {
	Stamps listing
	Roles  map[verify.Path]role
	// Conversions identifies the attributes and settings with which git wrote the files.
	Conversions string
	// Setup identifies the setup that made the kept folders, or is "" if that setup has to run again.
	Setup string
}

func (s *Slot) baselineFile() string { return filepath.Join(s.dir, "baseline") }

// readBaseline returns nil if there is none that can be trusted.
func (s *Slot) readBaseline() *baseline {
	content, err := os.ReadFile(s.baselineFile())
	var saved baseline
	if err != nil || gob.NewDecoder(bytes.NewReader(content)).Decode(&saved) != nil {
		return nil
	}
	return &saved
}

func (s *Slot) writeBaseline(b *baseline) error {
	var content bytes.Buffer
	if err := gob.NewEncoder(&content).Encode(b); err != nil {
		return err
	}
	return durable.Write(s.baselineFile(), content.Bytes())
}

// look scans the worktree, so that any later write will show.
func (s *Slot) look() (listing, error) {
	found, err := scan(s.Root)
	if err != nil {
		return nil, err
	}
	return found, found.outlast(filepath.Join(s.dir, "clock"))
}

func (t Tree) roles() map[verify.Path]role {
	roles := make(map[verify.Path]role, len(t.Files))
	for file, entry := range t.Files {
		if roles[file] = tracked; entry.Kind() == verify.Submodule {
			roles[file] = submodule
		}
		for folder := parentOf(file); folder != verify.Root && roles[folder] != tracked; folder = parentOf(folder) {
			roles[folder] = tracked
		}
	}
	return roles
}

func (t Tree) conversions(settings git.Settings, gitCommonDir string) string {
	attributes, _ := os.ReadFile(filepath.Join(gitCommonDir, "info", "attributes"))
	facts := []string{string(attributes)}
	for file, entry := range t.Files {
		if path.Base(string(file)) == ".gitattributes" {
			facts = append(facts, string(file)+"="+string(entry.Hash))
		}
	}
	for key, value := range settings {
		if strings.HasPrefix(key, "filter.") || slices.Contains([]string{"core.autocrlf", "core.eol", "core.symlinks", "core.attributesfile"}, key) {
			facts = append(facts, key+"="+value)
		}
	}
	slices.Sort(facts)
	return strings.Join(facts, "\n")
}

// differing returns the paths that are not in now as they were in before, added ones included, parents first.
func differing(before, now listing) []verify.Path {
	paths := map[verify.Path]bool{}
	for _, side := range []listing{before, now} {
		for entry := range side {
			if before[entry] != now[entry] {
				paths[entry] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(paths))
}

// kept returns what setup made in the kept folders, and the folders above it.
func (b *baseline) kept(keep []verify.Path) map[verify.Path]bool {
	kept := map[verify.Path]bool{}
	for entry := range b.Stamps {
		if b.Roles[entry] == made && isKept(entry, keep) {
			for ; entry != verify.Root && !kept[entry]; entry = parentOf(entry) {
				kept[entry] = true
			}
		}
	}
	return kept
}

// isKept reports whether entry is in a kept folder. As in .gitignore, a name with no slash matches at any depth.
func isKept(entry verify.Path, keep []verify.Path) bool {
	return slices.ContainsFunc(keep, func(folder verify.Path) bool {
		return folder.Contains(entry) || !strings.Contains(string(folder), "/") && strings.Contains(string(entry)+"/", "/"+string(folder)+"/")
	})
}
