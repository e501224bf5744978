package publish

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"glider/internal/engine/checks"
	"glider/internal/lib/text"
	"glider/internal/proc/adapter"
	"glider/internal/proc/forge"
	"glider/internal/rules/inert"
	"glider/internal/rules/prtext"
	"glider/queue"
	"glider/verify"
)

// describe words a new request.
func (q *request) describe(ctx context.Context, d *draft) {
	q.Title = q.message(d.passed[0]).Title
	if len(d.passed) > 1 {
		q.Title = inert.Plain(fmt.Sprintf("%s: %s", q.Batch, text.Count(len(d.passed), "task")))
	}
	request := prtext.Request{Limit: forge.MaxBody}
	for _, task := range d.passed {
		request.Tasks = append(request.Tasks, q.described(task))
	}
	if parent := q.s.named(d.Parent); parent != nil {
		request.StackedOn = parent.URL
	}
	// A repository whose template cannot be read still gets its request.
	template, err := q.template(ctx, d.Floor)
	if err != nil {
		q.warn("the repository's template was not used: %v", err)
	}
	request.Template = template
	q.Body = prtext.Body(request)
}

func (q *request) described(task *queue.Task) prtext.Task {
	private := q.screens[task.ID]
	described := prtext.Task{Task: task, Mask: private.Mask, ReportedBy: checks.ReportedBy(task)}
	// A script's answer is whatever its commands printed.
	if !private.ChangesEncrypted && !adapter.IsShell(task.Adapter) {
		described.Summary = private.Retell(task.Answer)
	}
	if issue := task.Issue; issue != nil {
		described.Closes = issue.URL
		if strings.HasPrefix(strings.ToLower(issue.URL), strings.ToLower(q.forge.URL)+"/") {
			described.Closes = fmt.Sprintf("#%d", issue.Number)
		}
	}
	return described
}

// template reads the base's, which no task has written.
func (q *request) template(ctx context.Context, commit queue.Commit) (string, error) {
	files, err := q.p.Repo.Files(ctx, commit)
	if err != nil {
		return "", err
	}
	paths := slices.Sorted(maps.Keys(files))
	for _, place := range prtext.TemplateFiles {
		i := slices.IndexFunc(paths, func(path verify.Path) bool { return strings.EqualFold(string(path), place) })
		if i < 0 {
			continue
		}
		content, _, err := q.p.Repo.ReadFile(ctx, commit, paths[i], forge.MaxBody/2)
		if err == nil {
			content, err = text.Decode([]byte(content))
		}
		if err != nil {
			return "", fmt.Errorf("%s: %w", paths[i], err)
		}
		return content, nil
	}
	return "", nil
}
