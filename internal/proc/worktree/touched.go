package worktree

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"slices"

	"glider/verify"
)

const attributesFile = ".gitattributes"

// Revert puts back the tracked files that a command touched since Prepare. Other files stay.
// It returns those whose content or mode had changed, and not one that was only written again.
func (s *Slot) Revert(ctx context.Context) ([]verify.Path, error) {
	saved := s.readBaseline()
	if saved == nil {
		return nil, fmt.Errorf("%s was not prepared", s.Root)
	}
	now, tracked, others, err := s.compare(saved)
	if err != nil {
		return nil, err
	}
	s.written = digestOf(now, others)
	s.added = slices.DeleteFunc(others, func(child verify.Path) bool {
		return saved.paths.at(child).exists() || !now.at(child).isStorable() || saved.submoduleOf(child) != ""
	})
	changed, err := s.putBack(ctx, saved, now, tracked)
	if err != nil || len(tracked) == 0 {
		return nil, err
	}
	for _, child := range tracked {
		saved.paths.ref(child).stamp = now.at(child).stamp
	}
	return changed, s.writeBaseline(saved)
}

// Added returns the new files that the last Revert saw, and that git does not ignore.
func (s *Slot) Added(ctx context.Context) ([]verify.Path, error) {
	if len(s.added) == 0 {
		return nil, nil
	}
	checkout, err := s.checkout()
	if err != nil {
		return nil, err
	}
	ignored, err := checkout.Ignored(ctx, s.added)
	return slices.DeleteFunc(slices.Clone(s.added), func(file verify.Path) bool { return ignored[file] }), err
}

// compare returns the worktree as it is, and the tracked and other paths that differ from a baseline.
func (s *Slot) compare(b *baseline) (now listing, tracked, others []verify.Path, err error) {
	if now, err = scan(s.Root, b.paths); err != nil {
		return nil, nil, nil, err
	}
	for _, child := range now.compareWith(b.paths) {
		switch was, is := b.paths.at(child), now.ref(child); {
		case was.role == made:
			others = append(others, child)
		case was.isFolder() && is != nil && is.isFolder():
			is.role = was.role
		default:
			tracked = append(tracked, child)
		}
	}
	return now, tracked, others, nil
}

// putBack writes the tracked paths again, keeps now up to date, and returns those that this changed.
func (s *Slot) putBack(
	ctx context.Context, b *baseline, now listing, tracked []verify.Path,
) (changed []verify.Path, err error) {
	if len(tracked) == 0 {
		return nil, nil
	}
	before := make(map[verify.Path]string, len(tracked))
	for _, child := range tracked {
		before[child] = s.fingerprint(child, now.at(child))
	}
	m := &move{slot: s, to: b.Commit, last: b, now: now, stale: slices.Clone(tracked)}
	// Attributes that are not the commit's would change how its files are written.
	for _, folder := range foldersAbove(tracked) {
		if attributes := join(folder, attributesFile); b.paths.at(attributes).role == made {
			m.stale = append(m.stale, attributes)
		}
	}
	err = m.carryOut(ctx)
	b.Index = m.index
	return slices.DeleteFunc(slices.Clone(tracked), func(child verify.Path) bool {
		return before[child] == s.fingerprint(child, now.at(child))
	}), err
}

// fingerprint is the same for two entries only if git would store the same for them.
func (s *Slot) fingerprint(child verify.Path, e entry) string {
	if !e.isStorable() {
		return fmt.Sprint("no file ", e.isFolder())
	}
	if target, err := os.Readlink(s.file(child)); err == nil {
		return "link " + target
	}
	digest := sha256.New()
	file, err := os.Open(s.file(child))
	if err == nil {
		defer file.Close()
		_, err = io.Copy(digest, file)
	}
	if err != nil {
		return fmt.Sprint("unreadable ", e.stamp)
	}
	return fmt.Sprintf("file %o %x", e.Mode&0o100, digest.Sum(nil))
}
