// Package testproject gives an engine's test a real project, whose shell tasks run in this process.
package testproject

import (
	"os"
	"testing"

	"glider/internal/engine/merge"
	"glider/internal/engine/project"
	"glider/internal/engine/runner"
	"glider/internal/engine/tasks"
	"glider/internal/engine/worker"
	"glider/internal/proc/supervise"
	"glider/internal/testkit/testrepo"
	"glider/queue"
	"glider/verify"
)

// Main is the TestMain of a package whose tests run commands. Glider starts its own binary to supervise them.
func Main(m *testing.M) {
	supervise.Intercept(os.Args)
	runner.ModelsAreStandIns = true
	os.Exit(m.Run())
}

// Project is a repository with a queue.
type Project struct {
	*testrepo.Repo

	t *testing.T
}

// New commits what script writes, as testrepo.New does.
func New(t *testing.T, script string) *Project {
	t.Helper()
	repo := testrepo.New(t, script)
	// Under the race detector, each supervisor would otherwise sleep for a second as it exits.
	t.Setenv("GORACE", "atexit_sleep_ms=0 halt_on_error=1")
	return &Project{Repo: repo, t: t}
}

// Open opens the project as a command would now.
func (p *Project) Open() *project.Project {
	p.t.Helper()
	opened, err := project.Open(p.t.Context(), p.Dir)
	testrepo.Check(p.t, err)
	return opened
}

// Add queues a request. Its adapter is the shell unless it names another.
func (p *Project) Add(request queue.Request) queue.ID {
	p.t.Helper()
	if request.Adapter == "" {
		request.Adapter = "shell"
	}
	added, err := tasks.Add(p.t.Context(), p.Open(), tasks.Draft{Request: request})
	testrepo.Check(p.t, err)
	return added.Task.ID
}

// Drain runs every task that can start.
func (p *Project) Drain() {
	p.t.Helper()
	testrepo.Check(p.t, worker.Run(p.t.Context(), p.Open(), worker.Options{Drain: true, Observer: silent{}}))
}

// Run queues a script that may change those paths, and runs it.
func (p *Project) Run(script string, allowed ...verify.Pattern) queue.ID {
	p.t.Helper()
	id := p.Add(queue.Request{Prompt: script, AllowedPaths: allowed})
	p.Drain()
	return id
}

// Merge lands one task.
func (p *Project) Merge(id queue.ID, options merge.Options) (err error) {
	p.t.Helper()
	merge.All(p.t.Context(), p.Open(), []queue.ID{id}, options, func(outcome merge.Outcome) { err = outcome.Err })
	return err
}

// Task reads a task.
func (p *Project) Task(id queue.ID) *queue.Task {
	p.t.Helper()
	task, err := p.Open().Store.Get(id)
	testrepo.Check(p.t, err)
	return task
}

// Want ends the test unless the task has that state and reason.
func (p *Project) Want(id queue.ID, state queue.State, reason queue.Reason) {
	p.t.Helper()
	if task := p.Task(id); task.State != state || task.Reason != reason {
		p.t.Fatalf("task %s is %s %s (%s), want %s %s", id, task.State, task.Reason, task.Detail, state, reason)
	}
}

type silent struct{}

func (silent) Started(queue.Task, string) {}
func (silent) Finished(*queue.Task)       {}
func (silent) Notice(string)              {}
