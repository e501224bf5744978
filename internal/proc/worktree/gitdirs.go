package worktree

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path/filepath"

	"golang.org/x/sys/unix"

	"glider/verify"
)

// gitDirsIn identifies all that is in the .git folders that setup made, into which a scan does not look.
// Setup makes one for a package that it installs from git, and its hooks and config can run commands.
func (s *Slot) gitDirsIn(b *baseline, untracked []verify.Path) [sha256.Size]byte {
	digest := sha256.New()
	for _, child := range untracked {
		if !isGitDir(child) || b.submoduleOf(child) != "" {
			continue
		}
		_ = filepath.WalkDir(s.file(child), func(name string, _ fs.DirEntry, unlisted error) error {
			found, err := entryAt(unix.AT_FDCWD, name)
			fmt.Fprintf(digest, "%q %v %v %v\n", name, found.stamp, err, unlisted)
			return nil
		})
	}
	return [sha256.Size]byte(digest.Sum(nil))
}
