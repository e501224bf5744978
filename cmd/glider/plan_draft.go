package main

import (
	"fmt"

	"github.com/kballard/go-shellquote"
	"github.com/urfave/cli/v2"

	"glider/internal/front/report"
	"glider/internal/lib/fault"
	"glider/internal/ops"
)

func (a *app) planDraftCommand() *cli.Command {
	return &cli.Command{
		Name: "draft", Usage: "have a read-only agent write a plan, for you to edit and apply", ArgsUsage: "[AGENT] GOAL",
		Flags: []cli.Flag{
			listFlag("context", "a `FILE` to work from, such as a task list of spec-kit, Kiro or Task Master"),
			textFlag("output", "write the plan to the new `FILE`, or to stdout for - (default: under .glider/plans)", "o"),
			textFlag("adapter", "the `NAME` of the agent CLI that writes it"),
			textFlag("model", "the `MODEL` that the CLI should use"),
			switchFlag("private", "never give the goal to a hosted model"),
			textFlag("timeout", "stop the agent after `DURATION`, such as 10m"),
		},
		Description: `It prints the file's path, and queues none of the plan's tasks.

Examples:
   glider plan draft "Add login with sessions"
   glider plan draft "Build the album feature" --context specs/001-albums/tasks.md`,
		Action: a.draftPlan,
	}
}

func (a *app) draftPlan(c *cli.Context) error {
	client, err := a.open(c)
	if err != nil {
		return err
	}
	draft, err := a.draft(c, client)
	if err != nil {
		return err
	}
	output := c.String("output")
	if output != "" && output != "-" {
		if err := ops.MustBeFree(a.file(output)); err != nil {
			return err
		}
	}
	progress := report.NewProgress(a.hints)
	progress.OnFinished = a.hints.Outcome
	drafted, err := client.DraftPlan(interruptible(c), draft.Request, progress)
	progress.Close()
	if err != nil {
		return err
	}
	file, err := a.saveDraft(client, drafted, output, draft.Prompt)
	if err != nil {
		return err
	}
	apply := "glider plan apply " + shellquote.Join(file)
	if drafted.Flaw != nil {
		return fault.New(fault.NoResult, "the draft cannot be applied as it is: %v", drafted.Flaw).
			Next("fix it, then run `%s`", apply)
	}
	a.hints.Next("read it, above all its paths and the commands in its checks; then: " + apply)
	return nil
}

// saveDraft returns what to call the file in a command.
func (a *app) saveDraft(client *ops.Client, drafted ops.Drafted, output, goal string) (string, error) {
	if output == "-" {
		_, err := fmt.Fprint(a.out, drafted.Content)
		return "FILE", err
	}
	file := a.file(output)
	if output == "" {
		file = client.PlanFile(goal)
	}
	if err := drafted.Save(file); err != nil {
		return "", err
	}
	a.out.Linef("%s", file)
	return file, nil
}
