package main

import (
	"cmp"
	"os"

	"github.com/urfave/cli/v2"

	"glider/internal/project"
	"glider/internal/report"
	"glider/internal/review"
	"glider/internal/tasks"
	"glider/queue"
)

func (a *app) reviewCommand() *cli.Command {
	return &cli.Command{
		Name: "review", Usage: "show a task's answer, verdicts and diff", ArgsUsage: "ID",
		Flags: []cli.Flag{
			switchFlag("stat", "list the changed files, without the diff"),
			switchFlag("patch", "print only a patch that git apply takes"),
			switchFlag("worktree", "print the path of a worktree that holds the result"),
			switchFlag("no-pager", "do not use the pager"), jsonFlag(),
		},
		Description: `Edits that you make in the worktree land with the task, once they pass the gate.

Examples:
   glider review k7fq
   cd "$(glider review k7fq --worktree)"`,
		Action: a.review,
	}
}

func (a *app) review(c *cli.Context) error {
	if err := cmp.Or(atMostOne(c, "stat", "patch", "worktree"), atMostOne(c, "patch", "json")); err != nil {
		return err
	}
	p, task, err := a.openTask(c)
	switch {
	case err != nil:
		return err
	case c.Bool("worktree"):
		return a.reviewWorktree(c, p, task)
	case c.Bool("json"):
		return report.JSON(a.out, task, true)
	case c.Bool("patch"):
		if err := review.MustHaveResult(task); err != nil {
			return err
		}
		return a.out.Paged(pager(c, p), func(out report.Printer) error { return p.Repo.WritePatch(out.Verbatim(), task.Start, task.Result) })
	}
	var files []review.File
	if task.Result != "" {
		if files, err = review.Diff(p.Repo, task.Start, task.Result); err != nil {
			return err
		}
	}
	defer a.hints.Next(tasks.StepsAfterReview(task)...)
	return a.out.Paged(pager(c, p), func(out report.Printer) error {
		out.Task(task)
		out.Candidates(tasks.Candidates(p, task.Group))
		if out.Stat(files, task.ViolationCauses); !c.Bool("stat") {
			out.Diff(files, task.ViolationCauses)
		}
		return nil
	})
}

func (a *app) reviewWorktree(c *cli.Context, p *project.Project, task *queue.Task) error {
	root, notice, err := review.Worktree(p, task.ID)
	if err != nil {
		return err
	} else if notice != "" {
		a.hints.Warn(notice)
	}
	defer a.hints.Next("after any edits there: glider verify " + string(task.ID))
	if c.Bool("json") {
		task.Worktree = root
		return report.JSON(a.out, task, true)
	}
	a.out.Linef("%s", root)
	return nil
}

func pager(c *cli.Context, p *project.Project) string {
	if c.Bool("no-pager") {
		return ""
	} else if own, set := os.LookupEnv("GLIDER_PAGER"); set {
		return own
	}
	gits, _ := p.Repo.Pager()
	return gits
}
