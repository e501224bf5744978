package ops

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"glider/internal/engine/tasks"
	"glider/internal/engine/worker"
	"glider/internal/lib/advice"
	"glider/internal/lib/durable"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/adapter"
	"glider/internal/rules/planfile"
	"glider/queue"
	"glider/templates"
)

// Drafted is a plan that an agent wrote.
type Drafted struct {
	Task    queue.ID
	Content string
	// Flaw is why it cannot be applied as it is, or nil.
	Flaw error
}

// DraftPlan has a read-only task write a plan for the goal in the request's prompt. A flawed one is sent back once.
func (c *Client) DraftPlan(ctx context.Context, request queue.Request, observer worker.Observer) (Drafted, error) {
	goal := strings.TrimSpace(request.Prompt)
	if goal == "" {
		return Drafted{}, fault.New(fault.Usage, "the goal is empty").Next("say what the plan is to achieve")
	}
	instructions, err := fs.ReadFile(templates.FS(), "plan.md")
	if err != nil {
		return Drafted{}, err
	}
	request.Prompt, request.ReadOnly = "Goal: "+goal+"\n\n"+string(instructions), true
	request.Subject = "tasks.Draft a plan: " + text.Clip(text.Headline(goal, 100), 150)
	added, err := c.Add(ctx, tasks.Draft{Request: request, Veto: mustAnswer})
	if err != nil {
		return Drafted{}, err
	}
	for _, warning := range added.Warnings {
		observer.Notice(warning.String())
	}
	first, err := c.runDraft(ctx, added.Task, observer)
	if err != nil || first.Flaw == nil {
		return first, err
	}
	observer.Notice(fmt.Sprintf("sending the draft back: %v", first.Flaw))
	again, err := c.Reply(first.Task, fmt.Sprintf("Glider cannot use that: %v\n\nGive the whole plan again.", first.Flaw))
	second := first
	if err == nil {
		second, err = c.runDraft(ctx, again.Task, observer)
	}
	// A flawed draft is worth more than none.
	if err != nil && ctx.Err() == nil {
		observer.Notice(err.Error())
		return first, nil
	}
	return second, err
}

func mustAnswer(task *queue.Task) error {
	if adapter.IsShell(task.Adapter) || task.Interactive {
		return fault.New(fault.Usage, "the adapter %s gives no answer that could be a plan", task.Adapter).
			Next("name a headless agent CLI with %s", advice.Adapter)
	}
	return nil
}

func (c *Client) runDraft(ctx context.Context, task *queue.Task, observer worker.Observer) (Drafted, error) {
	ended, err := c.RunOne(ctx, task, observer)
	if err != nil {
		return Drafted{}, err
	}
	if ended.State != queue.Done {
		return Drafted{}, fault.New(max(tasks.ExitCode(ended), fault.Refused), "no plan was written: task %s is %s: %s",
			ended.ID, ended.State, text.Headline(ended.Detail, 300)).
			Next("see %s", advice.On(advice.Show, ended.ID))
	}
	c.MarkRead(ended)
	drafted := Drafted{Task: ended.ID, Content: planfile.FromAnswer(ended.Answer)}
	plan, err := tasks.ParsePlan(drafted.Content, "draft")
	if err == nil {
		// Under a name of its own, every task is new and so is checked.
		plan.Name = "draft-" + string(ended.ID)
		_, err = c.ApplyPlan(ctx, plan, tasks.Draft{}, true)
	}
	drafted.Flaw = err
	return drafted, ctx.Err()
}

// PlanFile returns a free place under .glider for a goal's plan, whose name no applied plan has.
func (c *Client) PlanFile(goal string) string {
	const mostWords, longest = 5, 50
	words := strings.FieldsFunc(strings.ToLower(goal), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	stem := strings.Join(words[:min(len(words), mostWords)], "-")
	if stem == "" || len(stem) > longest {
		stem = "plan"
	}
	taken, _ := c.Batches()
	for n, name := 2, stem; ; n, name = n+1, fmt.Sprint(stem, "-", n) {
		file := filepath.Join(c.Root, ".glider", "plans", name+".yaml")
		if !durable.Exists(file) && !slices.Contains(taken, name) {
			return file
		}
	}
}

// MustBeFree refuses a file that a draft would replace.
func MustBeFree(file string) error {
	if durable.Exists(file) {
		return fault.New(fault.Usage, "%s already exists", file).Next("name another file, or remove that one")
	}
	return nil
}

// Save writes the plan to a new file.
func (d Drafted) Save(file string) error {
	if err := MustBeFree(file); err != nil {
		return d.unsaved(err)
	}
	return d.unsaved(durable.Create(file, []byte(d.Content)))
}

func (d Drafted) unsaved(err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.Other, "the plan was not saved: %w", err).
		Next("copy it from %s", advice.On(advice.Show, d.Task))
}
