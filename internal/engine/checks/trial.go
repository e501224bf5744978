package checks

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"glider/internal/engine/project"
	"glider/internal/engine/runner"
	"glider/internal/lib/durable"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/internal/rules/testdiff"
	"glider/internal/rules/toolchain"
	"glider/queue"
	"glider/verify"
)

// Trial is a test of the gate itself: its checks on the branch's tip, and on a copy that is broken on purpose.
type Trial struct {
	// Passed is true if every check passes on the tip, and at least one noticed.
	Passed  bool         `json:"passed"`
	Commit  queue.Commit `json:"commit"`
	Sandbox bool         `json:"sandbox"`
	// BrokenFiles is how many files were broken. It is 0 if the tip is red.
	BrokenFiles int `json:"broken_files"`
	// Unnoticed is the source folders in which no check notices broken files. "." is the files at the top.
	Unnoticed   []verify.Path `json:"unnoticed"`
	Checks      []TriedCheck  `json:"checks"`
	Advice      []Advice      `json:"advice"`
	Environment []string      `json:"environment"`
	Warnings    []string      `json:"warnings"`
	Log         string        `json:"log"`
	// Hooks is how the project's git hooks went on the tip.
	Hooks []queue.CheckResult `json:"hooks"`
}

// TriedCheck is one check in a trial. Its result is that of the tip.
type TriedCheck struct {
	queue.CheckResult

	Passes  bool    `json:"passes"`
	Seconds float64 `json:"seconds"`
	// Noticed is true if it failed on the broken copy.
	Noticed      bool          `json:"noticed"`
	SkippedTests []SkippedTest `json:"skipped_tests"`
}

// Try tests the gate on the commit that is checked out. It tells progress of each stage.
func Try(ctx context.Context, p *project.Project, progress func(string)) (Trial, error) {
	tip, _, err := p.Repo.Head(ctx)
	if err != nil {
		return Trial{}, err
	}
	if tip == "" {
		return Trial{}, fault.New(fault.Usage, "this branch has no commits yet, and checks run on one").
			Next("run `git commit`")
	}
	t := &Trial{Commit: tip, Unnoticed: []verify.Path{}, Checks: []TriedCheck{}, Advice: []Advice{}}
	t.Log = filepath.Join(p.Store.Private, "check.log")
	r, err := runner.New(ctx, p, "check", t.Log)
	if err := errors.Join(err, os.RemoveAll(t.Log)); err != nil {
		return Trial{}, err
	}
	defer r.Close()
	t.Sandbox = r.Confined
	err = t.run(ctx, r, progress)
	if failed, ok := errors.AsType[*runner.SetupError](err); ok {
		t.Advice = append(t.Advice, adviseOnSetup(r, failed)...)
		err = nil
	}
	t.Environment = append([]string{}, r.Environment...)
	t.Warnings = append([]string{}, r.Warnings...)
	if err != nil {
		return *t, err
	}
	if !t.Passed {
		return *t, nil
	}
	return *t, durable.WriteJSON(passedFile(p), t.Unnoticed)
}

func (t *Trial) run(ctx context.Context, r *runner.Runner, progress func(string)) error {
	p := r.Project
	if len(p.Config.Checks) == 0 {
		t.Advice = append(t.Advice, adviseOnNoChecks(p))
		return nil
	}
	plan, err := newPlan(ctx, p, queue.Request{}, Change{From: t.Commit, To: t.Commit}, p.Config.Checks)
	if err != nil {
		return err
	}
	progress(fmt.Sprintf("running setup and the checks on %.12s", t.Commit))
	onTip, err := confirmed(r, plan.checks, func(checks []check) ([]execution, error) {
		return plan.executeMeasured(ctx, r, plan.inputs, plan.trees.before, checks)
	})
	if err != nil {
		return err
	}
	if !r.Confined {
		r.Warn(unconfined)
	}
	if left := r.LeftRunning(); left != "" {
		r.Warn("%s", left)
	}
	for i, done := range onTip {
		plan.remember(plan.trees.before, plan.checks[i], done)
		plan.judge(r, plan.checks[i], &done, nil)
		t.Checks = append(t.Checks, TriedCheck{
			CheckResult: done.result(), Passes: done.Passed(), Seconds: done.Took.Round(time.Millisecond).Seconds(),
			SkippedTests: skippedIn(r, done),
		})
		warnOfSkips(r, done)
		if !done.Passed() {
			t.Advice = append(t.Advice, adviseOnFailure(r, done)...)
			t.Advice = append(t.Advice, plan.adviseOnRedTests(r, plan.checks[i], done)...)
		}
	}
	if len(t.Advice) > 0 {
		return nil
	}
	progress("running them again, with source files broken on purpose")
	return t.runBroken(ctx, r, plan.limitedBy(onTip))
}

func (t *Trial) runBroken(ctx context.Context, r *runner.Runner, plan Plan) error {
	files, err := plan.filesToBreak(ctx)
	if err != nil {
		return err
	}
	// Setup may fail on a file that it reads, and then nothing would be learnt of the checks.
	unread := slices.DeleteFunc(slices.Clone(files), func(file git.Change) bool { return r.Slot.ReadBySetup(file.Path) })
	executions, err := plan.executeBroken(ctx, r, files, plan.checks)
	if runner.IsSetupFailure(err) && len(unread) > 0 && len(unread) < len(files) {
		files = unread
		executions, err = plan.executeBroken(ctx, r, files, plan.checks)
	}
	t.BrokenFiles = len(files)
	if runner.IsSetupFailure(err) {
		t.Passed = true
		r.Warn("setup itself fails on the broken files, so such a change is stopped, " +
			"but it is not known which checks would notice")
		return nil
	}
	for i, done := range executions {
		t.Checks[i].Noticed = done.ExitCode != 0
		t.Passed = t.Passed || t.Checks[i].Noticed
		if !t.Checks[i].Noticed && done.Tests > 0 {
			r.Warn("the tests of `%s` pass with the sources broken, so they probably test another copy of the project",
				text.Headline(done.Command, 60))
		}
	}
	if err != nil {
		return err
	}
	if !t.Passed {
		t.Advice = append(t.Advice, adviseOnBlindness(r, t))
		return nil
	}
	search, err := plan.searchFolders(ctx, r, files, executions)
	t.Unnoticed = append(t.Unnoticed, search.unnoticed...)
	if len(search.untried) > 0 {
		r.Warn("after %d more runs, it is still not known whether a check notices broken files in %s",
			mostProbes, text.List(search.untried))
	}
	return err
}

// filesToBreak returns the sources, or the other files of a project that has none.
// It leaves what a check is made of, which even a check of the wrong files would notice.
func (p Plan) filesToBreak(ctx context.Context) ([]git.Change, error) {
	files, err := p.project.Repo.Files(ctx, p.change.To)
	if err != nil {
		return nil, err
	}
	var run []verify.Path
	for _, c := range p.checks {
		run = append(run, testdiff.Scripts(p.trees.after, c.asText())...)
	}
	var sources, scripts, others []git.Change
	for path, entry := range files {
		isSpared := verify.Path(".glider").Contains(path) || testdiff.IsTestFile(path) || toolchain.IsManifest(path) ||
			filepath.Base(string(path))[0] == '.'
		switch change := (git.Change{Path: path, After: entry}); {
		case entry.Kind() != verify.File, isSpared:
		case slices.Contains(run, path):
			scripts = append(scripts, change)
		case toolchain.IsSource(path):
			sources = append(sources, change)
		default:
			others = append(others, change)
		}
	}
	if len(sources) > 0 {
		return sources, p.trees.err
	}
	// A project of one program may be checked by running it.
	scripts = slices.DeleteFunc(scripts, func(script git.Change) bool {
		return !toolchain.IsSource(script.Path) || !isOnlyProse(others)
	})
	return append(others, scripts...), p.trees.err
}

func isOnlyProse(files []git.Change) bool {
	return !slices.ContainsFunc(files, func(file git.Change) bool { return !prose().MatchString(string(file.Path)) })
}

var prose = text.Pattern(`(?i)\.(md|rst)$|(^|/)(readme|licen[sc]e)[^/]*$`)

// No language takes this, and it ends in a space for the checks of white space.
const brokenText = ")]} broken on purpose by glider check \"' \n"

func (p Plan) executeBroken(
	ctx context.Context, r *runner.Runner, files []git.Change, checks []check,
) ([]execution, error) {
	broken, err := p.project.Repo.WriteBlob(ctx, brokenText)
	if err != nil {
		return nil, err
	}
	for i := range files {
		files[i].After.Hash = broken
	}
	commit, err := p.project.Repo.Edit(ctx, p.change.To, files, "Broken on purpose")
	if err != nil {
		return nil, err
	}
	r.Logf("the same again, with source files broken on purpose")
	return p.executeOther(ctx, r, commit, checks)
}

// HasPassedTrial reports whether Try has ever passed with the present checks, setup and sandbox.
func HasPassedTrial(p *project.Project) bool { return durable.Exists(passedFile(p)) }

// unnoticedFolders returns what the last such trial found.
func unnoticedFolders(p *project.Project) []verify.Path {
	folders, _ := durable.ReadJSON[[]verify.Path](passedFile(p)) // with no trial, none is known
	if folders == nil {
		return nil
	}
	return *folders
}

func passedFile(p *project.Project) string {
	c := p.Config
	return filepath.Join(p.Store.Private, "tried",
		digest("%#v %#v %q %q %s %#v %#v", c.Checks, c.Setup, c.Copy, c.Keep, c.Env, c.Sandbox, c.Services))
}
