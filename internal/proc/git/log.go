package git

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"glider/internal/lib/durable"
	"glider/queue"
)

// Logged is a commit as the log describes it.
type Logged struct {
	Commit  queue.Commit
	Parents []queue.Commit
	Message string
	// Trailers holds the values of the message's trailers by lower-case key.
	Trailers map[string][]string
}

// Log returns the commits that tip has and none of the excluded commits has, oldest first.
func (r *Repo) Log(ctx context.Context, tip queue.Commit, excluded ...queue.Commit) ([]Logged, error) {
	revisions := string(tip) + "\n"
	for _, commit := range excluded {
		revisions += "^" + string(commit) + "\n"
	}
	return r.git.withInput(revisions).log(ctx, "--stdin")
}

func (c command) log(ctx context.Context, args ...string) ([]Logged, error) {
	const format = "--format=%H %P%x00%(trailers:only,unfold)%x00%B%x00"
	out, err := c.withConfig("trailer.separators=:").output(ctx, append([]string{
		"rev-list", "--reverse", "--topo-order", "--no-commit-header", "--encoding=UTF-8", format,
	}, args...)...)
	var commits []Logged
	for fields := strings.Split(out, "\x00"); len(fields) > 3; fields = fields[3:] {
		hashes := strings.Fields(fields[0])
		logged := Logged{Commit: queue.Commit(hashes[0]), Message: fields[2], Trailers: map[string][]string{}}
		for _, parent := range hashes[1:] {
			logged.Parents = append(logged.Parents, queue.Commit(parent))
		}
		for line := range strings.Lines(fields[1]) {
			key, value, _ := strings.Cut(line, ":")
			key = strings.ToLower(strings.TrimSpace(key))
			logged.Trailers[key] = append(logged.Trailers[key], strings.TrimSpace(value))
		}
		commits = append(commits, logged)
	}
	return commits, err
}

// LogOnly returns those of the commits that are here, without their history.
func (r *Repo) LogOnly(ctx context.Context, commits []queue.Commit) ([]Logged, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	var revisions strings.Builder
	for _, commit := range commits {
		revisions.WriteString(string(commit) + "\n")
	}
	return r.git.withInput(revisions.String()).log(ctx, "--no-walk", "--ignore-missing", "--stdin")
}

// Describe returns one commit.
func (r *Repo) Describe(ctx context.Context, commit queue.Commit) (Logged, error) {
	commits, err := r.git.withInput(string(commit)+"\n").log(ctx, "--no-walk", "--stdin")
	if err != nil || len(commits) != 1 {
		return Logged{}, cmp.Or(err, fmt.Errorf("%s is not a commit", commit))
	}
	return commits[0], nil
}

// Unpublished returns the commits of tip that neither known nor any remote-tracking branch has.
// known may be a commit that is not here.
func (r *Repo) Unpublished(ctx context.Context, tip, known queue.Commit) ([]Logged, error) {
	revisions := string(tip) + "\n"
	if here, _ := r.Resolve(ctx, string(known)); known != "" && here != "" {
		revisions += "^" + string(here) + "\n"
	}
	return r.git.withInput(revisions).log(ctx, "--stdin", "--not", "--remotes")
}

// MergeBase returns the commit at which two histories part, or "" if what is here of them does not meet.
func (r *Repo) MergeBase(ctx context.Context, a, b queue.Commit) (queue.Commit, error) {
	out, err := r.git.optional(ctx, "merge-base", string(a), string(b))
	return queue.Commit(out), err
}

// IsShallow reports whether the repository lacks part of its history.
func (r *Repo) IsShallow() bool { return durable.Exists(filepath.Join(r.Common, "shallow")) }

// Before returns what a commit's change is measured from: its first parent, or nothing.
func (r *Repo) Before(ctx context.Context, commit Logged) (queue.Commit, error) {
	if len(commit.Parents) > 0 {
		return commit.Parents[0], nil
	}
	return r.EmptyCommit(ctx)
}

// Subject returns the first line of the commit's message.
func (l Logged) Subject() string {
	subject, _, _ := strings.Cut(l.Message, "\n")
	return subject
}

// Subjects returns those of the latest commits that people made below a commit, newest first and without merges.
func (r *Repo) Subjects(ctx context.Context, commit queue.Commit, most int) (subjects []string, _ error) {
	// A long chain of tasks has as many snapshots on top.
	const deepest = "--max-count=200"
	out, err := r.git.output(ctx, "rev-list", deepest, "--no-merges", "--no-commit-header", "--encoding=UTF-8",
		"--format=%ce %s", "--end-of-options", string(commit), "--")
	for line := range strings.Lines(out) {
		if committer, subject, _ := strings.Cut(line, " "); committer != ownEmail && len(subjects) < most {
			subjects = append(subjects, strings.TrimSpace(subject))
		}
	}
	return subjects, err
}
