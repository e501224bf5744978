package attempt

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"glider/internal/data/store"
	"glider/internal/lib/text"
	"glider/internal/proc/worktree"
	"glider/verify"
)

const leftOutBecause = "left out of the result, because "

// OmissionWords says why files are not in a result as the delegate wrote them.
var OmissionWords = map[worktree.Cause]string{
	worktree.Refused: leftOutBecause + "git will not store them",
	worktree.Altered: "git's filters do not give these back as the delegate wrote them, " +
		"and the checks run on what they give",
	worktree.Forced:      leftOutBecause + "git ignores them, although the delegate added them",
	worktree.Made:        leftOutBecause + "setup or copy made them, although the delegate changed them",
	worktree.Ignored:     leftOutBecause + "git ignores them",
	worktree.MadeIgnored: leftOutBecause + "setup or copy made them and git ignores them",
	worktree.Unstorable:  leftOutBecause + "git cannot store them",
	worktree.ByTool:      leftOutBecause + "git ignores them, and a tool seems to have made them",
}

// keepLeftOut names all that the delegate wrote and the snapshot lacks, and puts what is worth keeping under refs.
func (a *Attempt) keepLeftOut(ctx context.Context, snapshot worktree.Snapshot) error {
	for _, stash := range snapshot.Stashes {
		if err := a.Project.Store.KeepCommit(a.ID, stash); err != nil {
			return err
		}
		a.Runner.Warn("the delegate left a stash, which is not in the result; get it with `git stash apply %s`",
			store.KeptRef(a.ID, stash))
	}
	for _, stray := range snapshot.Strays {
		if err := a.Project.Store.KeepCommit(a.ID, stray); err != nil {
			return err
		}
		a.Runner.Warn("the delegate switched away from a commit of its own, which the result may lack; "+
			"see it with `git show %s`", store.KeptRef(a.ID, stray))
	}
	heaps := snapshot.Heaps(a.AllowedPaths)
	if len(heaps) == 0 {
		return nil
	}
	a.warnOfOmissions(heaps)
	copies, err := worktree.FindCopies(ctx, a.Project.Repo, a.Project.Config.Copy)
	if err != nil {
		return err
	}
	aside, err := a.Runner.Slot.SetAside(ctx, snapshot, heaps, copies)
	if err != nil {
		return err
	}
	if aside.Commit == "" {
		return nil
	}
	a.tellOfAside(aside, heaps)
	return a.Project.Store.KeepCommit(a.ID, aside.Commit)
}

// tellOfAside warns of the kept files, but for those that a tool left, which only the log has.
func (a *Attempt) tellOfAside(aside worktree.Aside, heaps []worktree.Heap) {
	const kept = "kept as they were written, for `git show %s:FILE`: %s"
	ref := store.KeptRef(a.ID, aside.Commit)
	isByTool := map[verify.Path]bool{}
	for _, heap := range heaps {
		for _, file := range heap.Files {
			isByTool[file.Path] = heap.Cause == worktree.ByTool
		}
	}
	written := slices.DeleteFunc(slices.Clone(aside.Files), func(file verify.Path) bool { return isByTool[file] })
	if len(written) == 0 {
		a.Runner.Logf(kept, ref, text.List(aside.Files))
		return
	}
	a.Runner.Warn(kept, ref, text.List(written))
}

// warnOfOmissions gives one warning for each cause, and none for what a tool left. The log has every name.
func (a *Attempt) warnOfOmissions(heaps []worktree.Heap) {
	var names []string
	for i, heap := range heaps {
		names = append(names, nameOf(heap))
		if i+1 < len(heaps) && heaps[i+1].Cause == heap.Cause {
			continue
		}
		short := text.List(names)
		whole := text.Inline(strings.Join(names, ", "))
		names = nil
		if heap.Cause == worktree.ByTool {
			a.Runner.Logf("%s: %s", OmissionWords[heap.Cause], whole)
			continue
		}
		a.Runner.Warn("%s: %s", OmissionWords[heap.Cause], short)
		if whole != short {
			a.Runner.Logf("in full: %s", whole)
		}
	}
}

func nameOf(heap worktree.Heap) string {
	const longestName = 120
	first := heap.Files[0]
	switch {
	case len(heap.Files) > 1:
		return fmt.Sprintf("%s/ (%d files)", first.Group, len(heap.Files))
	case first.Detail != "":
		return fmt.Sprintf("%s (%s)", text.Headline(text.Inline(string(first.Path)), longestName), first.Detail)
	}
	return string(first.Path)
}
