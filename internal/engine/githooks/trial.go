package githooks

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"glider/internal/data/trailer"
	"glider/internal/engine/runner"
	"glider/internal/rules/commitmsg"
	"glider/queue"
	"glider/verify"
)

// Try runs each hook on the commit that is checked out, with no change. A result that fails would stop every task.
// What stops only some is a warning of the runner's.
func Try(ctx context.Context, r *runner.Runner, progress func(string)) (results []queue.CheckResult, _ error) {
	tip, branch, err := r.Project.Repo.Head(ctx)
	if err != nil {
		return nil, err
	}
	h, err := Find(ctx, r, tip)
	if err != nil {
		return nil, err
	}
	if !h.Has(events...) {
		h.warnIfNotInstalled()
		return nil, nil
	}
	progress("running the project's git hooks")
	branch = cmp.Or(branch, OwnBranch(r.Task))
	for _, try := range []func(context.Context, queue.Branch) ([]queue.CheckResult, error){
		h.tryPreCommit, h.tryMessage, h.tryPush,
	} {
		more, err := try(ctx, branch)
		if err != nil {
			return results, err
		}
		results = append(results, more...)
	}
	return results, nil
}

func (h *Hooks) warnIfNotInstalled() {
	if !h.r.Project.Config.Commit.Hooks {
		return
	}
	// A manager that runs only Glider's own hook is installed.
	if slices.ContainsFunc(events, func(event Event) bool { return h.at(join(h.folder, event)).isExecutable }) {
		return
	}
	for _, name := range h.start.Paths() {
		if managerConfig().MatchString(string(name)) || verify.Path(".husky").Contains(name) {
			h.r.Warn("the hooks of %s are not installed in this clone, so neither git nor Glider runs them", name)
			return
		}
	}
}

func (h *Hooks) tryPreCommit(ctx context.Context, branch queue.Branch) ([]queue.CheckResult, error) {
	if !h.Has(PreCommit) {
		return nil, nil
	}
	done, err := h.preCommit(ctx, h.start.commit, branch)
	if err != nil || done.Passed() || noteMissingProgram(&done.CheckResult) {
		return []queue.CheckResult{done.CheckResult}, err
	}
	done, err = h.preCommit(ctx, h.start.commit, OwnBranch(h.r.Task))
	if err == nil && done.Passed() {
		h.r.Warn("%s", GuardsBranch(branch))
	}
	return []queue.CheckResult{done.CheckResult}, err
}

// tryMessage takes the last commit's message as one that the hooks should accept, and adds Glider's trailers.
func (h *Hooks) tryMessage(ctx context.Context, branch queue.Branch) ([]queue.CheckResult, error) {
	if !h.Has(PrepareMessage, CommitMessage) {
		return nil, nil
	}
	last, err := h.r.Project.Repo.Describe(ctx, h.start.commit)
	if err != nil {
		return nil, err
	}
	trailers := trailer.Task.Line(string(h.r.Task)) + "\n" + trailer.Allowed.Line("src") + "\n"
	draft := Draft{Parent: last.Commit, Content: last.Commit, Branch: branch}
	draft.Message = commitmsg.Seal(last.Message, trailers)
	_, err = h.Message(ctx, draft)
	refusal, isRefused := errors.AsType[*Refusal](err)
	switch {
	case !isRefused:
		return h.passes(PrepareMessage, CommitMessage), err
	case refusal.IsBroken:
		return []queue.CheckResult{refusal.CheckResult}, nil
	}
	draft.Message = last.Message
	_, err = h.Message(ctx, draft)
	if _, isRefused := errors.AsType[*Refusal](err); isRefused {
		h.r.Warn("the last commit's message served as a sample, and %v", refusal)
		return nil, nil
	}
	refusal.Problem = "accepts the last commit's message, but not with Glider's trailers"
	return []queue.CheckResult{refusal.CheckResult}, err
}

func (h *Hooks) tryPush(ctx context.Context, _ queue.Branch) ([]queue.CheckResult, error) {
	if !h.Has(PrePush) {
		return nil, nil
	}
	const remote = "origin"
	url, _ := h.r.Project.Repo.RemoteURL(ctx, remote, true) // a hook can be tried with no remote
	err := h.Admit(ctx, Push{Remote: remote, URL: cmp.Or(url, remote), Branch: OwnBranch(h.r.Task), To: h.start.commit})
	if refusal, isRefused := errors.AsType[*Refusal](err); isRefused {
		h.r.Warn("no pull request could be opened from this commit, as %v", refusal)
		return nil, nil
	}
	return h.passes(PrePush), err
}

func (h *Hooks) passes(some ...Event) (results []queue.CheckResult) {
	for _, event := range some {
		if h.Has(event) {
			results = append(results, queue.CheckResult{Command: event.Command()})
		}
	}
	return results
}
