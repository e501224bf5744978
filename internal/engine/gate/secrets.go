package gate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/internal/rules/secrets"
	"glider/queue"
	"glider/verify"
)

// findSecrets records the keys and tokens that the change adds.
func (g *passage) findSecrets(ctx context.Context) error {
	finder, err := g.finder(ctx)
	if finder == nil {
		return err
	}
	s := &search{passage: g, finder: finder, isOld: map[string]bool{}}
	for _, change := range g.changes {
		added, err := s.addedBy(ctx, change)
		if err != nil {
			return fmt.Errorf("search %q for secrets: %w", change.Path, err)
		}
		g.evidence.Secrets = append(g.evidence.Secrets, added...)
	}
	return nil
}

// finder is the runner's, which also knows the values in the encrypted files on both sides. It may be nil.
func (g *passage) finder(ctx context.Context) (*secrets.Finder, error) {
	texts, err := g.r.Project.Repo.DecryptedIn(ctx, g.from, g.to)
	if err != nil {
		return nil, fmt.Errorf("read the encrypted files, to keep their text private: %w", err)
	}
	if len(texts) == 0 {
		return g.r.Secrets, nil
	}
	finder := *cmp.Or(g.r.Secrets, &secrets.Finder{OnlyKnown: true})
	for _, content := range texts {
		finder.Known = slices.Concat(finder.Known, secrets.InEncrypted(content))
	}
	return &finder, nil
}

type search struct {
	*passage

	finder *secrets.Finder
	// isOld says of a value whether the start has it. The changed files are in it once hasReadStart is set.
	isOld        map[string]bool
	hasReadStart bool
}

// addedBy returns one finding for each kind of secret that the change adds.
func (s *search) addedBy(ctx context.Context, change git.Change) (added []queue.Secret, _ error) {
	content, err := s.read(ctx, change.After)
	if errors.Is(err, git.ErrTooLarge) {
		s.r.Warn("%s is too large to be searched for secrets", text.Inline(string(change.Path)))
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	values := map[string]map[string]bool{}
	for _, match := range s.finder.Find(content) {
		switch isOld, err := s.startHas(ctx, match); {
		case err != nil:
			return nil, err
		case isOld:
			continue
		case values[match.What] == nil:
			values[match.What] = map[string]bool{}
			line := 1 + strings.Count(content[:match.Start], "\n")
			added = append(added, queue.Secret{Path: change.Path, Line: line, What: match.What})
		}
		values[match.What][match.Value] = true
	}
	for i, secret := range added {
		digest := sha256.Sum256(fmt.Appendf(nil, "%s %q %q",
			s.r.Task, secret.Path, slices.Sorted(maps.Keys(values[secret.What]))))
		added[i].Digest = fmt.Sprintf("%x", digest[:16])
		isCovered, err := s.areAccepted(ctx, change.Path, values[secret.What])
		if err != nil {
			return nil, err
		}
		added[i].Accepted = isCovered || s.terms.Grants.AcceptsSecret(added[i])
	}
	return added, nil
}

// areAccepted reports whether each of the values was added to that file by an accepted change.
func (s *search) areAccepted(ctx context.Context, path verify.Path, values map[string]bool) (bool, error) {
	left := maps.Clone(values)
	for _, change := range git.Among(s.terms.Accepted, []verify.Path{path}) {
		before, beforeErr := s.read(ctx, change.Before)
		after, afterErr := s.read(ctx, change.After)
		if err := errors.Join(beforeErr, afterErr); err != nil {
			return false, err
		}
		maps.DeleteFunc(left, func(value string, _ bool) bool {
			return strings.Contains(after, value) && !strings.Contains(before, value)
		})
	}
	return len(left) == 0, nil
}

func (s *search) read(ctx context.Context, entry git.Entry) (string, error) {
	const largest = 128 << 20
	if entry.Kind() != verify.File && entry.Kind() != verify.Symlink {
		return "", nil
	}
	return s.r.Project.Repo.ReadBlob(ctx, entry.Hash, largest)
}

// startHas reports whether a secret was only left in place or moved. A value from a .env that is committed anywhere,
// as in a sample file, is no secret either.
func (s *search) startHas(ctx context.Context, match secrets.Match) (bool, error) {
	// The start may hold copied files, which are the very source of a secret.
	isCommitted := func(file verify.Path) bool { return !slices.Contains(s.terms.Copies, file) }
	for i := 0; !s.hasReadStart && i < len(s.changes); i++ {
		content, err := s.read(ctx, s.changes[i].Before)
		if err != nil && !errors.Is(err, git.ErrTooLarge) {
			return false, err
		}
		for _, old := range s.finder.Find(content) {
			if isCommitted(s.changes[i].Path) {
				s.isOld[old.Value] = true
			}
		}
	}
	s.hasReadStart = true
	if isOld, isAsked := s.isOld[match.Value]; isAsked || !match.IsKnown || strings.Contains(match.Value, "\n") {
		return isOld, nil
	}
	files, err := s.r.Project.Repo.FilesWith(ctx, s.from, match.Value)
	s.isOld[match.Value] = slices.ContainsFunc(files, isCommitted)
	return s.isOld[match.Value], err
}
