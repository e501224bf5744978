package guard

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"glider/internal/engine/gate"
	"glider/internal/engine/project"
	"glider/internal/engine/runner"
	"glider/internal/lib/fault"
	"glider/internal/rules/holds"
	"glider/queue"
	"glider/verify"
)

// Verdict is the gate's answer for a change that is not one task's result.
type Verdict struct {
	Passed bool `json:"passed"`
	// Changed, Violations and CheckResults are for the scope that was given, if one was.
	Changed         []verify.Path                `json:"changed"`
	Violations      []verify.Path                `json:"violations"`
	ViolationCauses map[verify.Path]verify.Cause `json:"violation_causes"`
	CheckResults    []queue.CheckResult          `json:"check_results"`
	// WeakenedTests is the evidence that the change weakens the tests, which fails it unless the terms accept that.
	WeakenedTests []string          `json:"weakened_tests"`
	Secrets       []queue.Secret    `json:"secrets"`
	LargeFiles    []queue.LargeFile `json:"large_files"`
	OldTests      []queue.OldTests  `json:"old_tests"`
	queue.Observed
	// Holds is all that refuses the change under the terms, and LeftOut the stages of the gate that it was not put to.
	Holds    []queue.Hold `json:"holds"`
	LeftOut  []gate.Stage `json:"left_out"`
	Warnings []string     `json:"warnings"`
	// Tasks are the staged tasks that were judged, and Refusals what the pre-commit hook would say.
	Tasks    []queue.ID `json:"tasks"`
	Refusals []Refusal  `json:"refusals"`
	// Staged is those tasks, with the evidence that they were staged with.
	Staged []*queue.Task `json:"-"`
	// Commits are those in the range that name a task.
	Commits []gate.CommitVerdict `json:"commits"`
}

// Terms is a scope and checks for a change that has no task. With no allowed paths, there are none.
type Terms struct {
	queue.Request
	ScopeOnly bool
}

func newVerdict() Verdict { return queue.WithEmptyLists(Verdict{}) }

// VerifyStaged judges the index as the pre-commit hook does, and then by the terms. index is as for Open.
func VerifyStaged(ctx context.Context, p *project.Project, index string, asked Terms) (Verdict, error) {
	verdict := newVerdict()
	if p.Repo.Root == "" {
		return verdict, fault.New(fault.Usage, "a bare repository has nothing staged").
			Next("run it in a worktree, or use --range")
	}
	g, err := Open(ctx, p.Dir, index, false)
	if err != nil {
		return verdict, err
	}
	refusals, err := g.Commit(ctx, nil)
	verdict.Refusals = append(verdict.Refusals, refusals...)
	if err != nil {
		return verdict, err
	}
	if verdict.Tasks, err = g.StagedTasks(ctx); err != nil {
		return verdict, err
	}
	head, staged, err := g.nextCommit(ctx)
	if err != nil {
		return verdict, err
	}
	terms := asked.forGate()
	for _, id := range verdict.Tasks {
		task, err := g.store.Get(id)
		if err != nil {
			return verdict, err
		}
		verdict.Staged = append(verdict.Staged, task)
		if err := g.acceptStaged(ctx, &terms, task); err != nil {
			return verdict, err
		}
	}
	err = withRunner(ctx, p, func(r *runner.Runner) error { return verdict.apply(ctx, r, terms, head, staged) })
	return verdict, err
}

// acceptStaged adds to the terms the large files and the secrets that a task was staged with.
func (g *Guard) acceptStaged(ctx context.Context, terms *gate.Terms, task *queue.Task) error {
	terms.Grants.LargeFiles = append(terms.Grants.LargeFiles, task.AcceptedLargeFiles...)
	if len(task.Secrets) == 0 {
		return nil
	}
	changes, err := g.repo.Changes(ctx, task.Landing.Change+"^", task.Landing.Change)
	terms.Accepted = append(terms.Accepted, changes...)
	return err
}

// VerifyRange judges each commit in A..B by its trailers, and then the whole change by the terms.
func VerifyRange(ctx context.Context, p *project.Project, written string, asked Terms) (Verdict, error) {
	verdict := newVerdict()
	span, err := gate.ParseSpan(ctx, p.Repo, written)
	if err != nil {
		return verdict, err
	}
	commits, err := p.Repo.Log(ctx, span.To, span.Base)
	if err != nil {
		return verdict, err
	}
	terms, err := asked.forGate().Accepting(ctx, p.Repo, commits)
	if err != nil {
		return verdict, err
	}
	err = withRunner(ctx, p, func(r *runner.Runner) error {
		if verdict.Commits, err = gate.JudgeHistory(ctx, r, span); err != nil {
			return err
		}
		return verdict.apply(ctx, r, terms, span.From, span.To)
	})
	return verdict, err
}

// withRunner gives use a runner whose log is thrown away.
func withRunner(ctx context.Context, p *project.Project, use func(*runner.Runner) error) error {
	scratch, err := os.MkdirTemp("", "glider-verify-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	r, err := runner.NewIdle(ctx, p, "verify", filepath.Join(scratch, "log"))
	if err != nil {
		return err
	}
	defer r.Close()
	return use(r)
}

// forGate leaves out the verifiers, which `glider ci` runs.
func (t Terms) forGate() gate.Terms {
	terms := gate.Terms{Request: t.Request, Grants: holds.Grants{AnyTests: t.MayChangeTests}}
	if t.ScopeOnly {
		return terms.Without(gate.Checks, gate.Hooks, gate.Tests, gate.Verifiers)
	}
	return terms.Without(gate.Verifiers)
}

// apply judges from..to by the terms, and concludes.
func (v *Verdict) apply(ctx context.Context, r *runner.Runner, terms gate.Terms, from, to queue.Commit) error {
	if len(terms.Request.AllowedPaths) > 0 {
		evidence, err := gate.Run(ctx, r, from, to, terms)
		if err != nil {
			return err
		}
		v.take(evidence)
		v.Holds = append(v.Holds, holds.Of(evidence, terms.Grants)...)
		v.LeftOut = terms.Omit
	}
	v.Warnings = append(v.Warnings, r.Warnings...)
	v.Passed = len(v.Holds) == 0 && len(v.Refusals) == 0 && !slices.ContainsFunc(v.Commits, gate.CommitVerdict.IsRefused)
	return nil
}

// take appends, so that an empty list stays one in JSON.
func (v *Verdict) take(evidence queue.Evidence) {
	v.Changed = append(v.Changed, evidence.Changed...)
	v.Violations = append(v.Violations, evidence.Violations...)
	maps.Copy(v.ViolationCauses, evidence.ViolationCauses)
	v.Secrets = append(v.Secrets, evidence.Secrets...)
	v.LargeFiles = append(v.LargeFiles, evidence.LargeFiles...)
	v.CheckResults = append(v.CheckResults, evidence.CheckResults...)
	v.WeakenedTests = append(v.WeakenedTests, evidence.WeakenedTests...)
	v.OldTests = append(v.OldTests, evidence.OldTests...)
	v.Observed = queue.WithEmptyLists(evidence.Observed)
}

// HandedIndex returns the index that git handed to the hook that this process runs in, or "".
func HandedIndex() string {
	index := os.Getenv("GIT_INDEX_FILE")
	if index != "" {
		index, _ = filepath.Abs(index)
	}
	return index
}
