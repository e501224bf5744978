package runner

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"glider/internal/data/config"
	"glider/internal/lib/shell"
	"glider/internal/lib/text"
	"glider/internal/proc/adapter"
	"glider/internal/proc/hermetic"
	"glider/internal/proc/sandbox"
	"glider/internal/proc/supervise"
	"glider/internal/rules/testdiff"
	"glider/queue"
	"glider/verify"
)

// Kind is what a step is for.
type Kind string

// The kinds of step.
const (
	Setup Kind = "setup"
	Check Kind = "check"
)

// TimedOutCode is the exit code recorded for a step that ran out of time, as timeout(1) has it.
const TimedOutCode = 124

// Step runs a check, or a setup command that may run a task's code and so has no more than a check.
// All that it printed is then in the slot's Output.
func (r *Runner) Step(ctx context.Context, kind Kind, step config.Step) (queue.CheckResult, error) {
	return r.stepAs(ctx, hermetic.Check, kind, step)
}

// CheckWith is Step for a check that finds the programs in a folder before any others. The folder may be "".
func (r *Runner) CheckWith(ctx context.Context, programs string, step config.Step) (queue.CheckResult, error) {
	r.firstOnPath = programs
	defer func() { r.firstOnPath = "" }()
	return r.Step(ctx, Check, step)
}

func (r *Runner) stepAs(
	ctx context.Context, role hermetic.Role, kind Kind, step config.Step,
) (queue.CheckResult, error) {
	r.Refusals = nil
	r.Logf("%s: %s", kind, step.Run)
	r.hasRunCheck = r.hasRunCheck || kind == Check
	result := queue.CheckResult{Command: step.Run, Dir: verify.Path(step.Dir)}
	dir := filepath.Join(r.Slot.Root, string(step.Dir))
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		result.ExitCode, result.Output = 1, fmt.Sprintf("its folder, %s, does not exist", step.Dir)
		return result, os.WriteFile(r.Slot.Output(), nil, 0o600) // a change can delete the folder, and that fails the step
	}
	command := hermetic.Command{
		Role: role, Dir: sandbox.Resolved(dir), Network: r.networkOf(role, kind, step), Named: namedPaths(step.Run),
	}
	command.Cache, command.Layers = r.cacheOf(ctx, role)
	// A task's own checks are its author's text, and that may be an agent.
	if slices.ContainsFunc(slices.Concat(r.Project.Config.Setup, r.Project.Config.Checks), func(own config.Step) bool {
		return own.Run == step.Run
	}) {
		command.Trusted = command.Named
	}
	command.Trusted = slices.Concat(command.Trusted, r.hooksPrograms)
	enclosure, err := r.enclose(ctx, command, kind)
	if err != nil {
		return result, err
	}
	timeout, logged := cmp.Or(step.Timeout, r.Project.Config.Timeout), r.logSize()
	outcome, err := r.run(ctx, supervise.Job{
		Argv: []string{"sh", "-c", step.Run}, Dir: dir, Format: adapter.FormatText, Raw: r.Slot.Output(),
		Timeout: time.Duration(timeout),
	}, enclosure)
	if err != nil {
		return result, err
	}
	if kind == Check {
		r.noteWarmth(step, command.Layers)
	}
	result.ExitCode, result.Output, result.LogFrom, result.LogTo = outcome.ExitCode, outcome.Tail, logged, r.logSize()
	switch outcome.Ending {
	case supervise.Stopped:
		return result, ErrInterrupted
	case supervise.TimedOut:
		result.ExitCode, result.Output = TimedOutCode,
			strings.TrimSpace(fmt.Sprintf("%s\ntimed out after %s", outcome.Tail, timeout))
	case supervise.Exited:
	}
	if r.isSettingUp {
		r.noteLeftRunning(step, outcome)
	}
	// Without its service, a failure says nothing of the change, and a pass may have skipped what needs it.
	if err := r.lostService(fmt.Sprintf("the %s `%s`", kind, text.Headline(step.Run, 60))); err != nil {
		return result, err
	}
	if result.ExitCode != 0 {
		r.Logf("%s failed with exit code %d", kind, result.ExitCode)
		result.Output = r.withFirstFailure(result.Output)
		// That says nothing of the change, and would fail every task after it.
		if noSpace().MatchString(result.Output) &&
			slices.ContainsFunc([]string{r.Slot.Root, r.Slot.Temp(), config.Home()}, isNearlyFull) {
			return result, fmt.Errorf("the %s command `%s` failed: %w", kind, text.Headline(step.Run, 80), syscall.ENOSPC)
		}
		output := r.loggedSince(logged)
		r.Refusals = enclosure.Refusals(step.Run, output, outcome.Refused)
		r.explainFailure(kind, step, output)
		r.warnOfLeftInHome(kind, result)
		if left := r.LeftRunning(); left != "" {
			r.Warn("%s", left)
		}
		result.Lacked = r.Secrets.Mask(describe(r.Refusals...))
		if command.Network == hermetic.Offline && LacksNetwork(result.Output) {
			r.Warn("the check `%s` has `network: off`; have `setup` fetch what it needs, or give it `network: on` in %s",
				text.Headline(step.Run, 60), config.File)
		}
	}
	if r.isSettingUp {
		r.leftInHome = slices.Compact(slices.Sorted(slices.Values(append(r.leftInHome, enclosure.LeftInHome()...))))
	}
	return result, nil
}

func (r *Runner) logSize() int64 {
	info, err := os.Stat(r.Log)
	if err != nil {
		return 0
	}
	return info.Size()
}

var noSpace = text.Pattern(`(?i)no space left on device|\bENOSPC\b`)

// isNearlyFull allows for what a tool frees as it gives up.
func isNearlyFull(dir string) bool {
	var disk syscall.Statfs_t
	return syscall.Statfs(dir, &disk) == nil && disk.Blocks > 0 && disk.Bavail*uint64(disk.Bsize) < 1<<30
}

// namedPaths returns the commands' words as the shell would give them to a program, as far as the home folder goes.
func namedPaths(commands ...string) (named []string) {
	for _, command := range commands {
		named = append(named, expandHome(shell.Names(command))...)
	}
	return named
}

func expandHome(words []string) []string {
	for i, word := range words {
		if rest, inHome := strings.CutPrefix(word, "~/"); inHome {
			word = filepath.Join(config.Home(), rest)
		}
		words[i] = strings.NewReplacer("$HOME", config.Home(), "${HOME}", config.Home()).Replace(word)
	}
	return words
}

// Gap stands between the first failure and the end of an output.
const Gap = "[… the end of the output follows; `glider queue logs` has all of it]"

// ShownLines is how many lines from the end of an output are shown wherever it is cut short.
const ShownLines = 20

// withFirstFailure puts the first failure, or else the first lines, before the end of a long output.
func (r *Runner) withFirstFailure(tail string) string {
	file, err := os.Open(r.Slot.Output())
	if err != nil {
		return tail
	}
	defer file.Close()
	first := testdiff.FirstFailure(file)
	if first == "" {
		head, _ := io.ReadAll(io.NewSectionReader(file, 0, 1000))
		first = string(head)
	}
	first = strings.TrimSpace(r.Secrets.Mask(text.Plain(first)))
	if strings.Contains(text.LastLines(tail, ShownLines), first) {
		return tail
	}
	return first + "\n" + Gap + "\n" + tail
}

// Cause returns one line of a failed step's output that says why.
func Cause(output string) string {
	for line := range strings.Lines(output) {
		if errorWord().MatchString(line) {
			return text.Headline(line, 200)
		}
	}
	return text.LastLine(output)
}

var errorWord = text.Pattern(`(?i)\b(\w*error|err_\w+|fail(ed)?|fatal)\b.*\w`)
