package checks

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"glider/internal/data/config"
	"glider/internal/data/store"
	"glider/internal/engine/runner"
	"glider/internal/lib/durable"
	"glider/internal/lib/lock"
	"glider/internal/lib/text"
	"glider/internal/rules/testdiff"
)

// knownFolder holds how each check went on recent trees. It can be deleted.
func (p Plan) knownFolder() string { return filepath.Join(p.project.Store.Private, "known") }

func (p Plan) knownFile(on *tree, c check) string {
	c.Paths = nil
	return filepath.Join(p.knownFolder(), digest("%s %#v %s", on.hash, c.Step, p.inputs.Recipe+p.reach)+".json")
}

// These differ from one terminal, hook or agent session to the next, and decide no test.
var sessionVariable = text.Pattern(`^(_|PWD|OLDPWD|SHLVL|COLUMNS|LINES|WINDOWID|STY|(TERM|TMUX|ITERM|KITTY|WEZTERM|VSCODE|SSH|XDG_SESSION|GIT|GLIDER|CLAUDE|CODEX|CURSOR|GEMINI)\w*)=`)

// inherited identifies the variables that may have a say in a check's result.
func inherited() string {
	return digest("%q", slices.Sorted(slices.Values(slices.DeleteFunc(os.Environ(), sessionVariable().MatchString))))
}

// hasTestsFile exists for a check that has named tests on any tree.
func (p Plan) hasTestsFile(c check) string {
	return filepath.Join(p.knownFolder(), digest("%q %q", c.Run, c.Dir))
}

func (p Plan) recall(on *tree, c check) *execution {
	file := p.knownFile(on, c)
	known, _ := durable.ReadJSON[execution](file) // one that cannot be read is learnt again
	_ = os.Chtimes(file, time.Time{}, time.Now())
	return known
}

func (p Plan) forgetFailure(c check) {
	if known := p.recall(p.trees.before, c); known != nil && known.ExitCode != 0 {
		_ = os.Remove(p.knownFile(p.trees.before, c)) // at worst it stays known
	}
}

// remember only saves a later run, so failing to fails nothing.
func (p Plan) remember(on *tree, c check, done execution) {
	const most = 400
	done.Output = ""
	done.Variables = inherited()
	done.Learnt = time.Now()
	_ = durable.WriteJSON(p.knownFile(on, c), done)
	if done.Tests > 0 {
		_ = os.WriteFile(p.hasTestsFile(c), []byte(c.Run), 0o666)
	}
	entries, _ := os.ReadDir(p.knownFolder())
	if len(entries) <= most {
		return
	}
	var files []os.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b os.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, oldest := range files[:len(files)/2] {
		_ = os.Remove(filepath.Join(p.knownFolder(), oldest.Name()))
	}
}

// onStart returns, for each check that needs it, how it goes on the start.
// It runs only what is not yet known of that tree.
func (p Plan) onStart(ctx context.Context, r *runner.Runner, executions []execution) ([]*execution, error) {
	starts, unknown := p.recallStart(executions)
	if unknown == 0 {
		return starts, nil
	}
	// Tasks that share a start wait for the first of them to learn it.
	held, err := lock.WaitContext(ctx, p.project.Store.LockFile(store.LockName("start-"+p.trees.before.hash)))
	if err != nil {
		return nil, err
	}
	defer held.Discard()
	starts, unknown = p.recallStart(executions)
	if unknown == 0 {
		return starts, nil
	}
	r.Logf("running the checks on the start too, to compare")
	// A check may use what those before it built.
	run := func(checks []check) ([]execution, error) { return p.executeOther(ctx, r, p.change.From, checks) }
	learnt, err := confirmed(r, p.checks[:unknown], run)
	// A setup or a service that fails by chance must not spare the change its comparison.
	if runner.IsSetupFailure(err) {
		r.Logf("trying the start once more")
		learnt, err = run(alone(p.checks[:unknown]))
	}
	if runner.IsSetupFailure(err) {
		r.Warn("the checks could not be compared with the start, where %v", err)
		return starts, nil
	}
	for i, done := range learnt {
		p.remember(p.trees.before, p.checks[i], done)
		if p.needsStart(p.checks[i], executions[i]) {
			starts[i] = &done
		}
	}
	return starts, err
}

// recallStart also returns how many of the checks have to run for the rest to be known.
func (p Plan) recallStart(executions []execution) (starts []*execution, unknown int) {
	starts = make([]*execution, len(p.checks))
	for i, c := range p.checks {
		if !p.needsStart(c, executions[i]) {
			continue
		}
		known := p.recall(p.trees.before, c)
		if known == nil || p.doubts(c, *known, executions[i]) {
			unknown = i + 1
			continue
		}
		starts[i] = known
	}
	return starts, unknown
}

// trustInSkips returns for how long a test that the start skipped is taken to skip there still.
// A service may come back at any moment. Checks that reach none have only the tools, which seldom change.
// A change that has passed on its own start has had its skips judged.
func (p Plan) trustInSkips(r *runner.Runner) time.Duration {
	hasNetwork := slices.ContainsFunc(p.checks, func(c check) bool { return c.Network == config.NetworkOn })
	isClosed := r.Confined && len(r.Connect) == 0 && !hasNetwork && p.project.Config.OpensNothing()
	if isClosed || p.isSum || p.Proven != nil {
		return time.Hour
	}
	return 0
}

// doubts reports whether a result is about to be compared with a start that may no longer go as it did.
func (p Plan) doubts(c check, known, done execution) bool {
	switch {
	case done.ExitCode != 0:
		// The failure of a sum blames nobody. It only points to a suspect, which is then judged by itself.
		blamesNobody := p.isSum && known.ExitCode == 0
		return !blamesNobody && known.Learnt.Before(p.checkedAt)
	case known.ExitCode != 0 && known.Tests == 0:
		// A failure before any test may have been the machine's, which has been fixed if the check now passes.
		return p.isConfigured(c) && p.mayRunTests(c)
	case done.Skipped > 0 && known.Skipped > 0 && known.Learnt.Before(p.skipsKnownSince):
		return true
	case known.Variables == inherited():
		return false
	}
	// Other variables may switch tests on or off.
	return known.Run.Skipped() > 0 || len(testdiff.InRuns(p.trees.change(), c.asText(), known.Run, done.Run)) > 0
}
