package tasks

import (
	"fmt"
	"slices"

	"glider/internal/data/store"
	"glider/internal/engine/project"
	"glider/internal/lib/advice"
	"glider/internal/rules/holds"
	"glider/internal/rules/lifecycle"
	"glider/queue"
)

// The steps that name no task.
var (
	drain         = advice.Work.With(advice.Drain.As(""))
	serveCluster  = advice.ServeCluster.With(advice.NATS.As("URL"))
	clusterStatus = advice.ClusterStatus.With(advice.NATS.As("URL"))
)

// NextSteps returns the steps that move a task on, the likeliest first. There is always one.
func NextSteps(task *queue.Task) []advice.Step {
	switch task.State {
	case queue.Queued:
		if len(task.Labels) > 0 {
			return []advice.Step{serveCluster}
		}
		return []advice.Step{drain}
	case queue.Running, queue.Checking:
		return advice.Every(task.ID, advice.FollowLog, advice.Wait)
	case queue.Ready:
		return readySteps(task)
	case queue.Staged:
		return []advice.Step{advice.GitCommit.With()}
	case queue.Orphaned:
		steps := advice.Every(task.ID, advice.Reap, advice.Cancel)
		if task.Lease != "" && task.Result == "" {
			return append([]advice.Step{clusterStatus, serveCluster}, steps...)
		}
		return steps
	case queue.Violation, queue.Failed, queue.NeedsAttention:
		return holds.Steps(task)
	case queue.Merged:
		return advice.Every(fmt.Sprintf("%.12s", task.Landing.Commit), advice.GitShow)
	case queue.Done:
		return advice.Every(task.ID, advice.Review)
	case queue.Undone, queue.Rejected, queue.Cancelled, queue.Abandoned:
		if lifecycle.MayRestore(task) {
			return []advice.Step{advice.ListTasks.With(), advice.On(advice.Restore, task.ID)}
		}
	}
	return []advice.Step{advice.ListTasks.With()}
}

func readySteps(task *queue.Task) []advice.Step {
	if task.PullRequest != nil {
		return []advice.Step{advice.SyncRequest.With(advice.Watch.As(""))}
	}
	merge := advice.On(advice.Merge, task.ID)
	if task.Target == "" {
		merge = advice.On(advice.Merge, task.ID, advice.NewBranch.As("NEW"))
	}
	return []advice.Step{advice.On(advice.Review, task.ID), merge}
}

// NextStepsIn is NextSteps for a queue that may be served to a cluster, which needs no worker started.
func NextStepsIn(p *project.Project, task *queue.Task) []advice.Step {
	if task.State == queue.Queued && !StaysHere(task) && HasCluster(p) {
		return advice.Every(task.ID, advice.Wait)
	}
	return NextSteps(task)
}

// StepsAfterReview is NextSteps for someone who has just read the review.
func StepsAfterReview(task *queue.Task) []advice.Step {
	steps := slices.DeleteFunc(NextSteps(task), func(step advice.Step) bool { return step.Action == advice.Review })
	if task.State == queue.Ready {
		return append(steps, advice.On(advice.Reject, task.ID))
	}
	if len(steps) == 0 {
		return []advice.Step{advice.ListTasks.With()}
	}
	return steps
}

// Actions returns the decisions that a front should offer for a task. holds.Grantable has its grants.
func Actions(task *queue.Task) (offered []advice.Action) {
	offer := func(action advice.Action, applies bool) {
		if applies {
			offered = append(offered, action)
		}
	}
	isReady := task.State == queue.Ready
	hasEnded := isReady || task.State == queue.Done || holds.IsStopped(task)
	hasOpenRequest := task.PullRequest.IsOpen()
	offer(advice.Merge, isReady || holds.HasPartInScope(task))
	offer(advice.OpenRequest, isReady && !hasOpenRequest)
	offer(advice.SyncRequest, hasOpenRequest && !task.State.Closed())
	offer(advice.Reply, hasEnded || task.State.InProgress())
	offer(advice.Retry, hasEnded)
	offer(advice.Restore, hasEnded || lifecycle.MayRestore(task))
	offer(advice.Reject, hasEnded)
	offer(advice.Cancel, task.State.InProgress() || task.State == queue.Orphaned)
	offer(advice.Undo, task.State == queue.Merged && !task.PullRequest.IsMerged())
	return offered
}

// Remedy says what gets a pause's tasks going. A new worker tries a fixed account at once.
func Remedy(p *project.Project, pause store.Pause) advice.Phrase {
	if pause.IsLimit() {
		return advice.Sayf("%s", advice.Work.With(advice.Drain.As(""), advice.WaitForLimits.As("")))
	}
	if first, err := p.Store.Get(pause.Task); err == nil && first.Reason == pause.Reason {
		return advice.Sayf("%s, then %s and %s", pause.Fix(), NextSteps(first)[0], drain)
	}
	return advice.Sayf("%s, then %s", pause.Fix(), drain)
}
