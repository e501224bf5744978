package merge

import (
	"context"

	"glider/internal/proc/git"
	"glider/queue"
)

// attributeLookup tells whether a train's top has the .gitattributes of a car's start.
// A batch shares its start, so this spares each of its tasks a comparison with all the cars ahead.
type attributeLookup struct {
	repo *git.Repo
	base queue.Commit
	// likeBase says of each start that has been looked at whether it has the base's attributes.
	likeBase map[queue.Commit]bool
	// isChanged is true once a car has changed the attributes.
	isChanged bool
}

func newAttributeLookup(repo *git.Repo, base queue.Commit) *attributeLookup {
	return &attributeLookup{repo: repo, base: base, likeBase: map[queue.Commit]bool{}}
}

// add notes the changes of the car that is now on top.
func (l *attributeLookup) add(changes []git.Change) {
	l.isChanged = l.isChanged || git.TouchAttributes(changes)
}

// areThoseOf reports whether the top is known to have the start's attributes.
func (l *attributeLookup) areThoseOf(ctx context.Context, start queue.Commit) bool {
	if _, isKnown := l.likeBase[start]; !isKnown {
		changes, err := l.repo.Changes(ctx, start, l.base)
		l.likeBase[start] = err == nil && !git.TouchAttributes(changes)
	}
	return l.likeBase[start] && !l.isChanged
}
