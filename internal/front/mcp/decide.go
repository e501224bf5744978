package mcp

import (
	"cmp"
	"context"
	"fmt"

	"glider/internal/engine/tasks"
	"glider/internal/lib/fault"
	"glider/internal/ops"
	"glider/queue"
	"glider/verify"
)

type taskInput struct {
	ID string `json:"id"`
}

type replyInput struct {
	taskInput
	Text string `json:"text" jsonschema:"What to tell the delegate"`
	waitChoice
}

func (c *call) reply(ctx context.Context, in replyInput) (report, error) {
	task, err := c.Find(in.ID)
	if err != nil {
		return report{}, err
	}
	if err := cmp.Or(c.vetShell(task), c.shortenWait(in.MaxWait)); err != nil {
		return report{}, err
	}
	changed, err := c.Reply(task.ID, in.Text)
	if err != nil {
		return report{}, err
	}
	return c.resume(ctx, changed, in.waitChoice)
}

// resume runs and waits for a task that a decision has queued again.
func (c *call) resume(ctx context.Context, changed tasks.Changed, choice waitChoice) (report, error) {
	if !changed.Task.State.InProgress() {
		return c.changed(ctx, changed, nil)
	}
	c.noteParked(changed)
	agent, err := c.Agents().Find(changed.Task.Agent)
	return c.start(ctx, []queue.ID{changed.Task.ID}, choice.inBackground(err == nil && agent.IsBackground))
}

func (c *call) noteParked(changed tasks.Changed) {
	for _, parked := range changed.Parked {
		c.Notices = append(c.Notices, fmt.Sprintf("task %s builds on this one, and now needs attention", parked.ID))
	}
}

func (c *call) changed(ctx context.Context, changed tasks.Changed, err error) (report, error) {
	if err != nil {
		return report{}, err
	}
	c.Notices = append(c.Notices, changed.Notices...)
	c.noteParked(changed)
	space := compact()
	if changed.Task.State.Closed() {
		space = glance()
	}
	return c.report(ctx, space, changed.Task)
}

type allowInput struct {
	taskInput
	Paths       []verify.Pattern `json:"paths,omitempty" jsonschema:"Paths or globs to add to allowed_paths, from the repository's root"`
	Tools       []string         `json:"tools,omitempty" jsonschema:"Tools to grant, as the task's detail names them"`
	Connect     []string         `json:"connect,omitempty" jsonschema:"Hosts to grant, likewise"`
	ChangeTests bool             `json:"change_tests,omitempty" jsonschema:"Accept its unaccepted_tests, and no later ones"`
	Secret      bool             `json:"secret,omitempty" jsonschema:"Accept the secrets that it is held for"`
	LargeFile   bool             `json:"large_file,omitempty" jsonschema:"Likewise its large files"`
	waitChoice
}

func (c *call) allow(ctx context.Context, in allowInput) (report, error) {
	task, err := c.Find(in.ID)
	if err != nil {
		return report{}, err
	}
	grant := tasks.Grant{
		Paths: in.Paths, Tools: in.Tools, Connect: in.Connect, ChangeTests: in.ChangeTests, Secret: in.Secret,
		LargeFile: in.LargeFile,
	}
	if grant.IsEmpty() {
		return report{}, fault.New(fault.Usage, "there is nothing to allow").
			Next("give paths, tools or connect, or change_tests, secret or large_file")
	}
	err = cmp.Or(c.vetGrant(grant), c.shortenWait(in.MaxWait))
	if err == nil && len(in.Tools)+len(in.Connect) > 0 {
		err = c.vetShell(task)
	}
	if err != nil {
		return report{}, err
	}
	stop := c.showProgress(ctx, task.ID)
	changed, err := c.Allow(ctx, task.ID, grant)
	stop()
	if err != nil {
		return report{}, err
	}
	return c.resume(ctx, changed, in.waitChoice)
}

type rejectInput struct {
	closeInput
	Reason string `json:"reason,omitempty" jsonschema:"Why, for the record"`
}

func (c *call) reject(ctx context.Context, in rejectInput) (report, error) {
	results, err := c.Reject(in.selection(), in.Reason, ops.Listener{})
	return c.reportClosed(ctx, in.closeInput, results, err)
}

func (c *call) cancel(ctx context.Context, in closeInput) (report, error) {
	results, err := c.Cancel(ctx, in.selection(), ops.Listener{})
	return c.reportClosed(ctx, in, results, err)
}
