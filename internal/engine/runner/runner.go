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
	"glider/internal/lib/lock"
	"glider/internal/lib/text"
	"glider/internal/proc/adapter"
	"glider/internal/proc/git"
	"glider/internal/proc/hermetic"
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
	// Refusals is all that the last setup command or check lacked, if it failed.
	Refusals []hermetic.Refusal
	// Warnings are things for the reviewer to know, which do not decide the outcome.
	Warnings []string

	// Setback is set if a verifier met a limit, a bad key or an empty account.
	Setback *project.Setback
	// Environment says what became of inherited variables.
	Environment []string
	// Refs gives the refs that git shows in the worktree.
	Refs func() (git.RefList, error)
	// Committed gives the newest commit that the user made in a commit's history, or "".
	Committed func(context.Context, queue.Commit) (queue.Commit, error)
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
	// lastCommitted and sources keep git's answers about the inputs.
	lastCommitted *queue.Commit
	sources       map[string]string
	toolchains    hermetic.Toolchains
	cacheShare    *lock.Lock
	isForReview   bool
	isSettingUp   bool
	// inLayer is the size of what checks have added to their cache since the slot was prepared.
	inLayer int64
	// leftInHome is what the last setup wrote to home folders that are gone.
	leftInHome []string
	// refusedToAgents words what the task's agents lacked. That takes time, and is seldom asked for.
	refusedToAgents func() []string
	// firstOnPath is a folder of programs for the check that is running, or "".
	firstOnPath string
	// hooksPrograms are those that the git hooks which are running name.
	hooksPrograms []string
	// standby is the supervisor of the next command, if it has been started ahead.
	standby  *supervise.Supervisor
	services services
}

// New returns a runner that has no slot yet.
func New(ctx context.Context, p *project.Project, task queue.ID, log string) (*Runner, error) {
	r, err := NewIdle(ctx, p, task, log)
	return r, cmp.Or(r.unconfined, err)
}

// NewIdle is New for a caller that may have nothing to run. The lack of a required sandbox fails only Prepare.
func NewIdle(ctx context.Context, p *project.Project, task queue.ID, log string) (r *Runner, err error) {
	r = &Runner{Project: p, Task: task, Log: log, Committed: p.Repo.Committed, toolchains: hermetic.Toolchains{}}
	r.Refs = sync.OnceValues(func() (git.RefList, error) { return p.Repo.UserRefs(ctx, "") })
	r.Confined, r.unconfined = Confinement(p.Config)
	r.Secrets, err = newFinder(ctx, p)
	return r, err
}

// Close gives the slot back.
func (r *Runner) Close() {
	r.StopServices()
	if r.standby != nil {
		r.standby.Dismiss()
		r.standby = nil
	}
	r.releasePorts()
	r.cacheShare.Release()
	r.cacheShare = nil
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
	named := []string{command.Argv[0]}
	if _, configured := r.Project.Config.Adapters[adapter.Base(name)]; configured && run.Verifier {
		// As in `sh scripts/judge.sh`: the worktree's copy of that script is part of the change that it judges.
		for i, argument := range command.Argv {
			if info, err := os.Stat(filepath.Join(r.Project.Root, argument)); filepath.IsLocal(argument) && err == nil &&
				info.Mode().IsRegular() {
				command.Argv[i] = filepath.Join(r.Project.Root, argument)
				named = append(named, command.Argv[i])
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
	if instead, err := r.proveLogin(ctx, name, named[0], command.Env); instead.Ending != "" || err != nil {
		return instead, err
	}
	r.Logf("starting %s", strings.TrimSpace(name+" "+run.Model))
	seat, err := r.seatOf(ctx, name, turnOf(run, outlives), named...)
	if err != nil {
		return supervise.Outcome{}, err
	}
	defer seat.leave()
	logged := r.logSize()
	outcome, err := r.runAgent(ctx, name, supervise.Job{
		Argv: command.Argv, Env: command.Env, Stdin: command.Stdin, Dir: r.Slot.Root,
		Format: cli.Format(), Logins: seat.Logins,
		Timeout: time.Duration(cmp.Or(timeout, r.Project.Config.Timeout)), Outlives: outlives,
	}, seat.Enclosure)
	who := map[bool]string{true: "a verifier", false: "the delegate"}[run.Verifier]
	r.noteRefusals(who, seat.Enclosure, logged, outcome)
	if lost := r.lostService(who); lost != nil {
		r.Warn("%v", lost)
	}
	return outcome, err
}

// writable lists the folders besides the worktree that a CLI's own sandbox has to leave to its commands.
func (r *Runner) writable() []string {
	return slices.Concat([]string{r.Slot.PrivateGitDir(), r.Slot.Temp()},
		hermetic.UsersCaches(config.Home(), r.Project.Caches()), r.Project.Config.Sandbox.Writable)
}

// confine adds the job's own variables to those of the enclosure.
func (r *Runner) confine(job supervise.Job, enclosure *hermetic.Enclosure) supervise.Job {
	job.Log, job.Secrets, job.Env = r.Log, r.Secrets, append(enclosure.List(), job.Env...)
	if r.Confined {
		job.Sandbox, job.Proxy = new(enclosure.Policy), enclosure.Proxy
		r.leadToServices(&job)
		job.Sandbox.Namespaces = sandbox.WhereGiven
		// A start that fails would take the terminal as its own first.
		if job.Terminal != "" {
			job.Sandbox.Namespaces, _ = sandbox.GivenNamespaces()
		}
		job.Hooks, _ = r.Project.Repo.HooksFolder() // the settings have been read by now
	}
	return job
}

func (r *Runner) run(ctx context.Context, job supervise.Job, enclosure *hermetic.Enclosure) (supervise.Outcome, error) {
	if err := r.standBy(); err != nil {
		return supervise.Outcome{}, err
	}
	supervisor := r.standby
	r.standby = nil
	outcome, err := supervisor.Run(ctx, r.confine(job, enclosure))
	if len(outcome.Restored) > 0 {
		r.Warn("your git hooks lost rights while a command ran, and have them again: %s", text.List(outcome.Restored))
	}
	return outcome, err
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
