package worktree

import (
	"bytes"
	"context"
	"os"
	"slices"

	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

// editedPointers returns the files that git-lfs left as pointers, as it does when told not to fetch,
// and that the delegate then edited as if they were the content. Stored, they would take its place.
func (s *Slot) editedPointers(
	ctx context.Context, checkout git.Checkout, start queue.Commit, base *baseline, edited []verify.Path,
) (spoilt []verify.Path, err error) {
	small := slices.DeleteFunc(slices.Clone(edited), func(file verify.Path) bool {
		was := base.paths.at(file)
		return !was.isFile() || was.Size > git.LongestPointer
	})
	filtered, err := checkout.Filtered(ctx, small)
	if err != nil || len(filtered) == 0 {
		return nil, err
	}
	files, err := s.pool.repo.Files(ctx, start)
	for _, file := range filtered {
		pointer, _ := s.pool.repo.ReadBlob(ctx, files[file].Hash, git.LongestPointer) // a longer one is no pointer
		large := git.PointsTo(pointer)
		info, statErr := os.Lstat(s.file(file))
		if large == "" || statErr != nil || !info.Mode().IsRegular() || int64(len(pointer)) != base.paths.at(file).Size {
			continue
		}
		written, err := os.ReadFile(s.file(file))
		if err != nil {
			return nil, err
		}
		if string(written) != pointer && bytes.Contains(written, []byte("oid sha256:"+large)) {
			spoilt = append(spoilt, file)
		}
	}
	return spoilt, err
}
