package main

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/urfave/cli/v2"

	"glider/internal/engine/review"
	"glider/internal/engine/tasks"
	"glider/internal/front/report"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/ops"
	"glider/queue"
	"glider/verify"
)

func (a *app) reviewCommand() *cli.Command {
	return &cli.Command{
		Name: "review", Usage: "show a task's answer, verdicts and diff", ArgsUsage: "[ID] [PATH...]",
		Flags: []cli.Flag{
			numberFlag("since", "show only what has changed since attempt `N`"),
			numberFlag("attempt", "show attempt `N`, not the latest"),
			switchFlag("stat", "list the changed files, without the diff"),
			switchFlag("patch", "print only a patch that git apply takes"),
			switchFlag("tool", "open the diff in git difftool"),
			switchFlag("worktree", "print the path of a worktree that holds the result, with setup done"),
			switchFlag("reset", "with --worktree: put your work there under a ref, and show the result again"),
			switchFlag("no-pager", "do not use the pager"), jsonFlag(),
		},
		Description: `With no ID, it walks through the tasks that await you: one key merges, replies, rejects or skips,
or accepts the changes to tests that a task is held for.
With paths, it shows only those files. Lockfiles and generated files are folded unless you name them.
Edits that you make in the worktree show in the diff, and land with the task once they pass the gate.

Examples:
   glider review
   glider review k7fq --since 1
   cd "$(glider review k7fq --worktree)"`,
		Action: a.review,
	}
}

func checkReviewFlags(c *cli.Context) error {
	for _, name := range []string{"since", "attempt"} {
		if c.IsSet(name) && c.Int(name) < 1 {
			return fault.New(fault.Usage, "there is no attempt %d", c.Int(name)).Next("give --%s a number from 1", name)
		}
	}
	if c.Bool("reset") && !c.Bool("worktree") {
		return fault.New(fault.Usage, "--reset is for the review worktree").Next("add --worktree")
	}
	if c.Bool("worktree") && c.NArg() > 1 {
		return wantArgs(c, 1, 1)
	}
	return cmp.Or(atMostOne(c, "stat", "patch", "tool", "worktree"), atMostOne(c, "patch", "tool", "json"),
		atMostOne(c, "worktree", "since"), atMostOne(c, "worktree", "attempt"))
}

func (a *app) review(c *cli.Context) error {
	if err := checkReviewFlags(c); err != nil {
		return err
	}
	if c.NArg() == 0 {
		return a.walk(c)
	}
	client, task, err := a.openFirst(c)
	if err != nil {
		return err
	}
	if c.Bool("worktree") {
		return a.reviewWorktree(c, client, task)
	}
	view, err := client.View(c.Context, task, review.Focus{
		Attempt: c.Int("attempt"), Since: c.Int("since"), Paths: client.RepoPaths(c.Args().Tail()...),
	})
	if err != nil {
		return err
	}
	if c.Bool("patch") || c.Bool("tool") {
		return a.reviewElsewhere(c, client, view)
	}
	if !c.Bool("json") {
		defer a.hints.Steps(stepsAfter(task, view)...)
	}
	return a.showReview(c, client, task, view)
}

// showReview takes the task as it is now.
func (a *app) showReview(c *cli.Context, client *ops.Client, task *queue.Task, view review.View) error {
	if err := client.ReadHunks(c.Context, view.Files); err != nil {
		return err
	}
	shown := *view.Task
	if view.Notice != "" {
		shown.Warnings = append([]string{view.Notice}, shown.Warnings...)
	}
	defer client.MarkRead(view.Task)
	if c.Bool("json") {
		return report.ReviewJSON(a.out, &shown, view.Files)
	}
	return a.out.Paged(pager(c, client), func(out report.Printer) error {
		out.Task(&shown)
		out.Candidates(client.Candidates(c.Context, task))
		out.Attempts(client.Attempts(task), shown.Number)
		if view.Since > 0 {
			out.Since(view.Since, view.Replies, len(view.Files) > 0)
		}
		out.Stat(view.Files, view.Violations)
		if !c.Bool("stat") {
			out.Diff(view.Files, view.Violations, unfolder(client, task, view))
		}
		return nil
	})
}

func stepsAfter(task *queue.Task, view review.View) []advice.Step {
	on := func(action advice.Action, field advice.Field, attempt int) advice.Step {
		return advice.On(action, task.ID, field.As(strconv.Itoa(attempt)))
	}
	if view.Task.Number != task.Number {
		steps := []advice.Step{on(advice.Review, advice.Since, view.Task.Number)}
		if task.Result == "" {
			steps = advice.Every(task.ID, advice.Why)
		}
		if !task.State.Closed() && !task.State.InProgress() {
			steps = append(steps, on(advice.Restore, advice.Attempt, view.Task.Number))
		}
		return steps
	}
	steps := tasks.StepsAfterReview(task)
	// As while it waits for a limit, the task's work may all be in the earlier attempt.
	if view.Previous > 0 && task.Result == "" {
		return append(steps, on(advice.Review, advice.Attempt, view.Previous))
	}
	if view.Previous > 0 && view.Since == 0 {
		steps = append(steps, on(advice.Review, advice.Since, view.Previous))
	}
	return steps
}

// reviewElsewhere hands the diff to another program.
func (a *app) reviewElsewhere(c *cli.Context, client *ops.Client, view review.View) (err error) {
	if err := review.MustHaveResult(view.Task); err != nil {
		return err
	}
	if view.Notice != "" {
		a.hints.Warn(view.Notice)
	}
	files, folded := view.Files, []string{}
	if c.Bool("tool") {
		files = slices.DeleteFunc(slices.Clone(files), func(file review.File) bool { return file.Generated })
		for _, file := range view.Files[len(files):] {
			folded = append(folded, string(file.Path))
		}
	}
	pending := view.Pending
	if len(folded) > 0 || c.NArg() > 1 {
		if pending, err = client.Part(c.Context, pending, files); err != nil {
			return err
		}
	}
	if c.Bool("patch") {
		return a.out.Paged(pager(c, client), func(out report.Printer) error {
			return client.WritePatch(c.Context, out.Verbatim(), pending)
		})
	}
	if len(folded) > 0 {
		defer a.hints.Linef("generated, and opened only if you name them: %s", text.List(folded))
	} else if len(files) == 0 {
		a.hints.Linef("no file has changed")
	}
	return client.Difftool(pending)
}

func (a *app) reviewWorktree(c *cli.Context, client *ops.Client, task *queue.Task) error {
	root, err := client.ReviewWorktree(interruptible(c), task.ID, c.Bool("reset"), a.voice())
	if err != nil {
		return err
	}
	defer a.hints.Next("after any edits there: glider verify " + string(task.ID))
	if c.Bool("json") {
		task.Worktree = root
		return report.JSON(a.out, task, true)
	}
	a.out.Linef("%s", root)
	return nil
}

// unfolder returns the command that shows one file of the same view, from the current folder.
func unfolder(client *ops.Client, task *queue.Task, view review.View) func(verify.Path) string {
	return func(path verify.Path) string {
		words := []string{"glider", "review", string(task.ID)}
		if view.Task.Number != task.Number {
			words = append(words, "--attempt", strconv.Itoa(view.Task.Number))
		}
		if view.Since > 0 {
			words = append(words, "--since", strconv.Itoa(view.Since))
		}
		typed, err := filepath.Rel(string(client.RepoPaths(".")[0]), string(path))
		if err != nil {
			typed = string(path)
		}
		if strings.HasPrefix(typed, "-") {
			typed = "./" + typed
		}
		return shellquote.Join(append(words, typed)...)
	}
}

func pager(c *cli.Context, client *ops.Client) string {
	if c.Bool("no-pager") {
		return ""
	}
	if own, set := os.LookupEnv("GLIDER_PAGER"); set {
		return own
	}
	return client.Pager(c.Context)
}
