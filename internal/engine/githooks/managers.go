package githooks

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/kballard/go-shellquote"

	"glider/internal/engine/runner"
	"glider/internal/lib/durable"
	"glider/internal/lib/text"
	"glider/internal/proc/hermetic"
	"glider/verify"
)

var (
	runsPreCommit   = text.Pattern(`\bpre-commit (run|hook-impl)\b|-m ?pre_commit\b`)
	preCommitPython = text.Pattern(`(?m)^INSTALL_PYTHON=(.+)$`)
	preCommitConfig = text.Pattern(`--config=([\w./-]+)`)
)

// preCommitStore is where pre-commit keeps the environments of its hooks. Only setup writes there.
func (h *Hooks) preCommitStore() string {
	return filepath.Join(hermetic.Caches(h.r.Project.Caches()).Folder(hermetic.SetupCache), "pre-commit")
}

// usesPreCommitStore is false with no sandbox, where pre-commit has the user's own.
func (h *Hooks) usesPreCommitStore() bool {
	return h.r.Confined && runsPreCommit().MatchString(h.text())
}

// installForManager has pre-commit fetch and build its hooks, once for each config that the user commits.
func (h *Hooks) installForManager(ctx context.Context) error {
	if !h.usesPreCommitStore() {
		return nil
	}
	committed, err := h.r.Committed(ctx, h.start.commit)
	if err != nil || committed == "" {
		return err
	}
	name := verify.Path(".pre-commit-config.yaml")
	if named := preCommitConfig().FindStringSubmatch(h.text()); named != nil {
		name = verify.Path(named[1])
	}
	settings, isThere, err := h.r.Project.Repo.ReadFile(ctx, committed, name, largestFile)
	if err != nil || !isThere {
		return err
	}
	program := h.preCommitProgram()
	done := filepath.Join(h.preCommitStore(), "installed-"+digest(program, settings))
	if durable.Exists(done) {
		return nil
	}
	command := fmt.Sprintf("PRE_COMMIT_HOME=%s %s install-hooks --config %s && touch %s",
		shellquote.Join(h.preCommitStore()), program, shellquote.Join(string(name)), shellquote.Join(done))
	result, err := h.r.SetUpHooks(ctx, committed, command, h.programs())
	// The change may be what mends setup, and a hook that lacks something says so itself.
	if runner.IsSetupFailure(err) {
		return nil
	}
	if err == nil && !result.Passed() {
		h.r.Warn("pre-commit could not install its hooks: %s", runner.Cause(result.Output))
	}
	return err
}

// preCommitProgram is the one that its hook file would start.
func (h *Hooks) preCommitProgram() string {
	if line := preCommitPython().FindStringSubmatch(h.text()); line != nil {
		if words, _ := shellquote.Split(line[1]); len(words) == 1 && durable.Exists(words[0]) {
			return shellquote.Join(words[0], "-mpre_commit")
		}
	}
	return "pre-commit"
}

// managersVariables gives pre-commit a store of its own, whose index leads to what setup installed.
func (h *Hooks) managersVariables() string {
	if !h.usesPreCommitStore() {
		return ""
	}
	return `export PRE_COMMIT_HOME="$TMPDIR/pre-commit"; mkdir -p "$PRE_COMMIT_HOME"` + "\n" +
		"cp " + shellquote.Join(filepath.Join(h.preCommitStore(), "db.db")) + ` "$PRE_COMMIT_HOME" 2>/dev/null` + "\n"
}

// takeManagersFiles takes what lefthook has installed or been told in the user's checkout.
func (h *Hooks) takeManagersFiles() (err error) {
	repo := h.r.Project.Repo
	if !strings.Contains(h.text(), "lefthook") || repo.Root == "" {
		return nil
	}
	all := func(verify.Path) bool { return true }
	for _, name := range []string{"info/lefthook.checksum", "info/lefthook-remotes"} {
		err = errors.Join(err, h.take(filepath.Join(repo.Common, name), join(gitDir, name), all))
	}
	for _, name := range []verify.Path{"lefthook-local.yml", ".lefthook-local.yml", ".lefthook-local"} {
		isUntracked := func(file verify.Path) bool { return !h.start.has(file) }
		err = errors.Join(err, h.take(filepath.Join(repo.Root, string(name)), name, isUntracked))
	}
	return err
}

// lefthookIsMissing is all that lefthook's hook file does about that. It exits 0.
const lefthookIsMissing = "Can't find lefthook in PATH"
