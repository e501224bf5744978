package main

import (
	"github.com/urfave/cli/v2"

	"glider/internal/front/report"
	"glider/internal/lib/advice"
	"glider/internal/ops"
	"glider/queue"
)

func (a *app) addCommand() *cli.Command {
	return &cli.Command{
		Name: "add", Usage: "queue a task and print its id", ArgsUsage: "[AGENT] PROMPT", Flags: taskFlags(),
		Description: `PROMPT may be - to read it from stdin, and may start with /AGENT. An issue needs none.

Examples:
   glider queue add test-writer "Cover the retry path" --allow internal/retry --check "go test ./internal/retry"
   glider queue add "/verifier check the cache"
   glider queue add --adapter shell --allow . "gofmt -w ."
   glider queue add --file task.md
   glider queue add test-writer "Cover {}" --each 'pkg/*' --allow {} --check 'go test ./{}' --batch tests
   glider queue add --issue 12 --allow internal/retry
   glider queue add --issues-labelled flaky test-writer

With --each or --each-line, {} stands for the item in the prompt, the title, paths and checks.
Glider quotes it in a check or a shell prompt. Write {{}} for the braces themselves.

A task file is the prompt under a header of task fields:
   ---
   agent: test-writer
   allowed_paths: [internal/retry]
   ---
   Cover the retry path.`,
		Action: func(c *cli.Context) error {
			if isBatchOrDryRun(c) {
				return a.addEach(c)
			}
			client, task, err := a.add(c)
			if err != nil {
				return err
			}
			defer a.hints.Steps(client.NextSteps(task)...)
			return a.printID(c, task)
		},
	}
}

func (a *app) add(c *cli.Context) (*ops.Client, *queue.Task, error) {
	client, err := a.openAsIs(c)
	if err != nil {
		return nil, nil, err
	}
	draft, err := a.draft(c, client)
	if err != nil {
		return nil, nil, err
	}
	added, err := client.Add(c.Context, draft)
	a.tell(added.Warnings, added.Choices)
	if err == nil && added.Task.Interactive {
		a.hints.Linef("the task is interactive: it opens in a terminal, and no answer comes back, " +
			"but its diff goes through the gate")
	}
	return client, added.Task, err
}

func (a *app) tell(warnings []advice.Phrase, choices []string) {
	for _, warning := range warnings {
		a.hints.Warn(warning.String())
	}
	for _, choice := range choices {
		a.hints.Linef("%s", choice)
	}
}

func (a *app) printID(c *cli.Context, task *queue.Task) error {
	if c.Bool("json") {
		return report.JSON(a.out, task, true)
	}
	a.out.Linef("%s", task.ID)
	return nil
}
