package githooks

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"glider/internal/engine/runner"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

// Key is the same for two runs of pre-commit only if the files, the hooks, the branch and the setup inputs are.
func (h *Hooks) Key(ctx context.Context, to queue.Commit, branch queue.Branch) (string, error) {
	repo := h.r.Project.Repo
	before, beforeErr := repo.Tree(ctx, h.start.commit)
	after, afterErr := repo.Tree(ctx, to)
	inputs, err := runner.Gather(ctx, h.r.Project, to, nil)
	err = cmp.Or(beforeErr, afterErr, err, h.takeManagersFiles())
	return digest(before, after, branch, inputs.SetupKey, h.folder, h.own, h.settings), err
}

// Judge runs pre-commit, with the change staged on the start. Its result is that of a check.
func (h *Hooks) Judge(ctx context.Context, to queue.Commit, branch queue.Branch) (queue.CheckResult, error) {
	changes, err := h.r.Project.Repo.Changes(ctx, h.start.commit, to)
	if err != nil {
		return queue.CheckResult{}, err
	}
	pinned := git.Paths(h.pinned(changes))
	if len(pinned) > 0 {
		h.r.Warn("the git hooks ran with these files as the start has them: %s", text.List(pinned))
	}
	done, err := h.preCommit(ctx, to, branch)
	if err != nil || done.Passed() && len(done.rewritten) == 0 {
		return done.CheckResult, err
	}
	h.r.Logf("running the hook with no change too, to compare")
	idle, err := h.preCommit(ctx, h.start.commit, branch)
	if err != nil && !runner.IsSetupFailure(err) {
		return done.CheckResult, err
	}
	if done.ExitCode != 0 {
		done.FailsOnBase = failsAlike(idle.CheckResult, done.CheckResult)
		// A hook may start its tools only for staged files, so a run with none cannot show that one is missing.
		if done.FailsOnBase || !mayCauseMissingProgram(changes, done.Output) {
			done.FailsOnBase = noteMissingProgram(&done.CheckResult) || done.FailsOnBase
		}
		if !done.FailsOnBase && len(pinned) > 0 {
			done.Problem = fmt.Sprintf("failed with exit code %d, with the start's %s; "+
				"if it needs this change's, only `merge --skip-checks` lands that", done.ExitCode, text.List(pinned))
		}
		return done.CheckResult, nil
	}
	caused := slices.DeleteFunc(slices.Clone(done.rewritten), func(file verify.Path) bool {
		return slices.Contains(idle.rewritten, file)
	})
	if len(caused) == 0 {
		h.r.Warn("the pre-commit hook rewrites %s even with no change, and that does not land", text.List(done.rewritten))
		return done.CheckResult, nil
	}
	done.Problem = "rewrote " + text.List(caused) +
		", so what passed is not what would land; the change has to bring that along"
	return done.CheckResult, nil
}

// failsAlike reports whether the run with no change shows the same fault. Many a hook fails in silence when its
// search for staged files finds none, and that excuses no refusal which has a reason.
func failsAlike(idle, done queue.CheckResult) bool {
	cause := runner.Cause(idle.Output)
	if cause == "" {
		return idle.ExitCode == done.ExitCode && strings.TrimSpace(done.Output) == ""
	}
	withoutNumbers := func(words string) string {
		return strings.Join(strings.Fields(number().ReplaceAllString(words, "")), " ")
	}
	return idle.ExitCode != 0 && strings.Contains(withoutNumbers(done.Output), withoutNumbers(cause))
}

// number finds what differs from run to run, as a time does, and the mark of a line that was cut short.
var number = text.Pattern(`[\d.…]+`)

// verdict is what pre-commit did.
type verdict struct {
	queue.CheckResult

	// rewritten is the files that it changed, in the worktree or in the index.
	rewritten []verify.Path
}

const rewrittenFile verify.Path = ".git/rewritten"

// noteRewrites lists what differs from a commit once the hook has ended, and prints it for a repair to apply.
const noteRewrites = `rewrites() {
	{ git diff --name-only --no-renames -z %[1]s; git diff --cached --name-only --no-renames -z %[1]s; } >%[2]s
	[ ! -s %[2]s ] || git --no-pager diff --no-color --no-ext-diff %[1]s
}
trap 'code=$?; rewrites; exit $code' EXIT
`

func (h *Hooks) preCommit(ctx context.Context, to queue.Commit, branch queue.Branch) (done verdict, _ error) {
	s := repoState{files: to, head: h.start.commit, staged: to, branch: branch}
	err := h.asCheck(ctx, s, func(c *checkout) (err error) {
		done.CheckResult, err = c.run(ctx, PreCommit, fmt.Sprintf(noteRewrites, to, rewrittenFile), PreCommit.Command())
		if err != nil || done.ExitCode != 0 {
			return err
		}
		names, err := c.readText(rewrittenFile)
		for name := range strings.SplitSeq(names, "\x00") {
			file := verify.Path(name)
			if _, isPlaced := c.placed[file]; file != "" && !isPlaced && !slices.Contains(done.rewritten, file) {
				done.rewritten = append(done.rewritten, file)
			}
		}
		return err
	})
	return done, err
}
