package main

import (
	"github.com/urfave/cli/v2"

	"glider/internal/fault"
	"glider/internal/project"
	"glider/internal/report"
	"glider/internal/tasks"
	"glider/internal/text"
	"glider/internal/worker"
	"glider/queue"
)

func (a *app) delegateCommand() *cli.Command {
	return &cli.Command{
		Name: "delegate", Usage: "queue a task and make sure that a worker runs it", ArgsUsage: "[AGENT] PROMPT",
		Flags: append(taskFlags(), switchFlag("sync", "run it here, wait, and exit with the task's code")),
		Description: `Examples:
   id=$(glider delegate test-writer "Cover the retry path" --allow internal/retry)
   glider delegate --sync --read-only "Where is the cache invalidated?"`,
		Action: func(c *cli.Context) error {
			p, task, err := a.add(c)
			if err != nil {
				return err
			} else if c.Bool("sync") {
				return a.delegateAndWait(c, p, task)
			}
			if err := worker.Ensure(p); err != nil {
				a.hints.Warn("the task is queued, but " + err.Error())
				defer a.hints.Next(fault.NextStep(err))
			} else {
				defer a.hints.Next("glider queue wait " + string(task.ID))
			}
			return a.printID(c, task)
		},
	}
}

func (a *app) delegateAndWait(c *cli.Context, p *project.Project, task *queue.Task) error {
	if !c.Bool("json") {
		a.out.Linef("%s", task.ID)
	}
	progress := report.NewProgress(a.hints)
	progress.OnFinished = func(other *queue.Task) {
		if other.ID != task.ID {
			a.hints.Outcome(other)
		}
	}
	waited, err := worker.RunOne(interruptible(c), p, task.ID, progress)
	progress.Close()
	if err != nil {
		return err
	}
	if c.Bool("json") {
		if err := report.JSON(a.out, waited.Task, true); err != nil {
			return err
		}
	} else if waited.Answer != "" {
		a.out.Linef("%s", text.Plain(waited.Answer))
	}
	if err := a.explain(a.hints, p, waited.Task); err != nil {
		return err
	}
	return exitCode(tasks.ExitCode(waited.Task))
}
