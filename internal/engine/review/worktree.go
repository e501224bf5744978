package review

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"glider/internal/data/store"
	"glider/internal/engine/project"
	"glider/internal/engine/runner"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/worktree"
	"glider/queue"
)

// MustHaveResult fails for a task that has nothing to show.
func MustHaveResult(task *queue.Task) error {
	if task.Result == "" {
		return fault.New(fault.NoResult, "task %s has no result: its state is %s", task.ID, task.State).
			Next("%s", advice.Do(advice.Why, task.ID))
	}
	return nil
}

// Voice hears what the reviewer should know, as it happens.
type Voice struct{ Progress, Warn func(string) }

// Worktree returns the path of a worktree that holds the task's result, with setup done.
// One that holds the result already is left as the reviewer has it, unless they ask to reset it.
func Worktree(ctx context.Context, p *project.Project, id queue.ID, reset bool, voice Voice) (string, error) {
	v, err := visitWorktree(ctx, p, id, reset, voice)
	if err != nil {
		return "", err
	}
	defer v.runner.Close()
	// The files are there, and a broken setup may be the very thing to look at.
	if err := v.setUp(ctx); err != nil && ctx.Err() == nil {
		voice.Warn(strings.TrimSuffix(err.Error()+"; "+fault.NextStep(err), "; "))
	}
	return v.Root, ctx.Err()
}

// visit is one command's use of a review worktree. It does not hold the task, as it may take long.
type visit struct {
	*worktree.Review

	task   *queue.Task
	runner *runner.Runner
	// unconfined is set if setup may not run, for lack of a sandbox.
	unconfined error
	voice      Voice
}

func visitWorktree(ctx context.Context, p *project.Project, id queue.ID, reset bool, voice Voice) (*visit, error) {
	task, err := p.Store.Own(id)
	if err != nil {
		return nil, err
	}
	defer task.Release()
	if err := MustHaveResult(task.Task); err != nil {
		return nil, err
	}
	if p, err = p.For(ctx, task.Task); err != nil {
		return nil, err
	}
	v := &visit{task: task.Task, voice: voice}
	if v.Review, err = p.Pool().Review(id); err == nil && v.Review == nil {
		v.Review, err = addWorktree(ctx, p, task.Task, voice)
	}
	if err != nil {
		return nil, err
	}
	wrote, err := v.EndLostCommand(ctx)
	if err != nil {
		return nil, err
	}
	v.tellOfByproducts(wrote)
	v.runner, v.unconfined = runner.New(ctx, p, id, v.SetupLog())
	v.runner.Connect, v.runner.Private = task.GrantedHosts, task.Private
	outdated, err := p.Repo.Changes(ctx, v.Holds, task.Result)
	if err != nil || len(outdated) == 0 && !reset {
		return v, err
	}
	notices, err := setAside(ctx, p, v.Review, task.Result, reset)
	if err != nil {
		return nil, err
	}
	for _, notice := range notices {
		voice.Warn(notice)
	}
	return v, v.Show(ctx, task.Result)
}

func addWorktree(ctx context.Context, p *project.Project, task *queue.Task, voice Voice) (*worktree.Review, error) {
	warnings, err := keepFromDeleted(ctx, p, task.ID)
	if err != nil {
		return nil, err
	}
	for _, warning := range warnings {
		voice.Warn(warning)
	}
	return p.Pool().AddReview(ctx, task.ID, task.Result)
}

func (v *visit) setUp(ctx context.Context) error {
	p := v.runner.Project
	if v.unconfined != nil && len(p.Config.Setup) > 0 {
		return v.unconfined
	}
	inputs, err := runner.Gather(ctx, p, v.task.Result, v.task.AllowedPaths)
	if err != nil {
		return err
	}
	inputs.Base = v.task.Start
	err = v.runner.SetUpReview(ctx, v.Review, inputs, func(command string) {
		v.voice.Progress("setup: " + text.Headline(command, 200))
	})
	for _, warning := range v.runner.Warnings {
		v.voice.Warn(warning)
	}
	if failed, ok := errors.AsType[*runner.SetupError](err); ok {
		return fault.New(fault.NoResult, "%w", failed).Next("all that it printed is in %s", v.SetupLog())
	}
	return err
}

// alteredNotice tells of files in the worktree that are not as they would land, or is "".
func alteredNotice(ctx context.Context, review *worktree.Review) string {
	altered, _ := review.Altered(ctx) // the search for edits reports the error
	if len(altered) == 0 {
		return ""
	}
	return fmt.Sprintf("a command has changed %s in the review worktree %s, which does not land; "+
		"there, `git add` takes that as your edit, and `git restore` takes it back", text.List(altered), review.Root)
}

// setAside puts under refs all the work that showing a result would overwrite, and says where.
func setAside(
	ctx context.Context, p *project.Project, review *worktree.Review, result queue.Commit, asked bool,
) (notices []string, err error) {
	files, err := keepFiles(ctx, p, review)
	if err != nil {
		return nil, err
	}
	if files != "" {
		why := "the result has changed since you edited this worktree"
		if asked {
			why = "the worktree holds the result again"
		}
		notices = append(notices, fmt.Sprintf("%s; bring your edits back with `git cherry-pick -n %s`",
			why, store.KeptRef(review.Task, files)))
	}
	leftovers, err := review.KeepLeftovers(ctx, files, p.Store.KeepCommit)
	if err != nil {
		return nil, err
	}
	for _, kept := range leftovers {
		notices = append(notices, fmt.Sprintf("%s is set aside as %s", kept.Name, store.KeptRef(review.Task, kept.Commit)))
	}
	overwritten, err := review.Overwritten(ctx, result)
	if err != nil {
		return nil, err
	}
	if overwritten != "" {
		if err := p.Store.KeepCommit(review.Task, overwritten); err != nil {
			return nil, err
		}
		notices = append(notices,
			"the ignored and filtered files that this overwrites are kept as "+string(store.KeptRef(review.Task, overwritten)))
	}
	strays, err := review.KeepStrays(ctx, p.Store.KeepCommit)
	var refs []string
	for _, stray := range strays {
		refs = append(refs, string(store.KeptRef(review.Task, stray)))
	}
	if len(refs) > 0 {
		notices = append(notices,
			"what else was committed there, or written by commands, is kept as "+text.List(refs))
	}
	return notices, err
}

// keepFiles puts the worktree's files under a ref. It returns "" if they hold no work.
func keepFiles(ctx context.Context, p *project.Project, review *worktree.Review) (queue.Commit, error) {
	files, err := review.Edits(ctx)
	if unclear, isUnclear := errors.AsType[*worktree.UnclearError](err); isUnclear {
		files, err = unclear.Files, nil
	}
	if files == "" || err != nil {
		return "", err
	}
	return files, p.Store.KeepCommit(review.Task, files)
}
