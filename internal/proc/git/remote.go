package git

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"glider/internal/lib/fault"
	"glider/queue"
)

// Remote is one of the repository's remotes.
type Remote struct {
	Name string
	// HasPushURL is true if the remote is pushed to at another address, and that one is meant. It may be a fork's.
	HasPushURL bool
	// Login is nil if git is to use the user's own keys or helpers.
	Login *Login
}

// Login is what git gives to one server, and to no other.
type Login struct {
	// Origin is the server's scheme and host, with any port.
	Origin, User string
	// Token is a function so that no print of a struct can show it.
	Token func() string
}

// RemoteURL returns where a remote is fetched from, or pushed to, after any `insteadOf`.
func (r *Repo) RemoteURL(ctx context.Context, name string, push bool) (string, error) {
	if push {
		return r.git.line(ctx, "remote", "get-url", "--push", "--", name)
	}
	return r.git.line(ctx, "remote", "get-url", "--", name)
}

// reaching asks for no password. The empty helper keeps the user's own from storing the token.
func (r *Repo) reaching(remote Remote) command {
	git := r.git.withEnv("GIT_TERMINAL_PROMPT=0")
	if remote.Login == nil {
		git.mayPrompt = true // for an SSH key's passphrase
		return git
	}
	helper := "credential." + remote.Login.Origin + ".helper="
	const answer = `!f() { test "$1" != get || printf 'username=%s\npassword=%s\n' "$GLIDER_USER" "$GLIDER_TOKEN"; }; f`
	return git.withConfig(helper, helper+answer).
		withEnv("GLIDER_USER="+remote.Login.User, "GLIDER_TOKEN="+remote.Login.Token())
}

// Fetch returns the tip of a remote's branch, with its objects, or "" if there is no such branch.
// It moves the remote-tracking branch, as any fetch does, and nothing else.
func (r *Repo) Fetch(ctx context.Context, remote Remote, branch queue.Branch) (queue.Commit, error) {
	tracking := fmt.Sprintf("refs/remotes/%s/%s", remote.Name, branch)
	source, err := r.source(ctx, remote)
	if err != nil {
		return "", err
	}
	err = r.reaching(remote).run(ctx, "fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head",
		"--no-recurse-submodules", "--refmap=", "--", source, fmt.Sprintf("+%s:%s", branchRef(branch), tracking))
	if failed, ok := errors.AsType[*Error](err); ok && strings.Contains(failed.Stderr, "couldn't find remote ref") {
		return "", nil
	}
	if err != nil {
		return "", unreachable(remote, err)
	}
	return r.Resolve(ctx, tracking)
}

func (r *Repo) source(ctx context.Context, remote Remote) (string, error) {
	if remote.HasPushURL {
		return r.RemoteURL(ctx, remote.Name, true)
	}
	return remote.Name, nil
}

// ErrPushedMeanwhile is a remote branch that is no longer where it was seen.
var ErrPushedMeanwhile = errors.New("someone has pushed to the branch meanwhile")

// Push moves a remote's branch to the commit, but only from the tip that was seen, which is "" for a new branch.
func (r *Repo) Push(ctx context.Context, remote Remote, branch queue.Branch, seen, commit queue.Commit) error {
	git := r.reaching(remote)
	settings, err := r.Settings()
	if err != nil {
		return err
	}
	// git runs no hook here, and it is the pre-push hook that would send large files.
	if settings.Get("filter.lfs.clean")+settings.Get("filter.lfs.process") != "" {
		if err := r.pushLargeFiles(ctx, remote, commit); err != nil {
			return unreachable(remote, err)
		}
	}
	out, err := git.output(ctx, "push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no",
		fmt.Sprintf("--force-with-lease=%s:%s", branchRef(branch), seen),
		"--", remote.Name, fmt.Sprintf("%s:%s", commit, branchRef(branch)))
	switch {
	case err == nil:
		return nil
	case strings.Contains(out, "(stale info)"):
		return ErrPushedMeanwhile
	}
	for line := range strings.Lines(out) {
		if strings.HasPrefix(line, "!") {
			err = fmt.Errorf("%w; %s", err, strings.TrimSpace(line[strings.LastIndexByte(line, '\t')+1:]))
		}
	}
	return unreachable(remote, err)
}

func (r *Repo) pushLargeFiles(ctx context.Context, remote Remote, commit queue.Commit) error {
	found, err := r.git.optional(ctx, "grep", "-l", "filter=lfs", string(commit), "--", ":(top,glob)**/.gitattributes")
	if err != nil || found == "" {
		return err
	}
	return r.reaching(remote).run(ctx, "lfs", "push", remote.Name, string(commit))
}

func unreachable(remote Remote, err error) error {
	return fault.New(fault.Other, "%w", err).
		Next("check that you can fetch from and push to %s, and that the token may write there", remote.Name)
}

// CommitMerge is CommitAsUser for a commit with two parents.
func (r *Repo) CommitMerge(
	ctx context.Context, content, first, second queue.Commit, message string,
) (queue.Commit, error) {
	return r.commitAsUser(ctx, content, second, message, "-p", string(first))
}
