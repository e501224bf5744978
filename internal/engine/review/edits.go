package review

import (
	"context"
	"fmt"

	"glider/internal/engine/gate"
	"glider/internal/engine/project"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

// Pending is what a merge would take: the task's result, with any edits that wait in its review worktree.
type Pending struct {
	// Result is the task's own if there are no edits. A merge takes it as the result that was reviewed.
	Result queue.Commit
	// Start is the commit that it is a change to.
	Start queue.Commit
	// Trusted is the commit whose attributes say what is generated. It has none of the task's own work.
	Trusted    queue.Commit
	Violations map[verify.Path]verify.Cause
	// Untested is the lines of Result that no test ran. It is empty unless Result is what was measured.
	Untested []queue.Lines
	// Notice tells of the edits, or of why a merge could not take them. It is "" if there are none.
	Notice string
}

// asItStands is the task's own result, with no edits.
func asItStands(task *queue.Task) Pending {
	pending := Pending{Start: task.Start, Trusted: task.Start, Result: task.Result, Violations: task.ViolationCauses}
	if task.MeasuredOn == task.Result {
		pending.Untested = task.Untested
	}
	return pending
}

// Look finds out what is pending. It changes neither the task nor the worktree.
func Look(ctx context.Context, p *project.Project, task *queue.Task) Pending {
	pending := asItStands(task)
	if gate.MustBeReviewable(task) != nil {
		return pending
	}
	if err := pending.addEdits(ctx, p, *task); err != nil {
		pending.Notice = err.Error()
		if next := fault.NextStep(err); next != "" {
			pending.Notice += "; " + next
		}
	}
	if review, _ := p.Pool().Review(task.ID); review != nil {
		pending.addNotice(alteredNotice(ctx, review))
	}
	return pending
}

func (pending *Pending) addNotice(notice string) {
	if pending.Notice != "" && notice != "" {
		pending.Notice += "; "
	}
	pending.Notice += notice
}

func (pending *Pending) addEdits(ctx context.Context, p *project.Project, task queue.Task) error {
	p, err := p.For(ctx, &task)
	if err != nil {
		return err
	}
	edits, err := gate.FindEdits(ctx, p, &task)
	if edits == nil {
		return err
	}
	edited, err := p.Repo.Changes(ctx, task.Result, edits.Combined)
	if err != nil || len(edited) == 0 {
		return err
	}
	task.Start = edits.Start
	if task.Result, err = p.Repo.Pin(ctx, edits.Combined, task.Start); err != nil {
		return err
	}
	if _, err := gate.JudgeResult(ctx, p.Repo, p.Config.ScopeOf(task.Request), &task, nil); err != nil {
		return err
	}
	*pending = asItStands(&task)
	pending.Notice = fmt.Sprintf("the review worktree %[2]s has edits to %[1]s, which the diff includes; "+
		"a merge will check them and land them",
		text.List(git.Paths(edited)), edits.Review.Root)
	return nil
}
