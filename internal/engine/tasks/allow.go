package tasks

import (
	"context"
	"errors"
	"slices"
	"strings"

	"glider/internal/data/store"
	"glider/internal/engine/gate"
	"glider/internal/engine/project"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/adapter"
	"glider/internal/rules/holds"
	"glider/internal/rules/lifecycle"
	"glider/queue"
	"glider/verify"
)

// Grant is what a task may do besides what it was queued with.
type Grant struct {
	Paths []verify.Pattern `json:"paths"`
	Tools []string         `json:"tools"`
	// Connect holds destinations as the user wrote them.
	Connect []string `json:"connect"`
	// These accept the weakened tests, the secrets and the large files that the task shows, and no later ones.
	ChangeTests bool `json:"change_tests"`
	Secret      bool `json:"secret"`
	LargeFile   bool `json:"large_file"`
	// Expect, if set, is the result that was seen. Any other is refused.
	Expect queue.Commit `json:"result"`
}

// Fields names what it grants.
func (g Grant) Fields() (fields []advice.Field) {
	if len(g.Paths) > 0 {
		fields = append(fields, advice.Paths)
	}
	if len(g.Tools) > 0 {
		fields = append(fields, advice.Tools)
	}
	if len(g.Connect) > 0 {
		fields = append(fields, advice.Connect)
	}
	if g.ChangeTests {
		fields = append(fields, advice.ChangeTests)
	}
	if g.Secret {
		fields = append(fields, advice.Secret)
	}
	if g.LargeFile {
		fields = append(fields, advice.LargeFile)
	}
	return fields
}

// IsEmpty reports whether it grants nothing.
func (g Grant) IsEmpty() bool { return len(g.Fields()) == 0 }

// Allow grants a task all of it or none, on record, and lets one that was stopped for lack of it go on.
func Allow(ctx context.Context, p *project.Project, id queue.ID, grant Grant) (Changed, error) {
	paths, err := CleanPaths(p, grant.Paths)
	if err != nil {
		return Changed{}, fault.Blame(advice.Paths, err)
	}
	return Change(p, id, func(task *store.Owned) error {
		if err := mustBeIdle(task.Task); err != nil {
			return err
		}
		if grant.Expect != "" && grant.Expect != task.Result {
			return fault.New(fault.Refused, "the result of task %s has changed since you saw it, so nothing was granted", id).
				Next("read its latest diff, then grant again")
		}
		home, err := p.For(ctx, task.Task)
		if err != nil {
			return err
		}
		if err := grantPaths(home, task, paths); err != nil {
			return fault.Blame(advice.Paths, err)
		}
		if err := grantTools(task, grant.Tools); err != nil {
			return fault.Blame(advice.Tools, err)
		}
		if err := grantHosts(task, grant.Connect); err != nil {
			return fault.Blame(advice.Connect, err)
		}
		if grant.ChangeTests {
			if err := acceptTests(task, grant); err != nil {
				return err
			}
		}
		if grant.Secret {
			if err := acceptSecrets(task); err != nil {
				return err
			}
		}
		if grant.LargeFile {
			if err := acceptLargeFiles(task); err != nil {
				return err
			}
		}
		// A check may have failed for lack of the host.
		mayPassNow := len(grant.Connect) > 0 && task.Reason == queue.ReasonChecksFailed && holds.IsStopped(task.Task)
		if !mayPassNow && !slices.Contains(grant.Fields(), holds.RuleOf(task.Task).Grant) {
			return task.Save()
		}
		return goOn(ctx, home, task, grant)
	})
}

func acceptTests(task *store.Owned, grant Grant) error {
	if len(task.WeakenedTests) == 0 && len(grant.Fields()) == 1 {
		return fault.New(fault.Usage, "task %s shows no weakened tests, and a grant covers only what it shows", task.ID).
			Next("accept them once it is held for them; see what it waits for with %s", advice.On(advice.Why, task.ID))
	}
	findings := holds.UnacceptedTests(task.Evidence, holds.GrantsOf(task.Task))
	for _, finding := range findings {
		accepted := queue.AcceptedTest{Finding: finding, Result: task.Result, Digest: task.WeakenedDigests[finding]}
		task.AcceptedTests = append(task.AcceptedTests, accepted)
	}
	if len(findings) > 0 {
		task.Note("allowed to change the tests")
	}
	return nil
}

func acceptSecrets(task *store.Owned) error {
	if task.Reason != queue.ReasonSecret {
		return fault.New(fault.Usage, "task %s is not held for a secret", task.ID).
			Next("see what it waits for with %s", advice.On(advice.Why, task.ID))
	}
	var accepted []string
	for _, secret := range task.Secrets {
		if !secret.Accepted {
			task.AcceptedSecrets, accepted = append(task.AcceptedSecrets, secret.Digest), append(accepted, secret.String())
		}
	}
	task.Note("accepted %s", text.List(accepted))
	return nil
}

func acceptLargeFiles(task *store.Owned) error {
	files := holds.UnacceptedLargeFiles(task.Evidence, holds.GrantsOf(task.Task))
	if len(files) == 0 {
		return fault.New(fault.Usage, "task %s is not held for a large file", task.ID).
			Next("see what it waits for with %s", advice.On(advice.Why, task.ID))
	}
	for _, file := range files {
		task.AcceptedLargeFiles = append(task.AcceptedLargeFiles, file.Digest)
	}
	task.Note("accepted %s: %s", text.Count(len(files), "large file"), text.List(holds.Names(files)))
	return nil
}

func grantTools(task *store.Owned, tools []string) error {
	for i, tool := range tools {
		tools[i] = strings.TrimSpace(tool)
		if tools[i] == "" || strings.HasPrefix(tools[i], "-") || text.Inline(tools[i]) != tools[i] {
			return fault.New(fault.Usage, "%q is not a tool's name", tool).
				Next("see which was denied with %s", advice.On(advice.Why, task.ID))
		}
		if !slices.Contains(task.GrantedTools, tools[i]) {
			task.GrantedTools = append(task.GrantedTools, tools[i])
		}
	}
	if len(tools) > 0 {
		task.Note("granted %s", text.List(tools))
	}
	return nil
}

// goOn takes a task to whatever stood behind the obstacle that has been lifted, in the order in which a run is judged.
func goOn(ctx context.Context, p *project.Project, task *store.Owned, grant Grant) error {
	// The run itself has ended well if the gate is what stopped the task.
	if task.State != queue.Violation && task.Reason != queue.ReasonToolDenied &&
		task.Reason != queue.ReasonHostDenied {
		return gate.RejudgeAndSave(ctx, p, task, nil)
	}
	if _, err := gate.JudgeResult(ctx, p.Repo, p.Config.ScopeOf(task.Request), task.Task, nil); err != nil {
		return err
	}
	granted := *task.Task
	// What it still lacks, it will be denied again.
	if len(grant.Tools)+len(grant.Connect) > 0 {
		granted.DeniedTools, granted.DeniedHosts = nil, nil
	}
	if hold := holds.OfRun(&granted); hold != nil {
		// A question that stood behind another hold was a warning.
		task.Warnings = slices.DeleteFunc(task.Warnings, func(warning string) bool { return warning == hold.Detail })
		return task.Apply(gate.Held(*hold).As(lifecycle.Judge))
	}
	if len(task.DeniedTools)+len(task.DeniedHosts) == 0 {
		return gate.RejudgeAndSave(ctx, p, task, nil)
	}
	if err := errors.Join(project.MayDelegate(), mayRunAgain(p, task.Task)); err != nil {
		return err
	}
	if adapter.IsShell(task.Adapter) {
		return runScriptAgain(p, task)
	}
	return Continue(task, grant.news())
}

// news tells a delegate what it has been granted.
func (g Grant) news() string {
	var granted []string
	if len(g.Tools) > 0 {
		granted = append(granted, "use "+text.List(g.Tools))
	}
	if len(g.Connect) > 0 {
		granted = append(granted, "connect to "+text.List(g.Connect))
	}
	return "You may now " + strings.Join(granted, ", and ") + ". Carry on with the task."
}
