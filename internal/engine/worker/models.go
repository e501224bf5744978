package worker

import (
	"slices"

	"glider/internal/data/store"
	"glider/internal/engine/gate"
	"glider/internal/engine/project"
	"glider/internal/engine/runner"
	"glider/internal/lib/fault"
	"glider/queue"
)

// mayRunModelsOf fails if the task needs a model, and none may run on this machine.
func mayRunModelsOf(p *project.Project, task *queue.Task) error {
	if runner.MayRunModel(p.Config) == nil {
		return nil
	}
	if project.IsRestack(task) {
		return gate.MayVerifyHere(p, task.Request)
	}
	for _, name := range append([]string{task.Adapter}, task.Fallback...) {
		if err := runner.MayRun(p.Config, p.AdapterName(task.Model, name)); err != nil {
			return err
		}
	}
	return gate.MayVerifyHere(p, task.Request)
}

// mayRunLatest is mayRunModelsOf for the task that was queued last, which is the one that a worker is wanted for.
func mayRunLatest(p *project.Project) error {
	if runner.MayRunModel(p.Config) == nil {
		return nil
	}
	listing, err := p.Store.List(store.Active)
	if err != nil || len(listing.Tasks) == 0 {
		return err
	}
	latest := slices.MaxFunc(listing.Tasks, func(a, b *queue.Task) int { return a.QueuedAt.Compare(b.QueuedAt) })
	if latest.State != queue.Queued {
		return nil
	}
	return mayRunModelsOf(p, latest)
}

// admits takes the reason why a queued task may not run here, or nil. Such a task stays in line, unspent.
// A worker that serves says why at once, and any other when it ends.
func (w *worker) admits(refusal error) bool {
	if refusal == nil {
		return true
	}
	w.refusal = refusal
	if w.serves() {
		w.notice("tasks stay queued: " + refusal.Error() + "; " + fault.NextStep(refusal))
	}
	return false
}
