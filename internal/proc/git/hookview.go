package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glider/queue"
	"glider/verify"
)

// Setting is one line of git's config.
type Setting struct{ Key, Value string }

// EverySetting is Settings in order, with each value of a key that has several, and no hook switched off by Glider.
func (r *Repo) EverySetting(ctx context.Context) (all []Setting, _ error) {
	var listed strings.Builder
	if err := r.git.execute(ctx, &listed, "config", "--list", "-z"); err != nil {
		return nil, fmt.Errorf("read git's config: %w", err)
	}
	for record := range strings.SplitSeq(strings.TrimSuffix(listed.String(), "\x00"), "\x00") {
		key, value, hasValue := strings.Cut(record, "\n")
		if !hasValue {
			value = "true"
		}
		if !isStandingOption(key, value) {
			all = append(all, Setting{key, value})
		}
	}
	return all, nil
}

// ConfiguredHooks returns the commands that the installed git takes from those settings for an event.
func ConfiguredHooks(ctx context.Context, all []Setting, event string) (commands []string, _ error) {
	installed, err := installedRelease(ctx)
	if err != nil || installed < configuredHooks {
		return nil, err
	}
	last := Settings{}
	var hooks []string
	for _, s := range all {
		last[s.Key] = s.Value
		hook, isEvent := strings.CutSuffix(s.Key, ".event")
		if !isEvent || !strings.HasPrefix(hook, "hook.") || s.Value != event && s.Value != "" {
			continue
		}
		// An empty value takes back the hook's events so far.
		hooks = slices.DeleteFunc(hooks, func(known string) bool { return known == hook })
		if s.Value == event {
			hooks = append(hooks, hook)
		}
	}
	isOff := func(hook string) bool {
		_, isSet := last[hook+".enabled"]
		return isSet && !last.IsTrue(hook+".enabled")
	}
	if installed >= eventSwitches && isOff("hook."+event) {
		return nil, nil
	}
	for _, hook := range slices.DeleteFunc(hooks, isOff) {
		commands = append(commands, last.Get(hook+".command"))
	}
	return commands, nil
}

// AddSettings adds to the config of a git dir that InitPrivate has just made.
func AddSettings(gitDir string, settings []Setting) error {
	file := filepath.Join(gitDir, "config")
	config, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	for _, s := range settings {
		config = append(config, configEntry(s.Key, s.Value)...)
	}
	return os.WriteFile(file, config, 0o666)
}

// AttachHead puts such a git dir on a branch, whose tip is the commit.
func AttachHead(gitDir string, branch queue.Branch, tip queue.Commit) error {
	ref := string(branchRef(branch))
	file := filepath.Join(gitDir, ref)
	return errors.Join(
		os.MkdirAll(filepath.Dir(file), 0o777),
		os.WriteFile(file, []byte(tip+"\n"), 0o666),
		os.WriteFile(filepath.Join(gitDir, "HEAD"), []byte("ref: "+ref+"\n"), 0o666),
	)
}

// StageUnseen gives the index a commit's files, and has git take the worktree to be the same at those paths.
func (c Checkout) StageUnseen(ctx context.Context, commit queue.Commit, paths []verify.Path) error {
	git := c.git.withConfig("core.splitIndex=false")
	if err := git.run(ctx, "read-tree", "--reset", "-i", string(commit)); err != nil || len(paths) == 0 {
		return err
	}
	return git.withInput(joinRecords(paths)).run(ctx, "update-index", "--assume-unchanged", "-z", "--stdin")
}
