package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"glider/internal/engine/checks"
	"glider/internal/engine/gate"
	"glider/internal/engine/merge"
	"glider/internal/engine/tasks"
	"glider/internal/lib/advice"
	"glider/internal/lib/text"
	"glider/internal/ops/board"
	"glider/internal/rules/commitmsg"
	"glider/internal/rules/holds"
	"glider/internal/rules/seen"
	"glider/queue"
	"glider/verify"
)

func (p Printer) state(task *queue.Task) string {
	colour := faint
	switch task.State {
	case queue.Ready, queue.Staged, queue.Done, queue.Merged:
		colour = green
	case queue.Violation, queue.Failed:
		colour = red
	case queue.NeedsAttention, queue.Orphaned:
		colour = yellow
	case queue.Running, queue.Checking:
		colour = cyan
	default:
	}
	if task.State.AwaitsMerge() && seen.IsUnproven(task) {
		colour = yellow
	}
	if task.Reason != "" {
		return p.paint(colour, fmt.Sprintf("%s (%s)", task.State, text.Inline(string(task.Reason))))
	}
	return p.paint(colour, string(task.State))
}

func who(task *queue.Task) string { return text.Headline(cmp.Or(task.Agent, task.Adapter), 20) }

func onMachine(task *queue.Task) string {
	if task.Machine == "" {
		return ""
	}
	return " on " + text.Inline(task.Machine)
}

func age(since time.Time) string {
	switch elapsed := time.Since(since); {
	case elapsed < time.Minute:
		return fmt.Sprintf("%ds", int(elapsed.Seconds()))
	case elapsed < time.Hour:
		return fmt.Sprintf("%dm", int(elapsed.Minutes()))
	case elapsed < 48*time.Hour:
		return fmt.Sprintf("%dh", int(elapsed.Hours()))
	default:
		return fmt.Sprintf("%dd", int(elapsed.Hours()/24))
	}
}

// Tasks prints one row for each task.
func (p Printer) Tasks(all []*queue.Task) {
	var rows [][]string
	for _, task := range all {
		rows = append(rows, []string{
			string(task.ID), p.state(task), who(task) + onMachine(task), age(task.CreatedAt),
			task.Title() + p.paint(faint, forgeNote(task)+unprovenNote(task)),
		})
	}
	p.table([]string{"ID", "STATE", "AGENT", "AGE", "TASK"}, rows)
}

func unprovenNote(task *queue.Task) string {
	if !task.State.AwaitsMerge() || !seen.IsUnproven(task) {
		return ""
	}
	return " (" + seen.WhyUnproven(task) + ")"
}

// Outcome prints a task's state in a line, and its warnings.
func (p Printer) Outcome(task *queue.Task) {
	detail := text.Headline(task.Detail, 2000)
	if detail == "" && task.State.AwaitsMerge() {
		detail = fmt.Sprintf("%s changed, in scope, %s", text.Count(len(task.Changed), "file"), checks.Summary(task))
	}
	if detail == "" && task.State == queue.Queued && task.Number > 1 {
		detail = fmt.Sprintf("for attempt %d", task.Number)
		if task.Awaits != nil {
			detail += ", after a pause of " + text.Inline(task.Awaits.Name())
		}
	}
	fmt.Fprintln(p,
		strings.TrimSuffix(fmt.Sprintf("%s %s: %s", p.paint(bold, string(task.ID)), p.state(task), detail), ": "))
	for _, warning := range task.Warnings {
		p.Warn(warning)
	}
}

// Task prints all that is known of a task, but not its diff.
func (p Printer) Task(task *queue.Task) {
	fmt.Fprintf(p, "%s %s\n", p.paint(bold, string(task.ID)), p.state(task))
	p.facts(task)
	p.heading("Prompt")
	p.block(task.Prompt)
	if task.Answer != "" {
		p.heading("Answer")
		p.block(text.Plain(task.Answer))
	}
	if message := commitmsg.Preview(task); message != "" {
		p.heading("Commit message")
		p.block(message)
	}
	if task.Result != "" {
		p.scope(task)
	}
	p.evidence(task.Evidence, seen.IsUnproven(task))
	p.largeFiles(task.LargeFiles)
	p.secrets(task.Secrets)
	p.findings(task.WeakenedTests, holds.UnacceptedTests(task.Evidence, holds.GrantsOf(task)))
	p.oldTests(task.OldTests)
	for _, verdict := range task.Verdicts {
		p.heading("Verifier " + text.Inline(verdict.Agent))
		fmt.Fprintln(p, " ", p.verdict(verdict.Verdict == verify.Pass, "verdict: "+text.Inline(string(verdict.Verdict))))
		p.block(text.Plain(verdict.Answer))
	}
	p.environment(task.Environment, task.State == queue.Failed)
	if len(task.Events) > 0 {
		p.heading("Record")
	}
	for _, event := range task.Events {
		p.Linef("  %s  %s", event.At.Local().Format("2006-01-02 15:04"), text.Inline(event.Text))
	}
	if len(task.Warnings) > 0 {
		fmt.Fprintln(p)
	}
	for _, warning := range task.Warnings {
		p.Warn(warning)
	}
}

func (p Printer) facts(task *queue.Task) {
	var rows [][]string
	fact := func(name, value string) {
		if value != "" {
			rows = append(rows, []string{"  " + p.paint(faint, name), text.Inline(value)})
		}
	}
	fact("why", task.Detail)
	fact("title", task.Subject)
	if task.Issue != nil {
		fact("issue", fmt.Sprintf("#%d  %s", task.Issue.Number, task.Issue.URL))
	}
	if request := board.RequestOf(task); request != nil {
		fact("pull request", requestWords(request)+"  "+request.URL)
	}
	fact("batch", task.Batch)
	fact("name", task.Name)
	fact("agent", task.Agent)
	fact("adapter", strings.TrimSpace(task.Adapter+" "+task.Model))
	fact("machine", task.Machine)
	fact("labels", text.List(task.Labels))
	if task.ReadOnly {
		fact("scope", "read-only")
	} else {
		fact("allowed", text.List(task.AllowedPaths))
		fact("denied", text.List(task.DeniedPaths))
	}
	fact("must fail first", task.MustFailFirst)
	fact("target", string(task.Target))
	if task.Priority != queue.Normal {
		fact("priority", string(task.Priority))
	}
	fact("after", text.List(task.After))
	fact("fallback", text.List(task.Fallback))
	fact("granted", text.List(task.GrantedTools))
	fact("may connect to", text.List(task.GrantedHosts))
	fact("parent", string(task.Parent))
	fact("deadline", task.Deadline)
	fact("queued", fmt.Sprintf("%s ago, by %s", age(task.CreatedAt), task.Sender))
	if !task.FinishedAt.IsZero() && !task.StartedAt.IsZero() {
		fact("attempt",
			fmt.Sprintf("%d, took %s", task.Number, task.FinishedAt.Sub(task.StartedAt).Round(100*time.Millisecond)))
		fact("usage", Usage(task.Usage))
	}
	if task.State.HoldsPaths() {
		fact("worktree", task.Worktree)
	}
	fact("result", fmt.Sprintf("%.12s", task.Result))
	if task.Landing != nil && task.Landing.Commit != "" {
		fact("landed", fmt.Sprintf("%.12s on %s", task.Landing.Commit, task.Landing.Branch))
	}
	p.table(nil, rows)
}

// Usage puts tokens and cost into words.
func Usage(usage queue.Usage) string {
	if usage == (queue.Usage{}) {
		return "none reported"
	}
	cost := "cost unknown"
	if usage.CostUSD != nil {
		cost = fmt.Sprintf("$%.4f", *usage.CostUSD)
	}
	return fmt.Sprintf("%d tokens in, %d out, %s", usage.InputTokens, usage.OutputTokens, cost)
}

func (p Printer) verdict(passed bool, what string) string {
	if passed {
		return p.paint(green, "✓ ") + what
	}
	return p.paint(red, "✗ ") + what
}

func (p Printer) scope(task *queue.Task) {
	p.heading("Scope")
	if len(task.Violations) == 0 {
		fmt.Fprintln(p, " ", p.inScope(task.Evidence))
	}
	for _, path := range task.Violations {
		p.Violation(path, task.ViolationCauses[path])
	}
}

func (p Printer) largeFiles(found []queue.LargeFile) {
	if len(found) > 0 {
		p.heading("Large files")
	}
	for _, file := range found {
		fmt.Fprintln(p, " ", p.paint(yellow, "! ")+file.String()+map[bool]string{true: ", accepted"}[file.Accepted])
	}
}

// Violation prints a path that changed and may not.
func (p Printer) Violation(path verify.Path, cause verify.Cause) {
	fmt.Fprintln(p, " ", p.verdict(false, text.Inline(string(path))+": "+gate.Explain(cause)))
}

// Why prints what holds a task up, and the commands that free it.
func (p Printer) Why(task *queue.Task, why tasks.Explanation) {
	explained := *task
	explained.Detail = why.Detail
	p.Outcome(&explained)
	for _, hold := range why.Holds {
		p.Linef("  %s; to free it: %s", hold.Text, hold.Next.In(advice.Typed))
	}
}

// Landed prints where a task went.
func (p Printer) Landed(result merge.Result) {
	task := result.Task
	where := fmt.Sprintf("%.12s on %s", task.Landing.Commit, task.Landing.Branch)
	if task.State == queue.Staged {
		where = "in " + task.Landing.Checkout
	} else if result.AlreadyThere {
		where = fmt.Sprintf("its change was already on %s, so no commit was needed", task.Landing.Branch)
	}
	if result.Rechecked {
		where += seen.WithGaps("; the checks passed again on the merged files", task.Evidence)
	} else if seen.IsUnproven(task) && !result.AlreadyThere {
		where += "; " + seen.WhyUnproven(task)
	}
	if len(result.Rejected) > 0 {
		where += "; rejected its rivals: " + text.List(result.Rejected)
	}
	if len(result.Dropped) > 0 {
		where += "; left out: " + text.List(result.Dropped)
	}
	fmt.Fprintf(p, "%s %s: %s\n", p.paint(bold, string(task.ID)), p.state(task), text.Inline(where))
}
