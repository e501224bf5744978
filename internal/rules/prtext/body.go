// Package prtext words a pull request, Glider's remarks on it, and what its reviewers tell a delegate.
package prtext

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/internal/rules/commitmsg"
	"glider/internal/rules/holds"
	"glider/internal/rules/inert"
	"glider/internal/rules/seen"
	"glider/queue"
	"glider/verify"
)

// Task is a task with what its request says of it besides.
type Task struct {
	*queue.Task

	// Closes refers to its issue, and ReportedBy names the machine on whose word its checks rest.
	Closes, ReportedBy string
	// Summary is what may be published of the delegate's answer.
	Summary string
	// Mask hides secrets.
	Mask func(string) string
}

// Request is what a request's body is made of.
type Request struct {
	Tasks []Task
	// Template is the repository's, and StackedOn the address of the request that has to be merged first.
	Template, StackedOn string
	// Limit is the most bytes that the body may have.
	Limit int
}

// TemplateFiles are the places where the forges look for a template, in any letter case.
var TemplateFiles = []string{
	".github/pull_request_template.md", ".gitea/pull_request_template.md", ".forgejo/pull_request_template.md",
	".gitlab/merge_request_templates/default.md", "pull_request_template.md", "docs/pull_request_template.md",
}

const longestAnswer = 8000

// Body returns the text of a request.
func Body(r Request) string {
	var links []string
	if r.StackedOn != "" {
		links = append(links, fmt.Sprintf("Stacked on %s, which has to be merged first.", r.StackedOn))
	}
	for _, task := range r.Tasks {
		if line := "Closes " + task.Closes; task.Closes != "" && !slices.Contains(links, line) {
			links = append(links, line)
		}
	}
	end := text.Clip(strings.Join(links, "\n"), r.Limit/4)
	if len(r.Tasks) == 1 {
		return fill(r.Template, r.Tasks[0].summary(longestAnswer), join(r.Tasks[0].evidence(), end))
	}
	room := r.Limit - len(r.Template) - len(end) - 1000
	var total queue.Usage
	var parts []string
	for _, task := range r.Tasks {
		total = total.Plus(task.spent())
		part := join("#### "+task.code(commitmsg.Of(task.Task).Title),
			task.summary(max(200, min(longestAnswer, room/len(r.Tasks)/2))), task.evidence())
		room -= len(part) + 2
		if room >= 0 {
			parts = append(parts, part)
		}
	}
	if left := len(r.Tasks) - len(parts); left > 0 {
		parts = append(parts, fmt.Sprintf("There is no room here for %s. Each commit has its scope in its trailers.",
			text.Count(left, "more task")))
	}
	opening := fmt.Sprintf("%s, with a commit for each.", text.Count(len(r.Tasks), "task"))
	if total != (queue.Usage{}) {
		opening += " Usage in all: " + usage(total) + "."
	}
	return fill(r.Template, opening, join(join(parts...), end))
}

const mark = "<!-- glider:"

// IsOwn reports whether Glider has posted a comment.
func IsOwn(comment string) bool { return strings.HasPrefix(strings.TrimSpace(comment), mark) }

// Remark tells the reviewers of a task's new result. Its first line is that of no other.
func Remark(task Task, result, head queue.Commit, isPushed bool) string {
	what := fmt.Sprintf("Pushed %s.", head)
	if !isPushed {
		what = "The delegate changed nothing."
	}
	if task.Closes != "" && task.PullRequest == nil {
		what += " It is for " + task.Closes + "."
	}
	return join(fmt.Sprintf("%sresult %s -->\n%s", mark, result, what), task.summary(longestAnswer), task.evidence())
}

func join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

func (t Task) code(s string) string { return inert.Code(text.Clip(t.Mask(s), 300)) }

func (t Task) summary(limit int) string {
	if strings.TrimSpace(t.Summary) == "" {
		return ""
	}
	return "The delegate's summary, which nothing has checked:\n\n" + inert.Block(t.Mask(t.Summary), limit)
}

func (t Task) list(items []string) string {
	shown := slices.Clone(items)
	for i, item := range shown[:min(mostListed, len(shown))] {
		shown[i] = t.code(item)
	}
	return first(shown)
}

const mostListed = 10

// first joins the first few items, which are safe to show, and counts the rest.
func first(items []string) string {
	if len(items) <= mostListed {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s, and %d more", strings.Join(items[:mostListed], ", "), len(items)-mostListed)
}

func (t Task) note(note seen.Note) string {
	line := "- " + strings.ToUpper(note.Text[:1]) + note.Text[1:]
	if len(note.Items) > 0 {
		line += ": " + t.list(note.Items)
	}
	if note.More > 0 {
		line += fmt.Sprintf(", and %d more", note.More)
	}
	return line
}

func (t Task) paths(paths []verify.Pattern) string {
	var names []string
	for _, path := range paths {
		names = append(names, string(path))
	}
	return t.list(names)
}

// evidence is what Glider itself knows of the task.
func (t Task) evidence() string {
	lines := []string{fmt.Sprintf("**Glider task** %s, by %s", t.code(string(t.ID)), t.code(cmp.Or(t.Agent, t.Adapter)))}
	add := func(name, value string) {
		if value != "" {
			lines = append(lines, fmt.Sprintf("- %s: %s", name, value))
		}
	}
	add("Scope", t.paths(t.AllowedPaths))
	add("Denied", t.paths(t.DeniedPaths))
	var passed, flaky, verdicts []string
	for _, result := range t.CheckResults {
		check := t.code(result.Command)
		if tests := seen.Tests(result); tests != "" {
			check += " (" + tests + ")"
		}
		if result.Passed() && result.Flaky {
			flaky = append(flaky, check)
		} else if result.Passed() {
			passed = append(passed, check)
		}
	}
	switch {
	case len(passed)+len(flaky) == 0:
		add("Checks", "none ran")
	case t.ReportedBy != "":
		add("Checks that "+t.code(t.ReportedBy)+" says passed", first(passed))
	default:
		add("Checks that Glider ran, and that passed", first(passed))
	}
	add("Passed only on a second run", first(flaky))
	for _, note := range seen.Notes(t.Evidence) {
		lines = append(lines, t.note(note))
	}
	for _, verdict := range t.Verdicts {
		verdicts = append(verdicts, fmt.Sprintf("%s: %s", verdict.Agent, verdict.Verdict))
	}
	add("Verifiers", t.list(verdicts))
	add("Weakened tests, accepted", t.list(t.WeakenedTests))
	for _, old := range t.OldTests {
		add("The start's tests that fail in "+t.code(old.Command), t.list(old.Tests))
	}
	add("Large files, accepted", t.list(holds.Names(t.LargeFiles)))
	if spent := t.spent(); spent != (queue.Usage{}) {
		add("Usage", usage(spent))
	}
	return strings.Join(lines, "\n")
}

func (t Task) spent() (total queue.Usage) {
	for _, spend := range t.Spending {
		total = total.Plus(spend.Usage)
	}
	return total
}

func usage(u queue.Usage) string {
	words := fmt.Sprintf("%d tokens in, %d out", u.InputTokens, u.OutputTokens)
	if u.CostUSD != nil {
		words += fmt.Sprintf(", $%.2f", *u.CostUSD)
	}
	return words
}
