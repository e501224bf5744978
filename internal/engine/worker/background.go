package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"glider/internal/data/store"
	"glider/internal/engine/project"
	"glider/internal/engine/runner"
	"glider/internal/engine/tasks"
	"glider/internal/lib/fault"
	"glider/internal/lib/lock"
	"glider/internal/proc/git"
	"glider/queue"
)

// BackgroundFlag is the flag of `glider work` that Ensure starts it with.
const BackgroundFlag = "background"

// Ensure makes sure that some worker will run the queued tasks, and starts one in the background if it must.
func Ensure(p *project.Project) error {
	if lock.Shared(p.Store.LockFile(store.Serving)) {
		return nil
	}
	if err := canRunHere(p); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	log, err := os.OpenFile(filepath.Join(p.Store.Dir, "worker.log"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command(self, "work", "--"+BackgroundFlag)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = p.Root, git.Environ(), log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	go cmd.Wait() //nolint:errcheck // only so that a long-lived caller leaves no zombie
	return mayRunLatest(p)
}

// RunBackground drains the queue. However often it is started, one runs and at most one waits its turn:
// so `jobs` holds, and a task queued just as the running one ends is not left behind.
func RunBackground(ctx context.Context, p *project.Project, observer Observer) error {
	standby, err := lock.Try(p.Store.LockFile(store.Standby))
	if standby == nil {
		return err
	}
	turn, err := lock.WaitContext(ctx, p.Store.LockFile(store.Background))
	standby.Release()
	if err != nil {
		return err
	}
	defer turn.Release()
	return Run(ctx, p, Options{Drain: true, Observer: observer, WaitForLimits: true})
}

// MustBeWritable fails unless a worker could keep its files in the folders.
func MustBeWritable(folders ...string) error {
	for _, folder := range folders {
		err := os.MkdirAll(folder, 0o700)
		if err == nil {
			var probe *os.File
			if probe, err = os.CreateTemp(folder, ".probe-"); err == nil {
				err = errors.Join(probe.Close(), os.Remove(probe.Name()))
			}
		}
		if err != nil {
			return fault.New(fault.NoResult, "no worker can start here: %w", err).
				Next("if this shell is sandboxed, run `glider work` in a terminal outside it; otherwise make %s writable", folder)
		}
	}
	return nil
}

// RunOne runs a task and what it waits for, in this process unless another worker takes them first,
// and waits for its end.
// For a best-of run it does so with every candidate, and returns the best.
func RunOne(ctx context.Context, p *project.Project, task *queue.Task, observer Observer) (*queue.Task, error) {
	ids := task.Group
	if len(ids) == 0 {
		ids = []queue.ID{task.ID}
	}
	if task.Interactive && !runner.HasTerminal() {
		return nil, fault.New(fault.NoResult, "task %s is queued, but it is interactive and there is no terminal here",
			task.ID).
			Next("run `glider work --drain` in a terminal")
	}
	// Where nothing can run, a worker outside may be serving the queue.
	if tasks.HasCluster(p) && !tasks.StaysHere(task) {
		observer.Notice("waiting for a cluster worker to run it")
	} else if canRunHere(p) == nil || !lock.Shared(p.Store.LockFile(store.Serving)) {
		if err := Run(ctx, p, Options{Only: ids, Observer: observer}); err != nil {
			return nil, fmt.Errorf("task %s is queued, but %w", task.ID, err)
		}
	}
	waited, err := tasks.Wait(ctx, p, ids, false, func() {
		observer.Notice("no worker is running; start one with `glider work`")
	})
	if err != nil {
		return nil, err
	}
	return tasks.Best(context.WithoutCancel(ctx), p, waited[0].Task), nil
}

// NeedsThisTerminal reports whether an interactive task can open only here, and not from a worker in the background.
func NeedsThisTerminal() bool { return runner.HasTerminal() && os.Getenv("TMUX") == "" }
