package tasks

import (
	"slices"

	"glider/internal/data/store"
	"glider/internal/engine/project"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/queue"
	"glider/verify"
)

func grantPaths(p *project.Project, task *store.Owned, paths []verify.Pattern) error {
	if len(paths) == 0 {
		return nil
	}
	if task.ReadOnly {
		return fault.New(fault.Usage, "task %s is read-only", task.ID).Next("queue a new task that may write")
	}
	if err := mustNotBeFileNames(task.Task, paths); err != nil {
		return err
	}
	paths = liftDeniedGlobs(task, paths)
	if len(paths) == 0 {
		return nil
	}
	if task.Agent != "" {
		agent, err := p.Agents().Find(task.Agent)
		if err != nil {
			return fault.New(fault.Usage, "the limits of the task's agent are not known: %w", err).
				Next("bring its file back, or queue a new task")
		}
		if err := withinAgent(agent.Name, agent.AllowedPaths, paths); err != nil {
			return err
		}
	}
	for _, path := range paths {
		if err := grantPath(task.Task, path); err != nil {
			return err
		}
	}
	task.Note("scope widened to %s", text.List(paths))
	return nil
}

// mustNotBeFileNames keeps a delegate from widening its own scope with a file named *, which someone then grants.
func mustNotBeFileNames(task *queue.Task, paths []verify.Pattern) error {
	for _, file := range task.Violations {
		asGranted, err := verify.ParsePattern(string(file))
		if err == nil && asGranted.IsGlob() && slices.Contains(paths, asGranted) {
			return fault.New(fault.Usage, "the task changed a file named %q, and to grant that name would grant a glob", file).
				Next("grant the file's folder, or reply to have the file renamed")
		}
	}
	return nil
}

// liftDeniedGlobs returns the paths that are left to allow. A denied glob is only lifted,
// because one such as **/*_test.go reaches far beyond the allowed paths.
func liftDeniedGlobs(task *store.Owned, paths []verify.Pattern) (rest []verify.Pattern) {
	for _, path := range paths {
		i := slices.Index(task.DeniedPaths, path)
		if i < 0 || !path.IsGlob() {
			rest = append(rest, path)
			continue
		}
		task.DeniedPaths = slices.Delete(task.DeniedPaths, i, i+1)
		task.Note("no longer denied %s", path)
	}
	return rest
}

func grantPath(task *queue.Task, path verify.Pattern) error {
	for _, denied := range task.DeniedPaths {
		if denied.Covers(path) && !path.Covers(denied) {
			return fault.New(fault.Usage, "%s is inside the denied path %s", path, denied).
				Next("lift the denial with %s", advice.On(advice.Allow, task.ID, advice.Paths.As(string(denied))))
		}
	}
	isLifted := func(denied verify.Pattern) bool { return denied.Covers(path) }
	task.DeniedPaths = slices.DeleteFunc(task.DeniedPaths, isLifted)
	if !slices.Contains(task.AllowedPaths, path) {
		task.AllowedPaths = append(task.AllowedPaths, path)
	}
	return nil
}
