package tasks

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"glider/internal/lib/advice"
	"glider/internal/lib/durable"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

// startingPoint settles where the task starts from and where it will land.
func (a *adder) startingPoint() error {
	repo := a.p.Repo
	// The status is the slowest call, and goes first.
	uncommitted := make(chan []verify.Path, 1)
	go func(scope []verify.Pattern, matters bool) {
		var dirty []verify.Path
		if matters {
			dirty = a.common.uncommitted(scope)
		}
		uncommitted <- dirty
	}(a.AllowedPaths, !a.draft.WithUncommitted && a.draft.Base == "" && repo.Root != "")
	head, err := a.common.head()
	a.head = head.commit
	if err != nil {
		return err
	}
	a.Target = queue.Branch(strings.TrimSpace(string(a.Target)))
	if a.Target == "" && a.head == "" {
		return fault.New(fault.Usage,
			"this branch has no commits yet, and a task starts from one; make a first commit with `git commit`")
	}
	if a.Target != "" {
		tip, err := a.common.tip(a.Target)
		if err != nil {
			return err
		}
		if tip == "" {
			return fault.New(fault.Usage, "target %q is not a branch", a.Target).About(advice.Target).
				Next("see `git branch`")
		}
	}
	a.Target = cmp.Or(a.Target, head.branch)
	switch a.Base = strings.TrimSpace(a.Base); {
	case a.draft.WithUncommitted && (a.Base != "" || repo.Root == "" || a.head == ""):
		return fault.New(fault.Usage, "%s starts from this checkout's files, so it needs a checkout with a commit, and no %s",
			advice.WithUncommitted, advice.Base).
			About(advice.WithUncommitted).
			Next("leave one of them out")
	case a.Base != "":
		base, err := a.common.resolve(a.Base)
		if err != nil || base == "" {
			return fault.New(fault.Usage, "base %q is not a commit", a.Base).About(advice.Base).
				Next("see `git log --oneline --all`")
		}
		a.Base = string(base)
	case a.Target == "":
		a.Base = string(a.head)
	}
	if a.Target == "" {
		a.warn("HEAD is detached, so the task has no branch to land on; merge it with %s or %s",
			advice.Into.As("BRANCH"), advice.NewBranch.As("NEW"))
	}
	if dirty := <-uncommitted; a.Target == head.branch && len(dirty) > 0 {
		a.warn("the delegate will not see your uncommitted changes to %s; commit them, or queue it %s",
			text.List(dirty), advice.WithUncommitted)
	}
	return nil
}

func (a *adder) findContext() error {
	for _, name := range a.Context {
		file := strings.TrimSpace(name)
		if !filepath.IsAbs(file) {
			file = filepath.Join(a.p.Repo.Dir(), file)
		}
		switch info, err := os.Stat(file); {
		case err != nil || !info.Mode().IsRegular():
			return fault.New(fault.Usage, "context %q is not a file", name).Next("give %s the path of a file", advice.Context)
		case info.Size() > MaxContextFile:
			return fault.New(fault.Usage, "context %q is larger than the limit of %s", name, text.Size(MaxContextFile)).
				Next("pass the part that matters")
		}
		a.contextFiles = append(a.contextFiles, file)
	}
	return nil
}

// store queues the task, and the other candidates of a best-of run.
func (a *adder) store(ctx context.Context) error {
	if err := a.p.Store.Init(); err != nil {
		return err
	}
	var work git.Uncommitted
	if a.draft.WithUncommitted {
		var err error
		if work, err = a.packUncommitted(ctx); err != nil {
			return err
		}
	}
	for i, task := range a.candidates() {
		if err := a.storeOne(task, work.Pack); err != nil {
			_ = os.RemoveAll(a.p.Store.Folder(task.ID))
			if i == 0 {
				return err
			}
			a.warn("the candidate for %s was not queued: %v", task.Adapter, err)
		} else if i > 0 {
			a.chose("task %s is the candidate for %s", task.ID, task.Adapter)
		}
	}
	_ = a.p.Store.KeepLarge(a.ID, work.Large) // the git dir may be read-only
	return nil
}

// storeOne writes what a task points to, and then the task.
func (a *adder) storeOne(task *queue.Task, pack []byte) error {
	for i, file := range a.contextFiles {
		content, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		if err := durable.Write(a.p.Store.ContextFile(task.ID, i, a.Context[i]), content); err != nil {
			return err
		}
	}
	if len(pack) > 0 {
		if err := durable.Write(a.p.Store.BasePack(task.ID), pack); err != nil {
			return err
		}
	}
	if a.draft.Delegated {
		if err := a.p.Store.MarkDelegated(task.ID); err != nil {
			return err
		}
	}
	return a.p.Store.Create(task)
}

func (a *adder) packUncommitted(ctx context.Context) (git.Uncommitted, error) {
	scratch := filepath.Join(a.p.Store.Folder(a.ID), "scratch")
	if err := os.MkdirAll(scratch, 0o777); err != nil {
		return git.Uncommitted{}, err
	}
	defer os.Remove(filepath.Dir(scratch))
	defer os.RemoveAll(scratch)
	work, err := a.p.Repo.PackUncommitted(ctx, a.head, scratch)
	a.Base = string(work.Commit)
	return work, err
}
