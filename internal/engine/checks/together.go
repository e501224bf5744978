package checks

import (
	"cmp"
	"context"
	"slices"

	"glider/internal/data/config"
	"glider/internal/engine/runner"
	"glider/internal/proc/git"
	"glider/internal/rules/holds"
	"glider/queue"
	"glider/verify"
)

// Part is one change in a stack of them.
type Part struct {
	// Task and Log are the runner's while the part is checked.
	Task    queue.ID
	Log     string
	Request queue.Request
	Change  Change
	// Earlier is how its checks went on its own start.
	Earlier []queue.CheckResult
}

// Together checks the parts of a stack with few runs. A check that depends only on the tree runs once, on the top.
// One that depends on the change runs for each part, on that part's own change and base.
//
// Its failures only point to a suspect, which has to be judged by itself.
type Together struct {
	r      *runner.Runner
	habits habits
	// parts holds what has been learnt of each part, by its commit.
	parts map[queue.Commit]*studied
}

// studied is a part, its checks, and the evidence that is its alone.
type studied struct {
	Part
	plan Plan
	// own is what its diff shows, and then the outcome of its own checks.
	own Outcome
	// ran counts those checks.
	ran int
}

// NewTogether runs its checks with that runner.
func NewTogether(r *runner.Runner) *Together {
	return &Together{r: r, habits: habits{}, parts: map[queue.Commit]*studied{}}
}

// Shared is the outcome for several parts.
type Shared struct {
	// Passed is false if a check failed, or if anything suggests that the tests are weakened.
	Passed bool
	// HasRun is false if a part was found wanting before any check ran on the top.
	HasRun bool
	// OnTop has the results on the top, and OfPart those of each part's checks if all have passed.
	OnTop  []queue.CheckResult
	OfPart [][]queue.CheckResult
}

// Run checks the parts, each of which is on top of the one before it. The kept checks have to pass on the top too.
func (t *Together) Run(ctx context.Context, parts []Part, kept []config.Step) (Shared, error) {
	var all []*studied
	for _, part := range parts {
		s, err := t.study(ctx, part)
		if err != nil {
			return Shared{}, err
		}
		if !s.own.isClean() {
			return Shared{}, nil
		}
		all = append(all, s)
	}
	onTop, err := t.runOnTop(ctx, all, kept)
	if err != nil {
		return Shared{}, err
	}
	failed := Shared{HasRun: true, OnTop: onTop.Results}
	if !onTop.isClean() || lostNewTests(all, onTop.Results) {
		return failed, nil
	}
	passed := Shared{Passed: true, HasRun: true, OnTop: onTop.Results}
	// The top is a lone part's own change, on its own base.
	if len(all) == 1 {
		passed.OfPart = append(passed.OfPart, all[0].results(onTop.Results, true))
		return passed, nil
	}
	for i, s := range all {
		if err := t.runOwn(ctx, s); err != nil {
			return Shared{}, err
		}
		if !s.own.isClean() {
			return failed, nil
		}
		passed.OfPart = append(passed.OfPart, s.results(onTop.Results, i == len(all)-1))
	}
	return passed, nil
}

// Keepable returns those of a request's own checks that are known to depend only on the tree.
func (t *Together) Keepable(request queue.Request) []config.Step {
	return slices.DeleteFunc(withOwnSteps(nil, request), func(step config.Step) bool {
		habit, isKnown := t.habits[nameOf(step)]
		return !isKnown || habit.needsChange
	})
}

// PerPart returns the commands that have turned out to depend on the change.
func (t *Together) PerPart() (commands []string) {
	for name, habit := range t.habits {
		if habit.needsChange {
			commands = append(commands, name.run)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(commands)))
}

func (o Outcome) isClean() bool {
	return len(o.Weakened) == 0 && !o.doubtsNewTests && holds.CheckFailure(o.Results) == ""
}

func (t *Together) study(ctx context.Context, part Part) (*studied, error) {
	if known := t.parts[part.Change.To]; known != nil {
		return known, nil
	}
	plan, err := Outline(ctx, t.r.Project, part.Request, part.Change)
	if err != nil {
		return nil, err
	}
	s := &studied{Part: part, plan: plan}
	if s.own, err = plan.InDiff(Outcome{}, t.r.Secrets); err != nil {
		return nil, err
	}
	t.parts[part.Change.To] = s
	return s, nil
}

// runOnTop runs all the checks on the top, and learns their habits. Those that need the change are left to runOwn.
func (t *Together) runOnTop(ctx context.Context, all []*studied, kept []config.Step) (Outcome, error) {
	last := all[len(all)-1].Change
	sum := Change{From: all[0].Change.From, To: last.To}
	var reach []verify.Pattern
	for _, s := range all {
		sum.Paths = append(sum.Paths, s.Change.Paths...)
		reach = append(reach, s.Request.AllowedPaths...)
	}
	sum.Paths = slices.Compact(slices.Sorted(slices.Values(sum.Paths)))
	plan, err := newPlan(ctx, t.r.Project, queue.Request{AllowedPaths: reach}, sum, t.stepsOnTop(all, kept))
	if err != nil {
		return Outcome{}, err
	}
	plan.isSum = true
	plan.Proven = &Outcome{}
	if len(all) > 1 {
		plan.sift = t.habits.learnOnTop
		if err := plan.watchBase(ctx, last.From); err != nil {
			return Outcome{}, err
		}
	}
	return t.run(ctx, plan, all[len(all)-1])
}

// watchBase has each check noted that looks at the base, since no reading of its text can show that it does not.
// $GLIDER_BASE and the branch name a commit that nothing else leads to, and HEAD~1 is noticed by its tree.
// So a build that only asks for its version, as `git describe` does, is not noted.
func (p *Plan) watchBase(ctx context.Context, base queue.Commit) error {
	repo := p.project.Repo
	standIn, err := repo.Reparent(ctx, base, base, "The base of the last change")
	if err != nil {
		return err
	}
	tree, err := repo.Tree(ctx, base)
	if err != nil {
		return err
	}
	p.inputs.Base = standIn
	for i := range p.checks {
		p.checks[i].watched = []git.Hash{git.Hash(standIn), tree}
		p.checks[i].notesWrites = true
	}
	return nil
}

func (t *Together) run(ctx context.Context, plan Plan, s *studied) (Outcome, error) {
	t.r.Task = s.Task
	t.r.Log = s.Log
	return plan.Run(ctx, t.r)
}

// stepsOnTop returns each step once: the config's in its order, and then the parts' own.
func (t *Together) stepsOnTop(all []*studied, kept []config.Step) []config.Step {
	steps := slices.Clone(kept)
	for _, s := range all {
		for _, c := range s.plan.checks {
			steps = append(steps, c.Step)
		}
	}
	configured := t.r.Project.Config.Checks
	rank := func(step config.Step) int {
		i := slices.IndexFunc(configured, func(other config.Step) bool { return nameOf(other) == nameOf(step) })
		if i < 0 {
			return len(configured)
		}
		return i
	}
	slices.SortStableFunc(steps, func(a, b config.Step) int {
		// Of two forms of one check, the stricter stays.
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(len(a.AllowFailures), len(b.AllowFailures)))
	})
	seen := map[checkName]bool{}
	return slices.DeleteFunc(steps, func(step config.Step) bool {
		isRepeat := seen[nameOf(step)]
		seen[nameOf(step)] = true
		return isRepeat
	})
}

// runOwn runs those of a part's checks that need its change, with any whose files they may use.
func (t *Together) runOwn(ctx context.Context, s *studied) error {
	// A check may leave files for this change and not for the last, which brings in the checks after it.
	for s.own.isClean() {
		steps := t.habits.ownSteps(s.plan.checks)
		if len(steps) <= s.ran {
			return nil
		}
		plan, err := newPlan(ctx, t.r.Project, s.Request, s.Change, steps)
		if err != nil {
			return err
		}
		plan.Proven = &Outcome{}
		plan.sift = t.habits.learnWrites
		s.ran = len(plan.checks)
		for i := range plan.checks {
			plan.checks[i].notesWrites = true
		}
		if s.own, err = t.run(ctx, plan, s); err != nil {
			return err
		}
	}
	return nil
}

// lostNewTests reports whether a check ran fewer new tests than the parts brought one by one.
// The base has none of those, so no comparison with it shows that one part switches another's off.
func lostNewTests(all []*studied, onTop []queue.CheckResult) bool {
	brought := map[checkName]int{}
	for _, s := range all {
		for _, earlier := range s.Earlier {
			brought[nameIn(earlier)] += gainOf(earlier)
		}
	}
	return len(all) > 1 && slices.ContainsFunc(onTop, func(result queue.CheckResult) bool {
		return brought[nameIn(result)] > max(gainOf(result), 0)
	})
}

func gainOf(result queue.CheckResult) int {
	if result.TestsGained == nil {
		return 0
	}
	return *result.TestsGained
}

// KnowsGains reports whether the results say how many tests their change brought, as a shared run needs to know.
func KnowsGains(results []queue.CheckResult) bool {
	return !slices.ContainsFunc(results, func(r queue.CheckResult) bool { return r.Tests > 0 && r.TestsGained == nil })
}

// results returns a result for each of the part's checks: its own, or else that on the top.
func (s *studied) results(onTop []queue.CheckResult, hasLog bool) (results []queue.CheckResult) {
	available := slices.Clone(s.own.Results)
	for _, result := range onTop {
		// What the sum has gained is not this part's.
		result.TestsGained = nil
		if !hasLog {
			result = result.WithoutLog()
		}
		available = append(available, result)
	}
	for _, c := range s.plan.checks {
		isOfCheck := func(result queue.CheckResult) bool { return nameIn(result) == nameOf(c.Step) }
		if i := slices.IndexFunc(available, isOfCheck); i >= 0 {
			results = append(results, available[i])
		}
	}
	return results
}
