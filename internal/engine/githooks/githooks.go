// Package githooks runs the project's own git hooks for the commits that Glider makes.
// They run in the sandbox, as the start has them, and git itself starts them.
package githooks

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"glider/internal/engine/runner"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

// Event is the name of a git hook.
type Event string

// The hooks that Glider runs.
const (
	PreCommit      Event = "pre-commit"
	PrepareMessage Event = "prepare-commit-msg"
	CommitMessage  Event = "commit-msg"
	PrePush        Event = "pre-push"
)

var events = []Event{PreCommit, PrepareMessage, CommitMessage, PrePush}

// Command is what the hook's result is shown as.
func (e Event) Command() string { return "git hook run " + string(e) }

// Glider's own hook files have this line, and keep the hook whose place they took under its name with the suffix.
const (
	Signature     = "# Written by `glider hooks install`."
	EarlierSuffix = ".before-glider"
)

// insideHook is set for a hook that Glider runs, so that a glider which it calls starts no hook again.
const insideHook = "GLIDER_HOOK"

// Hooks is the hooks that git would run for a commit on one start.
type Hooks struct {
	r     *runner.Runner
	start *tree
	// folder is where git finds the hook files, from the top of the worktree.
	folder verify.Path
	// own is the files that the start lacks, or may not be run as it has them.
	own map[verify.Path]file
	// settings is what the hooks may read of git's config.
	settings []git.Setting
	// reach is the changed paths, which pick among the steps of setup. None means all.
	reach []verify.Pattern
	// scripts has all that runs for each event.
	scripts map[Event][]script
}

// script is the text of a hook file, or the command of a hook in git's config.
type script struct {
	text string
	// path is "" for a command.
	path verify.Path
	// isCommitted is false for what only the user can have written.
	isCommitted bool
}

// Find returns the hooks as the start has them. It runs none.
func Find(ctx context.Context, r *runner.Runner, start queue.Commit) (*Hooks, error) {
	h := &Hooks{
		r: r, start: newTree(ctx, r.Project.Repo, start), own: map[verify.Path]file{}, scripts: map[Event][]script{},
	}
	if !r.Project.Config.Commit.Hooks || os.Getenv(insideHook) != "" {
		return h, nil
	}
	if err := h.findFiles(ctx); err != nil {
		return nil, err
	}
	if err := h.findInConfig(ctx); err != nil {
		return nil, err
	}
	return h, h.start.err
}

// Has reports whether any of the events has a hook.
func (h *Hooks) Has(some ...Event) bool {
	return slices.ContainsFunc(some, func(event Event) bool { return len(h.scripts[event]) > 0 })
}

// idleLine does nothing for Glider's commits. Glider sends large files itself, with a login that no hook has.
var idleLine = text.Pattern(`^\s*(#.*|glider hooks run [-\w "$@]*|git lfs pre-push "\$@"|` +
	`command -v git-lfs >/dev/null 2>&1 \|\| \{.*\})?\s*$`)

func (h *Hooks) add(event Event, s script) {
	for line := range strings.Lines(s.text) {
		if !idleLine().MatchString(line) {
			h.scripts[event] = append(h.scripts[event], s)
			return
		}
	}
}

func (h *Hooks) allScripts() (all []script) {
	for _, event := range slices.Sorted(maps.Keys(h.scripts)) {
		all = append(all, h.scripts[event]...)
	}
	return all
}

// text returns all of the scripts together.
func (h *Hooks) text() string {
	var whole strings.Builder
	for _, s := range h.allScripts() {
		whole.WriteString(s.text + "\n")
	}
	return whole.String()
}

// OwnBranch stands for any branch but the target. It is the one that the task's pull request would have.
func OwnBranch(task queue.ID) queue.Branch { return queue.Branch("glider/" + task) }
