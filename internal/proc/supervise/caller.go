package supervise

import (
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"glider/internal/lib/lock"
	"glider/internal/proc/sandbox"
)

// order is what the caller sends to the supervisor.
type order struct {
	Job  Job
	Cell Cell
}

// Supervisor is a process that waits for one job. It can be started while the job's worktree is being prepared.
type Supervisor struct {
	cell           Cell
	cmd            *exec.Cmd
	orders         io.WriteCloser
	stdout, stderr strings.Builder
}

// Start starts a supervisor, which has to be given a job or dismissed.
func (c Cell) Start() (*Supervisor, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	share, err := lock.Share(c.lockFile())
	if err != nil {
		return nil, err
	}
	defer share.HandOver()
	s := &Supervisor{cell: c, cmd: exec.Command(self, supervisorCommand)}
	s.cmd.Dir, s.cmd.Stdout, s.cmd.Stderr, s.cmd.ExtraFiles = c.Dir, &s.stdout, &s.stderr, []*os.File{share.File()}
	// It only copies output, and there is one for each running task, so it is kept small.
	// The job has an environment of its own.
	s.cmd.Env = append(os.Environ(), "GOMAXPROCS=1")
	s.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if s.orders, err = s.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	return s, s.cmd.Start()
}

// Dismiss ends a supervisor that has had no job.
func (s *Supervisor) Dismiss() { _, _ = s.orders.Close(), s.cmd.Wait() }

// Run runs the job, and returns once it and all of its descendants have ended. Cancelling ctx stops it.
func (s *Supervisor) Run(ctx context.Context, job Job) (Outcome, error) {
	c := s.cell
	if ctx.Err() != nil {
		s.Dismiss()
		return Outcome{Ending: Stopped}, nil
	}
	if job.Service != nil {
		var err error
		if job.Argv, err = keeperOf(*job.Service); err != nil {
			s.Dismiss()
			return Outcome{}, err
		}
	}
	mark := newMark(time.Now(), sandbox.Resolved(job.Dir))
	job.Env = (&exec.Cmd{Env: append(job.Env, mark)}).Environ() // keeps the last value of each variable
	if err := errors.Join(os.RemoveAll(c.stopFile()), os.MkdirAll(filepath.Dir(job.Log), 0o777),
		os.WriteFile(c.markFile(), []byte(mark), 0o600)); err != nil {
		s.Dismiss()
		return Outcome{}, err
	}
	// Whatever goes wrong from here on shows as a missing outcome.
	_ = gob.NewEncoder(s.orders).Encode(order{Job: job, Cell: c})
	defer context.AfterFunc(ctx, func() { _, _ = s.orders.Write([]byte{0}) })()
	_ = s.cmd.Wait()
	var outcome Outcome
	if json.Unmarshal([]byte(s.stdout.String()), &outcome) == nil {
		return outcome, os.RemoveAll(c.markFile())
	}
	if err := c.Stop(); err != nil {
		return Outcome{}, err
	}
	complaint := strings.TrimSpace(s.stderr.String())
	if before, isFull := strings.CutSuffix(complaint, syscall.ENOSPC.Error()); isFull {
		return Outcome{}, fmt.Errorf("run %s: %s%w", job.Argv[0], before, syscall.ENOSPC)
	}
	if complaint != "" {
		return Outcome{}, fmt.Errorf("run %s: %s", job.Argv[0], complaint)
	}
	return Outcome{Ending: Stopped}, nil
}
