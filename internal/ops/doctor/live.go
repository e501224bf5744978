package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"glider/internal/data/config"
	"glider/internal/engine/project"
	"glider/internal/engine/runner"
	"glider/internal/lib/durable"
	"glider/internal/lib/text"
	"glider/internal/proc/adapter"
	"glider/internal/proc/sandbox"
	"glider/internal/proc/supervise"
)

const liveTopic = "live"

// Live tries the sandbox and each installed CLI in a task's worktree, and reaches no model.
// progress hears of each CLI. What keeps a project from opening is left for Examine to say.
func Live(ctx context.Context, dir string, progress func(string)) []Finding {
	p, err := project.Open(ctx, dir)
	if err != nil {
		return nil
	}
	// There is no log, as what a CLI says of its login names the account.
	r, err := runner.New(ctx, p, "doctor", os.DevNull)
	if err != nil {
		return []Finding{failed(liveTopic, fmt.Errorf("nothing was tried: %w", err))}
	}
	defer r.Close()
	tip, _ := p.Repo.Resolve(ctx, "HEAD")
	if tip == "" {
		return []Finding{{Problem, liveTopic, "nothing was tried, as a worktree needs a commit", "run `git commit`"}}
	}
	t := &trial{runner: r, where: map[bool]string{true: "inside the sandbox", false: "with no sandbox"}[r.Confined]}
	if err := r.Prepare(ctx, runner.Inputs{Commit: tip}); err != nil {
		return []Finding{failed(liveTopic, err)}
	}
	t.tryMachine(ctx)
	for _, name := range adapter.Names(p.Config.AdapterCommands()) {
		if program, err := p.Program(name); err == nil && t.err == nil && !adapter.IsShell(name) {
			progress("trying " + name)
			t.note(t.tryCLI(ctx, name, program))
		}
	}
	if t.err != nil {
		return append(t.findings, failed(liveTopic, t.err))
	}
	return t.findings
}

type trial struct {
	runner   *runner.Runner
	where    string
	findings []Finding
	// err is what kept a probe from running. Nothing is run or noted after it.
	err error
}

func (t *trial) note(finding Finding) {
	if t.err == nil {
		t.findings = append(t.findings, finding)
	}
}

// answer is how a probe ended.
type answer struct{ supervise.Outcome }

func (t *trial) run(ctx context.Context, name string, argv ...string) (a answer) {
	if t.err == nil {
		a.Outcome, t.err = t.runner.Probe(ctx, name, argv...)
	}
	return a
}

func (t *trial) ask(ctx context.Context, name string, question runner.Question) (a runner.Answer) {
	if t.err == nil {
		a, t.err = t.runner.Ask(ctx, name, question)
	}
	return a
}

func (a answer) succeeded() bool { return a.Ending == supervise.Exited && a.ExitCode == 0 }

func (a answer) why() string {
	if a.Ending == supervise.TimedOut {
		return fmt.Sprintf("no answer in %s", runner.ProbeTimeout)
	}
	return strings.TrimSuffix(fmt.Sprintf("exit code %d: %s", a.ExitCode, runner.Cause(a.Tail)), ": ")
}

// remedy is for a command that the sandbox stopped. setting is the key that would open a folder to it.
func (a answer) remedy(setting string) string {
	if obstacle, found := sandbox.ObstacleIn(a.Tail); found {
		return fmt.Sprintf("%s: `%s` in %s", obstacle.Cause, obstacle.Config, config.File)
	}
	return fmt.Sprintf("add the folder that it needs to `%s` in %s", setting, config.File)
}

// writeScript makes and removes a temp file in each way that programs do, and one in each folder that it is given.
const writeScript = `set -e
file=$(mktemp); rm "$file"
for folder in "$TMPDIR" "${CLAUDE_CODE_TMPDIR:-$TMPDIR}" "$@"; do
	file=$(mktemp "$folder/.glider-probe.XXXXXX"); rm "$file"
done`

func (t *trial) tryMachine(ctx context.Context) {
	const tools = writeScript + "\ngit status --short\nif [ -x /bin/ps ]; then /bin/ps -p $$; fi"
	if used := t.run(ctx, "shell", "sh", "-c", tools, "sh", "."); used.succeeded() {
		t.note(Finding{OK, liveTopic, "a command can write to its worktree, and run mktemp and git, " + t.where, ""})
	} else {
		t.note(Finding{
			Problem, liveTopic, "a command cannot work " + t.where + ": " + used.why(), used.remedy("sandbox.writable"),
		})
	}
	if t.runner.Confined {
		t.note(t.tryFence(ctx))
	}
	t.note(t.tryStray(ctx))
	t.note(t.tryDisk())
}

func (t *trial) probeFile() string {
	return filepath.Join(t.runner.Project.Store.Private, "doctor.probe")
}

func (t *trial) tryFence(ctx context.Context) Finding {
	file := t.probeFile()
	t.err = errors.Join(t.err, os.MkdirAll(filepath.Dir(file), 0o777), os.RemoveAll(file))
	t.run(ctx, "shell", "sh", "-c", `: > "$0"`, file)
	if os.Remove(file) == nil {
		return Finding{Problem, liveTopic, "the sandbox let a command write in the git dir", "narrow `sandbox.writable`"}
	}
	return Finding{OK, liveTopic, "the sandbox refuses a write in the git dir", ""}
}

// tryStray leaves a process behind. Job control gives it a group of its own, as macOS has no setsid program.
func (t *trial) tryStray(ctx context.Context) Finding {
	left := t.run(ctx, "shell", "sh", "-c", "set -m; sleep 20 >/dev/null 2>&1 & echo $!")
	pid, err := strconv.Atoi(text.LastLine(left.Report.Answer))
	if err != nil {
		return Finding{Warning, liveTopic, "no process could be left behind to try the clean-up: " + left.why(), ""}
	}
	// A process that has been killed is listed until its parent has noticed.
	for start := time.Now(); time.Since(start) < 2*time.Second; time.Sleep(20 * time.Millisecond) {
		if syscall.Kill(pid, 0) != nil {
			return Finding{OK, liveTopic, "a process that a command leaves behind is ended", ""}
		}
	}
	return Finding{
		Warning, liveTopic, "a process that a command leaves behind lives on, and could write in a later task's worktree",
		"tell delegates to start nothing in the background",
	}
}

func (t *trial) tryDisk() Finding {
	start := time.Now()
	err := durable.Write(t.probeFile(), []byte("probe\n"))
	took := time.Since(start)
	if err := errors.Join(err, os.RemoveAll(t.probeFile())); err != nil {
		return failed(liveTopic, err)
	}
	return Finding{OK, liveTopic, fmt.Sprintf("saving a file to the disk takes %.1f ms", 1000*took.Seconds()), ""}
}

func (t *trial) tryCLI(ctx context.Context, name, program string) Finding {
	found := func(level Level, what, fix string) Finding { return Finding{level, liveTopic, name + " " + what, fix} }
	cli, err := t.runner.Project.Adapter(name)
	if err != nil {
		return failed(liveTopic, err)
	}
	setting := "adapters." + name + ".writable"
	writable := t.runner.Project.Config.Adapters[name].Writable
	wrote := t.run(ctx, name, slices.Concat([]string{"sh", "-c", writeScript, "sh"}, writable)...)
	if !wrote.succeeded() {
		return found(Problem, "cannot write a temp file or its state "+t.where+": "+wrote.why(), wrote.remedy(setting))
	}
	if !adapter.IsOwnProgram(name, cli.Program()) {
		return found(OK, "can write a temp file "+t.where+"; a command from the config is not started, "+
			"as any run of it may reach a model", "")
	}
	started := t.ask(ctx, name, runner.Question{
		Argv: []string{program, "--version"}, SaysYes: func(exitCode int, _ string) bool { return exitCode == 0 },
	})
	failure := answer{started.Outcome}
	if started.YesOutside {
		return found(Problem, "starts only outside the sandbox: "+failure.why(), failure.remedy(setting))
	}
	if !started.Yes {
		return found(Problem, "does not start: "+failure.why(), "install it again")
	}
	works := "starts and can write a temp file " + t.where
	query, known := adapter.LoginQueryOf(name)
	if !known {
		return found(OK, works+"; Glider cannot ask it for its login", "")
	}
	asked := t.ask(ctx, name, runner.Question{Argv: append([]string{program}, query.Args...), SaysYes: query.SaysYes})
	switch inside := (answer{asked.Outcome}); {
	case asked.Yes:
		return found(OK, "starts, can write a temp file and sees its login "+t.where, "")
	case asked.YesOutside:
		return found(Problem, "sees its login only outside the sandbox: "+inside.why(), asked.LoginRemedy(name))
	case inside.Ending == supervise.TimedOut:
		return found(Warning, works+", and did not say if it has a login: "+inside.why(), "run `"+query.LogIn+"`")
	}
	return found(Warning, works+", and reports no login",
		"run `"+query.LogIn+"`, unless it has a key or a provider that `"+
			strings.Join(append([]string{cli.Program()}, query.Args...), " ")+"` does not count")
}
