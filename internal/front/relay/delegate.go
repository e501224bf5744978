package relay

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"glider/internal/engine/runner"
	"glider/internal/engine/tasks"
	"glider/internal/engine/worker"
	"glider/internal/front/trailing"
	"glider/internal/lib/advice"
	"glider/internal/lib/durable"
	"glider/internal/lib/fault"
	"glider/internal/ops"
	"glider/queue"
)

// HookTimeout is how long a CLI is told to let a hook run.
const HookTimeout = 10 * time.Minute

// longestWait leaves time to reply before the CLI gives the hook up.
func longestWait() time.Duration {
	const most = HookTimeout - time.Minute
	if chosen, err := time.ParseDuration(os.Getenv("GLIDER_HOOK_WAIT")); err == nil {
		return min(chosen, most)
	}
	return most
}

// obey returns the reply, and the task if one was queued. The person's words go on record.
func (c *conversation) obey(ctx context.Context, d trailing.Directive, isPersons bool) (string, *queue.Task) {
	waiting, cancel := context.WithTimeout(ctx, longestWait())
	defer cancel()
	client, err := c.enter(ctx, d.Workspace)
	if err != nil {
		return refusal(d, err), nil
	}
	if d.Adapter == "" {
		return workspaceReply(client), nil
	}
	added, err := c.queueTask(ctx, client, d)
	if err != nil {
		return refusal(d, err), nil
	}
	r := reply{client: client, task: added.Task, notes: client.Notices, elsewhere: c.Workspace != "", scoped: d.Scoped}
	for _, warning := range added.Warnings {
		r.notes = append(r.notes, warning.String())
	}
	if isPersons {
		r.note(client.RecordRequest(added.Task, c.Text))
	}
	r.follow(waiting, added.Background)
	return r.String(), added.Task
}

// enter opens the workspace. If the message names one, it becomes the conversation's.
func (c *conversation) enter(ctx context.Context, typed string) (*ops.Client, error) {
	dir := c.folder(typed)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fault.New(fault.Usage, "there is no folder %s", dir).
			Next("name a folder in a git repository with `PATH /workspace`")
	}
	client, err := ops.Open(ctx, dir, ops.Options{NoRecovery: true})
	if err != nil || typed == "" {
		return client, err
	}
	c.Workspace = dir
	if dir == c.Dir {
		c.Workspace = ""
	}
	return client, c.save()
}

func (c *conversation) queueTask(ctx context.Context, client *ops.Client, d trailing.Directive) (tasks.Added, error) {
	const howToScope = "list paths on one line, with commas between them and a full stop after them: `Scope: " +
		"src/a.go, docs.`"
	request := queue.Request{Prompt: d.Prompt, Adapter: d.Adapter, ReadOnly: !d.Scoped, ChangeOptional: d.Scoped}
	if d.Scoped && len(d.Scope) == 0 {
		return tasks.Added{}, fault.New(fault.Usage, "`Scope:` names no path").Next(howToScope)
	}
	for _, listed := range d.Scope {
		path := client.RepoPatterns(listed.Typed)[0]
		if listed.MayBeProse && !durable.Exists(filepath.Join(client.Root, string(path))) {
			return tasks.Added{}, fault.New(fault.Usage, "%q after `Scope:` has a space and does not exist", listed.Typed).
				Next("%s Put a new path that has a space in quotes", howToScope)
		}
		request.AllowedPaths = append(request.AllowedPaths, path)
	}
	if d.Prompt == "" {
		return tasks.Added{}, fault.New(fault.Usage, "the message does not say what to do").
			Next("put the task before the flag")
	}
	client.Recover(ctx)
	return client.Add(ctx, tasks.Draft{Request: request, Delegated: true, Sender: c.Front, Conversation: c.Conversation})
}

// follow has a worker take the task, and waits for its end unless there is no answer to wait for.
func (r *reply) follow(ctx context.Context, background bool) {
	wait := "glider queue wait " + string(r.task.ID)
	if err := cmp.Or(r.client.EnsureWorker(), r.client.CheckInstalled(r.task.Adapter)); err != nil {
		r.pending, r.next = "is queued, but "+err.Error(), []string{cmp.Or(fault.NextStep(err), "glider work --drain"), wait}
		return
	}
	r.next = []string{wait}
	if r.task.Interactive {
		r.pending = "is interactive, so no answer will come back here; its change goes through the same gate"
		if !runner.HasTerminal() || worker.NeedsThisTerminal() {
			r.notes, r.next = append(r.notes, "outside tmux it opens only when you run the next command in a terminal"),
				[]string{"glider work --drain"}
		}
		return
	}
	if background {
		r.pending = "runs in the background"
		return
	}
	options := ops.WaitOptions{NoWorker: func([]queue.ID) { r.note(r.client.EnsureWorker()) }}
	waited, err := r.client.Wait(ctx, ops.These(r.task.ID), options, ops.Listener{})
	r.note(err)
	if err != nil || waited.Code == fault.Pending {
		r.pending = "is still going, and carries on in the background"
		return
	}
	r.task = waited.Outcomes[0].Task
	if len(quotedAnswer(r.task)) <= longestAnswer {
		r.client.MarkRead(r.task)
	}
	why, err := r.client.Why(context.WithoutCancel(ctx), r.task)
	r.note(err)
	if r.task.State == queue.Queued {
		r.pending = "cannot start yet"
	}
	for _, hold := range why.Holds {
		r.notes = append(r.notes, hold.Text)
	}
	r.next = advice.Commands(why.Next)
}
