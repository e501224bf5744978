// Package runner runs setup, checks and agent CLIs in a worktree, inside the sandbox.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"glider/internal/data/config"
	"glider/internal/engine/project"
	"glider/internal/lib/text"
	"glider/internal/proc/adapter"
	"glider/internal/proc/git"
	"glider/internal/proc/sandbox"
	"glider/internal/proc/supervise"
	"glider/internal/proc/worktree"
	"glider/internal/rules/hosts"
	"glider/internal/rules/secrets"
	"glider/queue"
)

// Runner runs commands for one task, one after another, in one slot.
type Runner struct {
	Project *project.Project
	// Slot is nil until Prepare has leased one.
	Slot *worktree.Slot
	// Task is what commands see as GLIDER_TASK.
	Task queue.ID
	// Log is the file that everything is appended to.
	Log string
	// Confined says whether commands run inside the sandbox.
	Confined bool
	// Secrets is what logs mask and a result is held for. It may be nil.
	Secrets *secrets.Finder
	// Connect is what the user has let this task reach, besides what the config opens.
	Connect []hosts.Destination
	// Private keeps the task's agents from every hosted model.
	Private bool
	// Refused is what the last command tried to reach, and was not let.
	Refused []hosts.Destination
	// Warnings are things for the reviewer to know, which do not decide the outcome.
	Warnings []string

	// Setback is set if a verifier met a limit, a bad key or an empty account.
	Setback *project.Setback
	// Environment says what became of inherited variables.
	Environment []string
	// Refs gives the refs that git shows in the worktree.
	Refs func() (git.RefList, error)
	// Branch, if set, is shown at the base of the inputs, where it will be when the change lands on it.
	Branch queue.Branch

	// charges are the verifiers' runs that no task has been charged for yet.
	charges []charge
	// hasRunCheck is true once a check has run for the present task.
	hasRunCheck bool
	// unconfined is why no command may run, for a runner from NewIdle.
	unconfined error
	// inputs is what the slot was last prepared with.
	inputs Inputs
	// port is the first of the runner's own, or 0 until a command needs them.
	port        int
	reservation io.Closer
	// checkouts and tracked keep git's answers about the repository's other worktrees.
	checkouts, pools []string
	tracked          map[string][]string
	// stores is what hides secrets from the command whose environment was made last.
	stores sandbox.Policy
	// standby is the supervisor of the next command, if it has been started ahead.
	standby *supervise.Supervisor
}

// New returns a runner that has no slot yet.
func New(ctx context.Context, p *project.Project, task queue.ID, log string) (*Runner, error) {
	r, err := NewIdle(ctx, p, task, log)
	return r, cmp.Or(r.unconfined, err)
}

// NewIdle is New for a caller that may have nothing to run. The lack of a required sandbox fails only Prepare.
func NewIdle(ctx context.Context, p *project.Project, task queue.ID, log string) (r *Runner, err error) {
	r = &Runner{Project: p, Task: task, Log: log}
	r.Refs = sync.OnceValues(func() (git.RefList, error) { return p.Repo.UserRefs(ctx, "") })
	r.Confined, r.unconfined = Confinement(p.Config)
	r.Secrets, err = newFinder(ctx, p)
	return r, err
}

// Close gives the slot back.
func (r *Runner) Close() {
	if r.standby != nil {
		r.standby.Dismiss()
		r.standby = nil
	}
	if r.reservation != nil {
		_ = r.reservation.Close()
		r.port, r.reservation = 0, nil
	}
	if r.Slot != nil {
		r.Slot.Release()
		r.Slot = nil
	}
}

// Logf adds a line of Glider's own to the log. A log that cannot be written does not stop a task.
func (r *Runner) Logf(format string, args ...any) {
	_ = os.MkdirAll(filepath.Dir(r.Log), 0o777)
	if log, err := os.OpenFile(r.Log, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666); err == nil {
		fmt.Fprintf(log, "[glider] %s\n", text.Inline(r.Secrets.Mask(fmt.Sprintf(format, args...))))
		_ = log.Close()
	}
}

// Warn logs a warning and keeps it for the task's record.
func (r *Runner) Warn(format string, args ...any) {
	if warning := r.Secrets.Mask(fmt.Sprintf(format, args...)); !slices.Contains(r.Warnings, warning) {
		r.Warnings = append(r.Warnings, warning)
		r.Logf("warning: %s", warning)
	}
}

// ErrInterrupted is a command that was stopped from outside before it could finish.
var ErrInterrupted = errors.New("interrupted")

// Agent runs an agent CLI. With outlives, it carries on if this process dies.
func (r *Runner) Agent(
	ctx context.Context, name string, run adapter.Run, timeout queue.Duration, outlives bool,
) (supervise.Outcome, error) {
	name = r.answering(name, run)
	cli, err := r.Project.Adapter(name)
	if err := cmp.Or(err, MayRun(r.Project.Config, name)); err != nil {
		return supervise.Outcome{}, err
	}
	run.Worktree, run.Private, run.Confined, run.Writable = r.Slot.Root, r.Slot.Briefing(), r.Confined, r.writable()
	run.Getenv = r.Project.Getenv
	if caveat := r.Project.Caveat(name); caveat != nil {
		r.Warn("%s; %s", caveat.Text, caveat.Fix)
	}
	command, err := cli.Command(run)
	if err != nil {
		return supervise.Outcome{}, err
	}
	if command.Argv[0], err = r.Project.Program(name); err != nil {
		return supervise.Outcome{}, err
	}
	if _, configured := r.Project.Config.Adapters[adapter.Base(name)]; configured && run.Verifier {
		// As in `sh scripts/judge.sh`: the worktree's copy of that script is part of the change that it judges.
		for i, argument := range command.Argv {
			if info, err := os.Stat(filepath.Join(r.Project.Root, argument)); filepath.IsLocal(argument) && err == nil &&
				info.Mode().IsRegular() {
				command.Argv[i] = filepath.Join(r.Project.Root, argument)
			}
		}
	}
	if command.Through != "" {
		self, err := os.Executable()
		if err != nil {
			return supervise.Outcome{}, err
		}
		command.Argv = append([]string{self, command.Through}, command.Argv...)
	}
	r.Logf("starting %s", strings.TrimSpace(name+" "+run.Model))
	env, policy := r.surroundings(cli, run.Writable)
	outcome, err := r.runAgent(ctx, name, supervise.Job{
		Argv: command.Argv, Env: append(env, command.Env...), Stdin: command.Stdin, Dir: r.Slot.Root,
		Format:  cli.Format(),
		Timeout: time.Duration(cmp.Or(timeout, r.Project.Config.Timeout)), Outlives: outlives,
	}, policy)
	r.explainRefusal(outcome.Tail)
	return outcome, err
}

// surroundings returns the variables and the policy of a CLI, which may write to its state and the shared folders.
func (r *Runner) surroundings(cli adapter.Adapter, shared []string) ([]string, sandbox.Policy) {
	state := cli.StateFolders(config.Home())
	for _, folder := range state {
		_ = os.MkdirAll(folder, 0o700) // if it cannot be made, the CLI will say so
	}
	writable := slices.Concat(shared, state)
	return r.environment(r.place(r.usersCheckouts(), writable), r.Slot.Root, "").List(), sandbox.Policy{Writable: writable}
}

// writable lists the folders besides the worktree that any command may write to.
func (r *Runner) writable() []string {
	p := r.Project
	guarded := []string{
		p.Repo.Common, p.Repo.Dir(), cmp.Or(p.Store.MainRoot(), p.Store.Dir), p.Config.Worktrees, config.UserFile(),
	}
	for _, folder := range p.Config.Sandbox.Writable {
		_ = os.MkdirAll(folder, 0o777) // a rule can only be made for what exists
	}
	return slices.Concat([]string{r.Slot.PrivateGitDir(), r.Slot.Temp()}, sandbox.Caches(config.Home(), guarded),
		p.Config.Sandbox.Writable)
}

func (r *Runner) run(ctx context.Context, job supervise.Job, policy sandbox.Policy) (supervise.Outcome, error) {
	job.Log, job.Secrets = r.Log, r.Secrets
	if r.Confined {
		policy = r.withoutSecrets(policy)
		policy.Own = []string{r.Slot.Root, r.Slot.PrivateGitDir(), r.Slot.Temp()}
		job.Sandbox = &policy
	}
	if err := r.standBy(); err != nil {
		return supervise.Outcome{}, err
	}
	supervisor := r.standby
	r.standby = nil
	return supervisor.Run(ctx, job)
}

func (r *Runner) standBy() error {
	if r.standby != nil {
		return nil
	}
	supervisor, err := r.Slot.Cell.Start()
	if err == nil {
		r.standby = supervisor
	}
	return err
}

func (r *Runner) explainRefusal(output string) {
	if obstacle, found := sandbox.ObstacleIn(output); r.Confined && found {
		r.Warn("%s: `%s` in %s", obstacle.Cause, obstacle.Config, config.File)
		return
	}
	if !r.explainSecrets(output) && r.Confined && sandbox.LooksRefused(output) {
		r.Warn("a command was refused access, perhaps by the sandbox; if it has to write outside the worktree, "+
			"add that folder to `sandbox.writable` in %s", config.File)
	}
}
