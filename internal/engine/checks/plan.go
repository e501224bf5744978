// Package checks runs a change's checks on exactly its files, and works out what their results prove.
package checks

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"time"

	"glider/internal/data/config"
	"glider/internal/engine/project"
	"glider/internal/engine/runner"
	"glider/internal/proc/git"
	"glider/internal/proc/worktree"
	"glider/internal/rules/secrets"
	"glider/internal/rules/testdiff"
	"glider/queue"
	"glider/verify"
)

// StepsFor returns the checks that apply when a request changes those paths: the config's, then its own.
// The config's are for changes, so a task that changed nothing has only its own.
func StepsFor(
	settings config.Config, request queue.Request, changed []verify.Path, links ...verify.Path,
) []config.Step {
	var steps []config.Step
	if len(changed) > 0 {
		steps = config.StepsFor(settings.Checks, changed, links...)
	}
	return withOwnSteps(steps, request)
}

// StepsWithin is StepsFor before there is a change: it returns the checks that one within those allowed paths may meet.
func StepsWithin(settings config.Config, request queue.Request, allowed []verify.Pattern) []config.Step {
	var steps []config.Step
	if len(allowed) > 0 {
		steps = config.StepsWithin(settings.Checks, allowed)
	}
	return withOwnSteps(steps, request)
}

// withOwnSteps holds a request to its own commands as they are, so none of their tests may fail.
func withOwnSteps(steps []config.Step, request queue.Request) []config.Step {
	for _, command := range ownCommands(request) {
		i := slices.IndexFunc(steps, func(step config.Step) bool { return step.Run == command && step.Dir == "" })
		if i < 0 {
			steps = append(steps, config.Step{Run: command})
			continue
		}
		steps[i].AllowFailures = nil
	}
	return steps
}

func ownCommands(request queue.Request) []string {
	if request.MustFailFirst == "" {
		return request.Checks
	}
	return append(slices.Clone(request.Checks), request.MustFailFirst)
}

// Change is what is to be checked: the paths that differ between two commits.
type Change struct {
	From, To queue.Commit
	Paths    []verify.Path
}

// Plan is a set of commands, and exactly what they are to run on.
type Plan struct {
	// Key is the same for two plans only if the trees, the way git writes them, the commands,
	// their terms and the setup inputs are.
	// It is "" if there are no commands.
	Key string
	// Proven is the outcome of a change that has passed the gate on its own start, or nil. The runs that swap tests
	// and code, must_fail_first's among them, are then left out, and what they showed stands.
	Proven *Outcome

	project *project.Project
	request queue.Request
	change  Change
	trees   *trees
	checks  []check
	inputs  runner.Inputs
	// reach identifies the destinations that the task has been granted. It is "" for none.
	reach string
	// skipsKnownSince is the time before which the start's skips excuse none of the result's.
	skipsKnownSince time.Time
	// checkedAt is when the checks ended on the result. A failure is compared only with a start that was learnt later.
	checkedAt time.Time
	// isSum is true if the change is the sum of several, each of which has had its own diff read.
	isSum bool
	// sift, if set, is shown what the checks did, and says of each whether that is evidence.
	sift func([]check, []execution) []bool
}

// check is a step, and what its text tells of it.
type check struct {
	config.Step

	// definition is its command, and the scripts that it runs.
	definition string
	view       config.View
	// watched lists objects of which the check's reads are noted.
	watched []git.Hash
	// notesWrites has it noted whether the check leaves files.
	notesWrites bool
	// isAlone has no other run of the checks go on beside it.
	isAlone bool
	// hidesAfterFailure is why its allow_failures cannot pass it, or "".
	hidesAfterFailure string
	// meter is nil on a run whose coverage is of no use.
	meter *meter
}

func (c check) asText() testdiff.Check {
	return testdiff.Check{Command: c.Run, Dir: verify.Path(c.Dir)}
}

// New works out the checks for a request's change.
func New(ctx context.Context, p *project.Project, request queue.Request, change Change) (Plan, error) {
	steps, err := stepsOf(ctx, p, request, change)
	if err != nil {
		return Plan{}, err
	}
	return newPlan(ctx, p, request, change, steps)
}

// Outline is New for a plan that is not to be run. It has no Key, and serves for InDiff.
func Outline(ctx context.Context, p *project.Project, request queue.Request, change Change) (Plan, error) {
	steps, err := stepsOf(ctx, p, request, change)
	if err != nil {
		return Plan{}, err
	}
	return outline(ctx, p, request, change, steps)
}

func stepsOf(ctx context.Context, p *project.Project, request queue.Request, change Change) ([]config.Step, error) {
	// Only a check that no name has brought in needs a look at what the paths hold.
	if len(change.Paths) == 0 || len(config.StepsFor(p.Config.Checks, change.Paths)) == len(p.Config.Checks) {
		return StepsFor(p.Config, request, change.Paths), nil
	}
	links, err := change.links(ctx, p.Repo)
	return StepsFor(p.Config, request, change.Paths, links...), err
}

// links returns the changed paths that are or were a symlink or a submodule.
func (c Change) links(ctx context.Context, repo *git.Repo) (links []verify.Path, _ error) {
	changes, err := repo.Changes(ctx, c.From, c.To)
	for _, change := range changes {
		if isLink(change.Before) || isLink(change.After) {
			links = append(links, change.Path)
		}
	}
	return links, err
}

func newPlan(
	ctx context.Context, p *project.Project, request queue.Request, change Change, steps []config.Step,
) (Plan, error) {
	plan, err := outline(ctx, p, request, change, steps)
	if err != nil {
		return plan, err
	}
	if len(steps) == 0 {
		return plan, nil
	}
	if err := plan.trees.readHashes(); err != nil {
		return plan, err
	}
	settings, err := p.Repo.Settings()
	if err != nil {
		return plan, err
	}
	plan.inputs, err = plan.gather(ctx, change.To)
	plan.Key = digest("%s %s %q %#v %s %t %q %q",
		plan.trees.before.hash, plan.trees.after.hash, worktree.Conversions(settings, p.Repo), steps,
		plan.inputs.SetupKey, request.MayChangeTests, request.MustFailFirst, p.Config.Tests)
	return plan, err
}

func outline(
	ctx context.Context, p *project.Project, request queue.Request, change Change, steps []config.Step,
) (Plan, error) {
	plan := Plan{project: p, request: request, change: change}
	var err error
	if plan.trees, err = openTrees(ctx, p, change); err != nil {
		return plan, err
	}
	for _, step := range steps {
		c := check{Step: step}
		c.definition = testdiff.Definition(plan.trees.after, c.asText())
		if len(step.AllowFailures) > 0 {
			c.hidesAfterFailure = testdiff.HiddenByFailure(plan.trees.after, c.asText())
		}
		isPath := func(word string) bool {
			return slices.ContainsFunc(plan.trees.after.Paths(), verify.Path(path.Join(string(step.Dir), word)).Contains)
		}
		if c.view, err = ViewOf(step, c.definition, isPath); err != nil {
			return plan, err
		}
		plan.checks = append(plan.checks, c)
	}
	return plan, plan.trees.err
}

func (p Plan) gather(ctx context.Context, commit queue.Commit) (runner.Inputs, error) {
	inputs, err := runner.Gather(ctx, p.project, commit, p.request.AllowedPaths)
	inputs.Base = p.change.From
	return inputs, err
}

func digest(format string, args ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, format, args...)))
}

// Adopt returns the outcome that another machine reported, if it is of these checks.
// What the diff shows is looked for here too.
func (p Plan) Adopt(reported Outcome, finder *secrets.Finder) (outcome Outcome, fits bool, err error) {
	isOf := func(c check, result queue.CheckResult) bool { return c.Run == result.Command }
	if len(reported.Results) == 0 || !slices.EqualFunc(p.checks, reported.Results, isOf) {
		return Outcome{}, false, nil
	}
	for i, c := range p.checks {
		reported.Results[i].Dir = verify.Path(c.Dir)
	}
	outcome, err = p.InDiff(reported, finder)
	return outcome, true, err
}

// InDiff returns what is known with what the diff alone shows of weakened tests. It runs nothing.
func (p Plan) InDiff(known Outcome, finder *secrets.Finder) (Outcome, error) {
	outcome := Outcome{
		Results: known.Results, Digests: map[string]string{}, OldTests: known.OldTests, Observed: known.Observed,
	}
	p.observeDiff(&outcome.Observed, finder)
	p.addFindings(&outcome, p.weakenedInDiff(), finder)
	for _, line := range known.Weakened {
		if slices.Contains(outcome.Weakened, line) {
			continue
		}
		outcome.Weakened = append(outcome.Weakened, line)
		if digest := known.Digests[line]; digest != "" {
			outcome.Digests[line] = digest
		}
	}
	return outcome, p.trees.err
}

// observeDiff adds what needs no run of a check.
func (p Plan) observeDiff(observed *queue.Observed, finder *secrets.Finder) {
	observed.Unchecked = p.unchecked()
	observed.Suppressions = testdiff.Suppressions(p.trees.change())
	for i, suppression := range observed.Suppressions {
		observed.Suppressions[i].Text = finder.Mask(suppression.Text)
	}
}

func (p Plan) weakenedInDiff() []testdiff.Finding {
	return testdiff.InDiff(p.trees.change(), p.texts())
}
