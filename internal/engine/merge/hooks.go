package merge

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"glider/internal/data/config"
	"glider/internal/engine/githooks"
	"glider/internal/engine/runner"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/rules/holds"
	"glider/queue"
)

// branch is the one that hooks see the commits made on.
func (s *stacker) branch() queue.Branch { return cmp.Or(s.site.Branch, s.site.Pushed) }

// hookedMessage returns the message of a car's commit, as the project's hooks leave it.
// Their refusal is no ruling on the change, so the task stays as it is.
func (s *stacker) hookedMessage(ctx context.Context, ruling *Ruling) (string, error) {
	hooks, err := githooks.Find(ctx, s.r, cmp.Or(ruling.car.Before, ruling.From))
	if err != nil {
		return "", err
	}
	draft := githooks.Draft{
		Parent: ruling.From, Content: ruling.To, Branch: s.branch(), Message: ruling.car.Message(ruling.Task),
	}
	message, err := hooks.Message(ctx, draft)
	refusal, isRefused := errors.AsType[*githooks.Refusal](err)
	if !isRefused {
		s.r.Record(ruling.Task)
		return message, err
	}
	id := ruling.Task.ID
	refused := fault.New(fault.Refused, "no commit was made for task %s, which stays as it is: %w", id, refusal)
	switch {
	case refusal.IsBroken:
		return "", refused.Next("mend that, or set `commit: {hooks: false}` in %s", config.File)
	case s.site.Pushed != "":
		return "", refused.Next("have its delegate propose another, with %s",
			advice.Saying(id, "Propose a commit message that the hooks accept"))
	case ruling.Task.State == queue.Merged:
		return "", refused.Next("give another with %s", advice.On(advice.Undo, id, advice.Message.As("TEXT")))
	}
	return "", refused.Next("give another with %s", advice.On(advice.Merge, id, advice.Message.As("TEXT")))
}

// mustHaveWorkingHook fails if all that stops a car is a pre-commit hook that takes no commit here.
// That is no ruling on the task, which may land elsewhere as it is.
func (s *stacker) mustHaveWorkingHook(task *queue.Task, evidence queue.Evidence, held []queue.Hold) error {
	failed := slices.DeleteFunc(slices.Clone(evidence.CheckResults), queue.CheckResult.Passed)
	if len(held) != 1 || len(failed) != 1 || failed[0].Command != githooks.PreCommit.Command() || !failed[0].FailsOnBase {
		return nil
	}
	return fault.New(fault.Refused, "no commit was made for task %s, which stays as it is: on %s, %s: %s",
		task.ID, s.branch(), holds.Summary(held), runner.Cause(failed[0].Output)).
		Next("if the hook guards that branch, use %s or a pull request; otherwise see %s",
			advice.NewBranch.As("NEW"), advice.Check.With())
}

// TryMessage returns the hooks' refusal of the message that the task would land with, or nil.
func TryMessage(ctx context.Context, r *runner.Runner, task *queue.Task) (*githooks.Refusal, error) {
	hooks, err := githooks.Find(ctx, r, task.Start)
	if err != nil || !hooks.Has(githooks.PrepareMessage, githooks.CommitMessage) {
		return nil, err
	}
	sign, err := SignOff(ctx, r.Project, false)
	if err != nil {
		return nil, err
	}
	_, err = hooks.Message(ctx, githooks.Draft{
		Parent: task.Start, Content: task.Result, Branch: cmp.Or(task.Target, githooks.OwnBranch(task.ID)),
		Message: sign(Message(task, "", "")),
	})
	if refusal, isRefused := errors.AsType[*githooks.Refusal](err); isRefused {
		return refusal, nil
	}
	return nil, err
}
