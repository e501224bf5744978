package worktree

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"weak"

	"golang.org/x/sys/unix"

	"glider/internal/lib/durable"
	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

// baseline is a slot as Glider prepared it. Whatever differs from it is a command's doing.
type baseline struct {
	Commit     queue.Commit
	Submodules map[verify.Path]git.Entry
	// Conversions identifies the settings with which git wrote the files.
	Conversions string
	// Setup identifies the setup that made the kept folders, or is "" if that setup has to run again.
	Setup string
	// Reads is what that setup read of the commit's files.
	Reads reads
	// GitDirs identifies what that setup left in the .git folders that it made.
	GitDirs [sha256.Size]byte
	// Overwritten is the tracked paths that were put back after that setup, in order.
	Overwritten []verify.Path
	// Index is the slot's own index, as Glider left it.
	Index stamp

	paths listing
}

func (s *Slot) baselineFile() string { return filepath.Join(s.dir, "baseline") }

// storedBaseline holds the listing as a few long values, which gob reads many times faster than a value for each path.
type storedBaseline struct {
	Baseline baseline
	Folders  []verify.Path
	Counts   []int
	// Names ends each entry's name with a NUL, and Stamps has stampSize bytes for each.
	Names  string
	Stamps []byte
}

// heldBaseline keeps a command from having any say through the baseline's file.
// While a long one runs, only the small form stays.
type heldBaseline struct {
	encoded []byte
	decoded weak.Pointer[baseline]
}

const stampSize = 4 + 3*8 + 1

// readBaseline returns nil if there is none that can be trusted.
func (s *Slot) readBaseline() *baseline {
	if held := s.baseline.decoded.Value(); held != nil {
		return held
	}
	content, err := s.baseline.encoded, error(nil)
	if content == nil {
		content, err = os.ReadFile(s.baselineFile())
	}
	read := decodeBaseline(content)
	if err != nil || read == nil {
		return nil
	}
	s.baseline = heldBaseline{content, weak.Make(read)}
	return read
}

// decodeBaseline returns nil for what is damaged.
func decodeBaseline(content []byte) *baseline {
	var stored storedBaseline
	if gob.NewDecoder(bytes.NewReader(content)).Decode(&stored) != nil ||
		len(stored.Folders) != len(stored.Counts) {
		return nil
	}
	entries := make([]entry, len(stored.Stamps)/stampSize)
	for i := range entries {
		e, raw, order := &entries[i], stored.Stamps[i*stampSize:], binary.LittleEndian
		e.name, stored.Names, _ = strings.Cut(stored.Names, "\x00")
		e.stamp = stamp{
			Mode: order.Uint32(raw), Inode: order.Uint64(raw[4:]), Size: int64(order.Uint64(raw[12:])),
			Ctime: int64(order.Uint64(raw[20:])),
		}
		e.role = role(raw[28])
		if e.isFolder() {
			e.names, e.stamp = namesStamp{Inode: e.Inode, Ctime: e.Ctime}, stamp{Mode: e.Mode}
		}
	}
	stored.Baseline.paths = make(listing, len(stored.Folders))
	for i, count := range stored.Counts {
		if count < 0 || count > len(entries) {
			return nil
		}
		stored.Baseline.paths[stored.Folders[i]], entries = entries[:count:count], entries[count:]
	}
	return new(stored.Baseline)
}

// writeBaseline returns once any later write to the worktree will show against it.
func (s *Slot) writeBaseline(b *baseline) error {
	content, err := b.encode()
	if err != nil {
		return err
	}
	if err := durable.Write(s.baselineFile(), content); err != nil {
		return err
	}
	s.baseline = heldBaseline{content, weak.Make(b)}
	return s.outlast(b.paths)
}

func (b *baseline) encode() ([]byte, error) {
	stored, total := storedBaseline{Baseline: *b}, 0
	for _, entries := range b.paths {
		total += len(entries)
	}
	var names strings.Builder
	stamps, order := make([]byte, 0, total*stampSize), binary.LittleEndian
	for folder, entries := range b.paths {
		stored.Folders, stored.Counts = append(stored.Folders, folder), append(stored.Counts, len(entries))
		for _, e := range entries {
			if e.isFolder() {
				e.Inode, e.Ctime = e.names.Inode, e.names.Ctime
			}
			names.WriteString(e.name)
			names.WriteByte(0)
			stamps = order.AppendUint64(order.AppendUint32(stamps, e.Mode), e.Inode)
			stamps = append(order.AppendUint64(order.AppendUint64(stamps, uint64(e.Size)), uint64(e.Ctime)), byte(e.role))
		}
	}
	stored.Names, stored.Stamps = names.String(), stamps
	var content bytes.Buffer
	err := gob.NewEncoder(&content).Encode(stored)
	return content.Bytes(), err
}

func (s *Slot) outlast(paths listing) error { return paths.outlast(filepath.Join(s.dir, "clock")) }

// indexStamp is the zero stamp if the slot has no index.
func (s *Slot) indexStamp() stamp {
	found, _ := entryAt(unix.AT_FDCWD, filepath.Join(s.state.GitDir, "index"))
	return found.stamp
}

// dropBaseline makes a slot that is rebuilt from nothing, unless a new baseline is written.
func (s *Slot) dropBaseline() error {
	s.baseline = heldBaseline{}
	return durable.Remove(s.baselineFile())
}

// Conversions describes what, besides the commit's own attributes, decides how git writes a file.
func Conversions(settings git.Settings, repo *git.Repo) string {
	own, users := repo.Attributes()
	facts := []string{fmt.Sprintf("%q %q", own, users)}
	for key, value := range settings {
		if strings.HasPrefix(key, "filter.") ||
			slices.Contains([]string{"core.autocrlf", "core.eol", "core.symlinks", "core.attributesfile"}, key) {
			facts = append(facts, key+"="+value)
		}
	}
	slices.Sort(facts)
	return strings.Join(facts, "\n")
}

// reusable returns those of the untracked paths that stand in for a run of setup: all that is in the kept folders,
// the folders that it made elsewhere, and the folders above those. Submodules are checked out afresh each time.
func (b *baseline) reusable(untracked, keep []verify.Path) map[verify.Path]bool {
	reusable := map[verify.Path]bool{}
	// Parents come first, so most paths are settled by one look at theirs.
	inside := map[verify.Path]bool{}
	for _, child := range untracked {
		if _, isSubmodule := b.Submodules[child]; isSubmodule || b.submoduleOf(child) != "" {
			continue
		}
		inside[child] = inside[parentOf(child)] || isKept(child, keep)
		if inside[child] || b.paths.at(child).isFolder() {
			for ; child != verify.Root && !reusable[child]; child = parentOf(child) {
				reusable[child] = true
			}
		}
	}
	return reusable
}

// uncoversSetup reports whether the change deletes a tracked file that may have stood in the
// way of one of setup's, or of a kept copy.
func (b *baseline) uncoversSetup(change git.Change, keep []verify.Path) bool {
	_, overwritten := slices.BinarySearch(b.Overwritten, change.Path)
	return change.After.Kind() == verify.Absent && (overwritten || isKept(change.Path, keep))
}

// isKept reports whether a path is in a kept folder. As in .gitignore, a name with no slash matches at any depth.
func isKept(child verify.Path, keep []verify.Path) bool {
	return slices.ContainsFunc(keep, func(folder verify.Path) bool {
		return folder.Contains(child) ||
			!strings.Contains(string(folder), "/") && strings.Contains(string(child)+"/", "/"+string(folder)+"/")
	})
}
