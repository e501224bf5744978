package merge

import (
	"context"
	"slices"
	"sync"

	"glider/internal/data/config"
	"glider/internal/engine/project"
	"glider/queue"
	"glider/verify"
)

// squasher makes the commits of a train's plain cars in fewer processes, each while the one before it is judged.
// A car for which it has none takes the usual way, which also names a conflict or an error.
type squasher struct {
	p      *project.Project
	cars   []Car
	points map[queue.Commit]queue.Commit
	// next waits for the commit of the car at nextIndex, on nextOnto.
	next      func() queue.Commit
	nextIndex int
	nextOnto  queue.Commit
}

func newSquasher(ctx context.Context, p *project.Project, base queue.Commit, cars []Car) *squasher {
	var results []queue.Commit
	for _, car := range cars {
		results = append(results, car.To)
	}
	s := &squasher{p: p, cars: cars, next: func() queue.Commit { return "" }}
	// A signature may take a touch of a key, and is not to be asked for a commit that is then dropped.
	if settings, err := p.Repo.Settings(); err == nil && !settings.IsTrue("commit.gpgsign") {
		s.points, _ = p.Repo.BranchPoints(ctx, base, results)
	}
	return s
}

// take returns the commit of the car at that index on top of onto, or "".
func (s *squasher) take(ctx context.Context, index int, onto queue.Commit) queue.Commit {
	commit := s.next()
	if s.nextIndex != index || s.nextOnto != onto {
		commit = s.squash(ctx, s.cars[index], onto)
	}
	if commit != "" && index+1 < len(s.cars) {
		s.nextIndex = index + 1
		s.nextOnto = commit
		s.next = sync.OnceValue(func() queue.Commit { return s.squash(ctx, s.cars[index+1], commit) })
		go s.next()
	}
	return commit
}

func (s *squasher) squash(ctx context.Context, car Car, onto queue.Commit) queue.Commit {
	isShared := func(entry config.Shared) bool {
		return slices.ContainsFunc(car.Task.Changed, verify.Path(entry.Path).Contains)
	}
	if car.Message == nil || s.points[car.To] != car.From || slices.ContainsFunc(s.p.Config.Shared, isShared) {
		return ""
	}
	commit, _ := s.p.Repo.SquashAsUser(ctx, car.To, onto, car.Message(car.Task))
	return commit
}

func (s *squasher) stop() { s.next() }
