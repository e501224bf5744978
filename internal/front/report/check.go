package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"glider/internal/data/config"
	"glider/internal/engine/checks"
	"glider/internal/engine/runner"
	"glider/internal/lib/text"
	"glider/internal/rules/holds"
	"glider/internal/rules/seen"
	"glider/queue"
	"glider/verify"
)

// Checks prints each check's result, with the first failure and the end of the output of those that failed.
func (p Printer) Checks(results []queue.CheckResult) {
	if len(results) > 0 {
		p.heading("Checks")
	}
	for _, result := range results {
		p.check(result, "")
	}
}

func (p Printer) check(result queue.CheckResult, note string) {
	line := text.Inline(result.Command)
	switch {
	case result.Problem != "", result.Flaky, len(result.AllowedFailures) > 0, result.FailsOnBase && result.Lacked != "":
		line += " " + holds.DescribeCheck(result)
	case result.FailsOnBase:
		line += fmt.Sprintf(": exit code %d, and it already fails on the start", result.ExitCode)
	case result.ExitCode != 0:
		line += fmt.Sprintf(": exit code %d", result.ExitCode)
	}
	if tests := seen.Tests(result); tests != "" && result.Passed() {
		line += p.paint(faint, " ("+tests+")")
	}
	fmt.Fprintln(p, " ", p.verdict(result.Passed(), line+note))
	if (result.ExitCode == 0 || result.Passed()) && !result.Flaky {
		return
	}
	p.output(result.Output)
}

// output prints the first failure and the end of what a check printed.
func (p Printer) output(printed string) {
	first, end, isLong := strings.Cut(printed, runner.Gap+"\n")
	if !isLong {
		p.block(text.LastLines(first, runner.ShownLines))
		return
	}
	p.block(first + runner.Gap + "\n" + text.LastLines(end, runner.ShownLines))
}

// weakened prints findings that were accepted all together, or not at all.
func (p Printer) weakened(found []string, isAccepted bool) {
	if isAccepted {
		p.findings(found, nil)
		return
	}
	p.findings(found, found)
}

// findings prints how a change weakens the tests, and which of that has been accepted.
func (p Printer) findings(found, unaccepted []string) {
	if len(found) == 0 {
		return
	}
	if len(unaccepted) == 0 {
		p.heading("Weakened tests, which were accepted")
	} else {
		p.heading("Weakened tests")
	}
	isMixed := len(unaccepted) > 0 && len(unaccepted) < len(found)
	for _, finding := range found {
		line := text.Inline(finding)
		if isMixed && slices.Contains(unaccepted, finding) {
			line += " (not accepted)"
		} else if isMixed {
			line += " (accepted)"
		}
		fmt.Fprintln(p, " ", p.paint(yellow, "! ")+line)
	}
}

func (p Printer) secrets(found []queue.Secret) {
	if len(found) > 0 {
		p.heading("Secrets")
	}
	for _, secret := range found {
		fmt.Fprintln(p, " ", p.paint(yellow, "! ")+secret.String()+map[bool]string{true: ", accepted"}[secret.Accepted])
	}
}

// environment leaves out the long list of unneeded variables where all went well without them.
func (p Printer) environment(notes []string, hasFailed bool) {
	notes = slices.DeleteFunc(slices.Clone(notes), func(note string) bool {
		return !hasFailed && strings.HasPrefix(note, queue.NotPassedOn)
	})
	if len(notes) > 0 {
		p.heading("Environment")
	}
	for _, note := range notes {
		p.Linef("  %s", text.Inline(note))
	}
}

// Trial prints how the gate did on the branch's tip and on a broken copy.
func (p Printer) Trial(trial checks.Trial) {
	if len(trial.Checks) > 0 {
		p.heading(fmt.Sprintf("Checks on %.12s", trial.Commit))
	}
	for _, tried := range trial.Checks {
		note := fmt.Sprintf(": passes in %.1fs", tried.Seconds)
		switch {
		case !tried.Passes:
			note = fmt.Sprintf(", after %.1fs", tried.Seconds)
		case tried.Noticed:
			note += ", and noticed the broken files"
		case trial.BrokenFiles > 0:
			note += ", and " + p.paint(yellow, "did not notice the broken files")
		}
		p.check(tried.CheckResult, note)
		p.skippedTests(tried.SkippedTests)
	}
	if len(trial.Hooks) > 0 {
		p.heading("Git hooks")
	}
	for _, result := range trial.Hooks {
		p.check(result, "")
	}
	p.environment(trial.Environment, !trial.Passed)
	fmt.Fprintln(p)
	for _, warning := range trial.Warnings {
		p.Warn(warning)
	}
	for _, advice := range trial.Advice {
		fmt.Fprintln(p, p.verdict(false, text.Inline(advice.Cause)))
		if advice.Config != "" {
			p.Linef("  add to %s: %s", config.File, text.Inline(advice.Config))
		}
	}
	if !trial.Passed {
		return
	}
	fmt.Fprintln(p, p.verdict(true, fmt.Sprintf("the gate passes the branch, and stops a copy with %s broken",
		text.Count(trial.BrokenFiles, "file"))))
	for _, folder := range trial.Unnoticed {
		where := "in " + text.Inline(string(folder))
		if folder == verify.Root {
			where = "at the top of the repository"
		}
		fmt.Fprintln(p, p.paint(yellow, "! ")+"no check notices broken files "+where)
	}
	if len(trial.Unnoticed) > 0 {
		p.Linef("  a change there is ready unchecked; add a check for it to %s", config.File)
	}
}

// skippedTests prints the tests that share a reason together.
func (p Printer) skippedTests(tests []checks.SkippedTest) {
	const most = 20
	var reasons []string
	names := map[string][]string{}
	for _, test := range tests {
		if names[test.Reason] == nil {
			reasons = append(reasons, test.Reason)
		}
		names[test.Reason] = append(names[test.Reason], test.Test)
	}
	for _, reason := range reasons[:min(len(reasons), most)] {
		p.Linef("      skipped, %s: %s", text.Headline(cmp.Or(reason, "with no reason given"), 120), text.List(names[reason]))
	}
	if len(reasons) > most {
		p.Linef("      and for %s; --json has all", text.Count(len(reasons)-most, "more reason"))
	}
}
