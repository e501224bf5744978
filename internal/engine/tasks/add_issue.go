package tasks

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"glider/internal/engine/project"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/adapter"
	"glider/internal/proc/forge"
	"glider/internal/rules/visible"
	"glider/queue"
)

// issue is what a task is queued from.
type issue struct {
	queue.Issue

	words    visible.Issue
	warnings []advice.Phrase
}

func newIssue(found forge.Issue) *issue {
	i := &issue{
		Issue: queue.Issue{Number: int(found.Number), URL: found.URL}, words: visible.Of(found.Title, found.Body),
	}
	if len(i.words.LeftOut) > 0 {
		i.warn("has %s, which its page does not show and the task leaves out", strings.Join(i.words.LeftOut, " and "))
	}
	if i.words.HasAsides {
		i.warn("has words in a picture's description, a link's title or an HTML tag, which its page may not show; " +
			"read them in the task's prompt")
	}
	return i
}

func (i *issue) warn(format string, args ...any) {
	i.warnings = append(i.warnings, advice.Sayf("issue #%d %s", i.Number, fmt.Sprintf(format, args...)))
}

// connectFor first tries the draft on a blank issue, so that a mistake in it is found whatever the forge has.
func connectFor(ctx context.Context, p *project.Project, draft Draft) (*forge.Connection, error) {
	a := newCommon(ctx, p).adder(draft)
	a.issue = &issue{}
	if err := a.check(ctx); err != nil {
		return nil, err
	}
	return forge.Connect(ctx, p.Repo, forge.Choice{})
}

// namedIssue returns the issue that the draft names, or nil.
func namedIssue(ctx context.Context, p *project.Project, draft Draft) (*issue, error) {
	if draft.Issue == "" {
		return nil, nil //nolint:nilnil // most tasks have none
	}
	repository, number, err := parseIssue(draft.Issue)
	if err != nil {
		return nil, err
	}
	site, err := connectFor(ctx, p, draft)
	if err != nil {
		return nil, err
	}
	if repository != "" && repository != placeOf(site.URL) {
		return nil, fault.New(fault.Usage, "that issue is in %s, and this repository is %s",
			text.Inline(repository), site.URL).
			Next("queue it from a clone of that repository, or give the number of an issue of this one")
	}
	found, err := site.Issue(ctx, number)
	if err != nil {
		return nil, err
	}
	named := newIssue(found)
	mayWrite := func(user forge.User) (bool, error) { return site.MayWrite(ctx, user) }
	if doubt := doubtOf(mayWrite, found.Author); doubt != "" {
		named.warn("is by %s; read the task's prompt before you trust its result", doubt)
	}
	if !found.IsOpen {
		named.warn("is closed")
	}
	listing, err := p.Store.AllShared()
	if earlier := latestFor(listing.Tasks, found); earlier != nil && !earlier.State.Closed() {
		named.warn("also has the task %s, which is %s", earlier.ID, earlier.State)
	}
	return named, err
}

var issuePath = text.Pattern(`^(.+?)(?:/-)?/(?:issues|work_items)/(\d+)$`)

// parseIssue reads N, #N or an address. Nothing is ever sent to that address: it is only compared with the remote's.
func parseIssue(written string) (repository string, _ forge.Number, _ error) {
	digits := strings.TrimPrefix(strings.TrimSpace(written), "#")
	if parts := issuePath().FindStringSubmatch(placeOf(digits)); parts != nil {
		repository, digits = parts[1], parts[2]
	}
	number, err := strconv.ParseUint(digits, 10, 31)
	if err != nil || number == 0 {
		return "", 0, fault.New(fault.Usage, "%s is neither the number nor the address of an issue", advice.Issue).
			Next("write it as 12, or as https://HOST/OWNER/NAME/issues/12")
	}
	return repository, forge.Number(number), nil
}

// placeOf returns the host and the path of a web address, in lower case, or "".
func placeOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return ""
	}
	return strings.ToLower(parsed.Host + strings.TrimRight(parsed.Path, "/"))
}

// latestFor returns the issue's latest task, or nil. It leaves the repository's name out, as that may have changed.
func latestFor(all []*queue.Task, found forge.Issue) *queue.Task {
	host := func(address string) string { return strings.Split(placeOf(address), "/")[0] }
	for _, task := range slices.Backward(all) {
		if task.Issue != nil && task.Issue.Number == int(found.Number) && host(task.Issue.URL) == host(found.URL) {
			return task
		}
	}
	return nil
}

// doubtOf names a user whose word is no order, and says why. It returns "" for one who may write.
func doubtOf(mayWrite func(forge.User) (bool, error), user forge.User) string {
	name := cmp.Or(text.Inline(user.Login), "an unknown user")
	switch may, err := mayWrite(user); {
	case err != nil:
		return fmt.Sprintf("%s, whose rights the forge does not tell (%s)", name, text.Headline(err.Error(), 200))
	case !may:
		return name + ", who may not write to the repository"
	}
	return ""
}

var bareWord = text.Pattern(`^[\w.:#-]+$`)

// takeIssue comes once the agent and the adapters are settled, so that nothing in an issue can choose one.
func (a *adder) takeIssue() error {
	if a.issue == nil {
		return nil
	}
	if slices.ContainsFunc(slices.Concat([]string{a.Adapter}, a.Fallback, a.BestOf), adapter.IsShell) {
		return fault.New(fault.Usage, "the shell adapter would run the issue's text as a script").
			Next("name an agent CLI with %s, and keep shell out of %s and %s", advice.Adapter, advice.Fallback, advice.BestOf)
	}
	goal := a.issue.words.Goal(a.issue.Number)
	if a.Prompt != "" {
		goal += "\n\nYour sender adds:\n\n" + a.Prompt
	}
	a.Prompt, a.Issue, a.warnings = goal, &a.issue.Issue, append(a.warnings, a.issue.warnings...)
	if a.Subject == "" {
		title := cmp.Or(a.issue.words.Title, fmt.Sprint("Issue ", a.issue.Number))
		a.Subject = fmt.Sprintf("%.*s", longestTitle, title)
		a.Issue.GaveTitle = true
	}
	return checkPrompt(a.Prompt, a.Agent)
}

// allWords adds the issue's to the sender's. Only a private route may go by them, as it can only keep work at home.
func (a *adder) allWords() string {
	if a.issue == nil {
		return a.Prompt
	}
	return strings.Join([]string{a.Prompt, a.issue.words.Title, a.issue.words.Body}, "\n")
}
