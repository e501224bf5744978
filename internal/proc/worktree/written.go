package worktree

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"glider/verify"
)

// Written identifies all that commands have left for later ones since Prepare, whether git ignores it or not:
// in the worktree as the last Revert saw it, and in the temporary folder.
func (s *Slot) Written() (string, error) {
	temp, err := scan(s.Temp(), nil)
	if err != nil {
		return "", err
	}
	var paths []verify.Path
	for _, folder := range slices.Sorted(maps.Keys(temp)) {
		for _, child := range temp[folder] {
			paths = append(paths, join(folder, child.name))
		}
	}
	return fmt.Sprintf("%x %x", s.written, digestOf(temp, paths)), nil
}

// digestOf identifies those paths as the listing has them. A folder counts only by its name.
func digestOf(all listing, paths []verify.Path) [sha256.Size]byte {
	var described []byte
	for _, child := range slices.Sorted(slices.Values(paths)) {
		described = fmt.Appendf(described, "%q", child)
		if found := all.at(child); !found.isFolder() {
			described = fmt.Append(described, found.stamp)
		}
	}
	return sha256.Sum256(described)
}
