package merge

import (
	"context"
	"fmt"

	"glider/internal/data/config"
	"glider/internal/engine/checks"
	"glider/internal/engine/project"
	"glider/internal/engine/runner"
	"glider/queue"
)

// Site is where cars are stacked.
type Site struct {
	Onto queue.Commit
	// Name is what messages call it.
	Name string
	// Branch is the local branch that they are for, if there is one.
	Branch queue.Branch
	// Pushed is the remote's branch that they are for, if there is one.
	Pushed queue.Branch
	// Signoff asks for the user's sign-off, even if the config does not.
	Signoff bool
	// Admit, if set, fails for a task that lacks on top of onto what it comes after. ahead has the tasks stacked so far.
	Admit func(ctx context.Context, task *queue.Task, onto queue.Commit, ahead map[queue.ID]bool) error
	// Progress, if set, hears what takes long.
	Progress func(stage string)
}

// Stacked is commits that have passed the gate, and that no ref holds.
type Stacked struct {
	Top queue.Commit
	// Rulings has one for each car, in order. After an error it has only some, for what their verifiers cost.
	Rulings []*Ruling
}

// stacker holds a stack while it grows.
type stacker struct {
	site    Site
	stacked Stacked
	p       *project.Project
	r       *runner.Runner
	// ahead holds the tasks that have passed, and commits is how many commits they have added.
	ahead   map[queue.ID]bool
	commits int

	together *checks.Together
	// kept lists the own checks of the tasks ahead that pass on the top, and have to go on passing.
	kept []config.Step
	// isOneByOne is set once a run for many has failed in a way that says nothing of any of them.
	isOneByOne bool
}

// Stack puts each car on the last that passed, in order, and proves it there by the project's config.
// It is the only way to a commit that lands or is pushed. It changes no branch, checkout or task.
//
// Cars share a run of the checks where they can. Only a car that has been judged by itself is refused, on the very
// commit that it would have met had each car before it landed by itself.
func Stack(ctx context.Context, p *project.Project, site Site, cars []Car) (Stacked, error) {
	cars, err := signedOff(ctx, p, site, cars)
	if err != nil {
		return Stacked{}, err
	}
	r, err := runner.NewIdle(ctx, p, "", "")
	if err != nil {
		return Stacked{}, err
	}
	defer r.Close()
	r.Branch = site.Branch
	s := &stacker{
		site: site, stacked: Stacked{Top: site.Onto}, p: p, r: r,
		ahead: map[queue.ID]bool{}, together: checks.NewTogether(r),
	}
	for err == nil && len(s.stacked.Rulings) < len(cars) {
		err = s.addSome(ctx, cars[len(s.stacked.Rulings):])
	}
	// Whatever was cut short may have passed for something else.
	if ctx.Err() != nil {
		return s.stacked, context.Cause(ctx)
	}
	return s.stacked, err
}

// addSome rules on the first of the cars, and on any behind it that share its run of the checks.
func (s *stacker) addSome(ctx context.Context, cars []Car) error {
	sharing := 0
	for !s.isOneByOne && sharing < len(cars) && cars[sharing].mayShareChecks(s.p) {
		sharing++
	}
	isOfUse := sharing > 1 || len(s.kept) > 0
	if sharing > 0 && isOfUse {
		return s.addTogether(ctx, cars[:sharing])
	}
	ruling, err := s.judgeAlone(ctx, cars[0])
	// Nothing has asked whether it breaks the checks of the others, so no later car can be blamed for that.
	if ruling.addsCommit() {
		s.kept = nil
	}
	s.add(ruling)
	return err
}

// add makes a ruling final.
func (s *stacker) add(ruling *Ruling) {
	s.stacked.Rulings = append(s.stacked.Rulings, ruling)
	if ruling.Err == nil {
		s.ahead[ruling.Task.ID] = true
	}
	if ruling.addsCommit() {
		s.stacked.Top = ruling.To
		s.commits++
	}
}

func (s *stacker) progress(format string, args ...any) {
	if s.site.Progress != nil {
		s.site.Progress(fmt.Sprintf(format, args...))
	}
}
