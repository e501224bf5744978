package tasks

import (
	"slices"

	"glider/internal/data/config"
	"glider/internal/data/store"
	"glider/internal/engine/project"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/rules/hosts"
	"glider/queue"
)

// grantHosts opens the destinations to the task's delegate, checks and verifiers.
func grantHosts(task *store.Owned, written []string) error {
	var granted []hosts.Destination
	for _, one := range written {
		destination, err := parseGrantable(task.Task, one)
		if err != nil {
			return err
		}
		granted = append(granted, destination)
		if !slices.Contains(task.GrantedHosts, destination) {
			task.GrantedHosts = append(task.GrantedHosts, destination)
		}
	}
	if len(granted) > 0 {
		task.Note("allowed to connect to %s", text.List(granted))
	}
	return nil
}

func parseGrantable(task *queue.Task, written string) (hosts.Destination, error) {
	destination, err := hosts.Parse(written)
	switch {
	case err != nil:
		return "", fault.New(fault.Usage, "%w", err)
	case destination.IsSocket():
		// A grant travels to cluster workers, and a socket such as Docker's is the whole of a machine.
		return "", fault.New(fault.Usage, "%q is a socket, and a task is granted only hosts", written).
			Next("add it to `sandbox.connect` in %s", config.File)
	case task.Private && destination.ServesModels():
		return "", fault.New(fault.Usage, "task %s is private, and %s serves a hosted model", task.ID, destination).
			Next("if the work is not private, queue it as a new task")
	}
	return destination, nil
}

// runScriptAgain repeats a shell task's attempt, since a script cannot go on from where it was refused.
func runScriptAgain(p *project.Project, task *store.Owned) error {
	task.RepliesRead = nil
	if earlier := p.Store.Archived(task.Task); len(earlier) > 0 {
		task.RepliesRead = earlier[len(earlier)-1].RepliesRead
	}
	return task.Requeue(task.FollowUp)
}
