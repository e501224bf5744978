// Package git is the only place that runs the git binary or reads git's objects.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"glider/internal/lib/failpoint"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
)

// These tie git to one repository, index or reading of paths. Hooks inherit several of them.
var repositoryVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX",
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE", "GIT_IMPLICIT_WORK_TREE",
	"GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_REPLACE_REF_BASE", "GIT_CONFIG", "GIT_DIFF_OPTS", "GIT_EXTERNAL_DIFF",
	"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

// Environ returns this process's environment without the variables that tie git to a repository.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(repositoryVariables, name)
	})
}

// Glider's git runs no hook file or monitor, sees objects as they are, and syncs what it stores.
var standingOptions = []string{
	"--no-replace-objects", "--no-optional-locks",
	"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false", "-c", "submodule.recurse=false",
	"-c", "core.fsync=objects,derived-metadata,reference", "-c", "gc.auto=0", "-c", "maintenance.auto=false",
}

// command is a way to call git. Its methods return changed copies.
type command struct {
	dir       string
	env       []string
	options   []string
	stdin     io.Reader
	inherited []*os.File
	// mayPrompt keeps the terminal, for a signing key's passphrase.
	mayPrompt bool
}

func (c command) withEnv(entries ...string) command {
	c.env = slices.Concat(c.env, entries)
	return c
}

func (c command) withConfig(settings ...string) command {
	for _, setting := range settings {
		c.options = slices.Concat(c.options, []string{"-c", setting})
	}
	return c
}

func (c command) withInput(input string) command {
	c.stdin = strings.NewReader(input)
	return c
}

// Error is a git command that failed.
type Error struct {
	Command  string
	ExitCode int
	Stderr   string
}

func (e *Error) Error() string {
	return fmt.Sprintf("git %s failed (exit %d): %s", e.Command, e.ExitCode, text.Plain(strings.TrimSpace(e.Stderr)))
}

// IsDiskFull reports whether git, or a write of Glider's own, failed for lack of space.
func IsDiskFull(err error) bool {
	if failed, ok := errors.AsType[*Error](err); ok {
		return strings.Contains(failed.Stderr, "No space left") || strings.Contains(failed.Stderr, "quota exceeded")
	}
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// exitedWith reports whether err is git's way to say "no" with that code.
func exitedWith(err error, code int) bool {
	failed, ok := errors.AsType[*Error](err)
	return ok && failed.ExitCode == code
}

func (c command) stream(ctx context.Context, stdout io.Writer, args ...string) error {
	if err := failpoint.Hit(); err != nil {
		return err
	}
	hookless, err := c.withoutHooks(ctx)
	if err != nil {
		return err
	}
	return hookless.execute(ctx, stdout, args...)
}

// execute leaves the hooks of git's config on, so only stream and the questions that it asks first call it.
func (c command) execute(ctx context.Context, stdout io.Writer, args ...string) error {
	cmd := exec.CommandContext(ctx, "git", slices.Concat(standingOptions, c.options, args)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = c.dir, c.stdin, stdout, &stderr, c.inherited
	cmd.Env = slices.Concat(Environ(), []string{"LC_ALL=C"}, c.env)
	// In a session of its own, git is stopped by ctx alone, and not by the Ctrl-C that asks Glider to save its work.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: !c.mayPrompt}
	cmd.Cancel = func() error { return terminate(cmd.Process) }
	err := cmd.Run()
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("git %s was stopped: %w", args[0], ctx.Err())
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		failed := &Error{Command: args[0], ExitCode: exit.ExitCode(), Stderr: stderr.String()}
		// git often says only that it could not write.
		if !IsDiskFull(failed) && strings.Contains(failed.Stderr, "write") && isFull(c.dir) {
			failed.Stderr = strings.TrimSpace(failed.Stderr) + ": No space left on device"
		}
		return explain(failed)
	}
	if errors.Is(err, exec.ErrNotFound) {
		return fault.New(fault.Other, "git is not installed").Next("install git %s or newer", oldestVersion)
	}
	return err
}

// terminate lets git remove its lock files, and also ends the filters and downloads that it has started.
func terminate(git *os.Process) error {
	if err := git.Signal(syscall.SIGTERM); err != nil {
		return err
	}
	_ = syscall.Kill(-git.Pid, syscall.SIGTERM) // one that may prompt leads no group
	return nil
}

var missingObject = text.Pattern(`bad (tree )?object|(nonexistent|invalid|missing (blob|tree|commit)) object|not a valid object|Needed a single revision|unable to read (tree|sha1|[0-9a-f]{40})|Blob not found|[0-9a-f]{40} - not something we can merge|not a tree object|[Cc]ould not parse (commit|object|tree)|unable to parse (commit|object)|Could not read [0-9a-f]{40}|could not get object info|unable to get type of object|unable to find [0-9a-f]{40}`)

// IsMissingObject reports whether git failed for lack of an object.
func IsMissingObject(err error) bool {
	failed, ok := errors.AsType[*Error](err)
	return ok && missingObject().MatchString(failed.Stderr)
}

// explain adds the way on, for the failures that come of the repository's state and not of the command.
func explain(failed *Error) error {
	switch {
	case strings.Contains(failed.Stderr, "from promisor remote"):
		return fault.New(fault.Other, "%w", failed).
			Next("this partial clone has to fetch files; do that again when its remote can be reached")
	case IsMissingObject(failed):
		return fault.New(fault.Other, "%w", failed).
			Next("a `git gc --prune=now` may have removed an object in use; run `glider doctor --fix`, then try again")
	}
	return failed
}

// isFull allows for the little that git frees as it gives up.
func isFull(dir string) bool {
	var disk syscall.Statfs_t
	return syscall.Statfs(dir, &disk) == nil && disk.Blocks > 0 && disk.Bavail*uint64(disk.Bsize) < 1<<20
}

func (c command) output(ctx context.Context, args ...string) (string, error) {
	var stdout strings.Builder
	err := c.stream(ctx, &stdout, args...)
	return stdout.String(), err
}

func (c command) run(ctx context.Context, args ...string) error {
	return c.stream(ctx, io.Discard, args...)
}

// line returns output that is one line.
func (c command) line(ctx context.Context, args ...string) (string, error) {
	out, err := c.output(ctx, args...)
	return strings.TrimSuffix(out, "\n"), err
}

// optional is line for a command that exits 1 when there is no such thing.
func (c command) optional(ctx context.Context, args ...string) (string, error) {
	out, err := c.line(ctx, args...)
	if exitedWith(err, 1) {
		return "", nil
	}
	return out, err
}

// records returns output that git ended with NUL bytes.
func (c command) records(ctx context.Context, args ...string) ([]string, error) {
	out, err := c.output(ctx, args...)
	if out == "" {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00"), err
}

func joinRecords[S ~string](records []S) string { return joinPrefixed("", records) }

func joinPrefixed[S ~string](prefix string, records []S) string {
	var joined strings.Builder
	for _, record := range records {
		joined.WriteString(prefix + string(record) + "\x00")
	}
	return joined.String()
}

// IsRefusal reports whether git declined to overwrite or merge something, as opposed to failing.
func IsRefusal(err error) bool {
	failed, ok := errors.AsType[*Error](err)
	return ok && slices.ContainsFunc([]string{
		"Cannot merge", "would be overwritten", "would be removed", "would lose", "resolve your current index",
		"does not match index", "already exists in",
	}, func(words string) bool { return strings.Contains(failed.Stderr, words) })
}
