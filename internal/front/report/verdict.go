package report

import (
	"fmt"
	"path/filepath"
	"strings"

	"glider/hooks"
	"glider/internal/engine/checks"
	"glider/internal/engine/gate"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/ops/ci"
	"glider/internal/ops/guard"
	"glider/internal/rules/seen"
	"glider/queue"
)

// Verdict prints the gate's answer for the index or a range.
func (p Printer) Verdict(verdict guard.Verdict) {
	p.commits(verdict.Commits)
	for _, refusal := range verdict.Refusals {
		fmt.Fprintln(p, p.verdict(false, text.Inline(refusal.Text)))
		p.Checks(refusal.CheckResults)
		p.oldTests(refusal.OldTests)
		p.Next(refusal.Next)
	}
	if len(verdict.Refusals) == 0 {
		p.staged(verdict.Staged)
	}
	evidence := queue.Evidence{Changed: verdict.Changed, CheckResults: verdict.CheckResults, Observed: verdict.Observed}
	if len(verdict.Changed) > 0 && len(verdict.Violations) == 0 {
		fmt.Fprintln(p, p.inScope(evidence))
	}
	for _, path := range verdict.Violations {
		p.Violation(path, verdict.ViolationCauses[path])
	}
	for _, hold := range verdict.Holds {
		if hold.Reason == queue.ReasonUnfiltered {
			fmt.Fprintln(p, p.verdict(false, hold.Detail))
		}
	}
	for _, file := range verdict.LargeFiles {
		fmt.Fprintln(p, p.verdict(file.Accepted, "it adds a large file: "+file.String()))
	}
	for _, secret := range verdict.Secrets {
		fmt.Fprintln(p, p.verdict(secret.Accepted, "it adds "+secret.String()))
	}
	p.evidence(evidence, verdict.Passed && len(verdict.Changed) > 0)
	p.weakened(verdict.WeakenedTests, verdict.Passed)
	p.oldTests(verdict.OldTests)
	for _, warning := range verdict.Warnings {
		p.Warn(warning)
	}
	if len(verdict.Commits)+len(verdict.Refusals)+len(verdict.Tasks)+len(verdict.Changed) == 0 {
		fmt.Fprintln(p, "nothing to judge: no task is part of this, and --allow gave no change a scope")
	}
}

// staged prints the tasks that the pre-commit hook would let through.
func (p Printer) staged(all []*queue.Task) {
	for _, task := range all {
		if seen.IsUnproven(task) {
			fmt.Fprintln(p, p.paint(yellow, "? ")+fmt.Sprintf("staged and in scope: %s; %s", task.ID, checks.Summary(task)))
		} else {
			fmt.Fprintln(p, p.verdict(true, seen.WithGaps("staged, and passing the gate: "+string(task.ID), task.Evidence)))
		}
	}
}

func commitLine(commit gate.CommitVerdict) string {
	line := fmt.Sprintf("%.12s %s (task %s): %s", commit.Commit, text.Headline(commit.Subject, 50), commit.Task,
		map[gate.Standing]string{
			gate.InScope: "in scope", gate.Refused: "violation", gate.NotCheckable: "not checkable",
		}[commit.Standing])
	if commit.Detail != "" {
		line += ": " + commit.Detail
	}
	for _, note := range commitNotes(commit) {
		line += "; " + note.String()
	}
	return text.Inline(line)
}

// isDoubted reports whether a commit's line says more than its standing.
func isDoubted(commit gate.CommitVerdict) bool {
	return commit.Detail != "" || len(commitNotes(commit)) > 0
}

func commitNotes(commit gate.CommitVerdict) []seen.Note {
	return seen.Notes(queue.Evidence{Observed: queue.Observed{Suppressions: commit.Suppressions}})
}

func (p Printer) commits(commits []gate.CommitVerdict) {
	for _, commit := range commits {
		if commit.Standing == gate.NotCheckable {
			fmt.Fprintln(p, p.paint(yellow, "? ")+commitLine(commit))
		} else {
			fmt.Fprintln(p, p.verdict(commit.Standing == gate.InScope, commitLine(commit)))
		}
	}
}

func verifierLine(verifier ci.Verifier) string {
	if verifier.Status == ci.Passed {
		return text.Inline("the verifier " + verifier.Agent + " said PASS")
	}
	return text.Inline(verifier.Detail)
}

func conclusion(run ci.Report) string {
	return map[fault.Code]string{
		fault.OK: "passed", fault.Refused: "failed", fault.NoResult: "not judged, as a verifier could not run",
	}[run.ExitCode()]
}

// ciRunsNoChecks is in every form of a run, whose pass says nothing of the tests.
const ciRunsNoChecks = seen.NoChecks + " here, as they are other jobs of this CI"

// CI prints a run of verifiers with its evidence.
func (p Printer) CI(run ci.Report) {
	p.Linef("%.12s...%.12s: %s changed", run.Base, run.Head, text.Count(len(run.Changed), "file"))
	if len(run.Commits) > 0 {
		p.heading("Commits")
	}
	p.commits(run.Commits)
	for _, hold := range run.Holds {
		fmt.Fprintln(p, p.verdict(false, text.Inline(hold.Detail)))
	}
	for _, verifier := range run.Verifiers {
		p.heading(text.Inline(fmt.Sprintf("%s (%s, %.0fs, usage: %s)",
			verifier.Agent, verifier.Adapter, verifier.Seconds, Usage(verifier.Usage))))
		p.block(text.Plain(verifier.Answer))
		fmt.Fprintln(p, p.verdict(verifier.Status == ci.Passed, verifierLine(verifier)))
	}
	fmt.Fprintf(p, "\n%s\n", p.paint(yellow, "? ")+ciRunsNoChecks)
	fmt.Fprintf(p, "%s\n", p.verdict(run.Passed, conclusion(run)))
}

// Hooks prints how each git hook stands.
func (p Printer) Hooks(setup hooks.Setup) {
	p.Linef("git hooks in %s", text.Inline(setup.Folder))
	var rows [][]string
	for _, hook := range setup.Hooks {
		row := []string{"  " + hook.Name, p.paint(faint, "not installed")}
		if hook.Installed {
			row[1] = p.paint(green, strings.TrimSuffix("installed through "+setup.Manager, " through "))
		}
		if hook.Earlier != "" {
			row = append(row, "after "+text.Inline(filepath.Base(hook.Earlier)))
		}
		rows = append(rows, row)
	}
	p.table(nil, rows)
}
