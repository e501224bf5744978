package gate

import (
	"context"
	"slices"

	"glider/internal/data/trailer"
	"glider/internal/engine/runner"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/internal/rules/holds"
	"glider/queue"
	"glider/verify"
)

// Standing is what a commit's trailers show of it.
type Standing string

// The standings.
const (
	InScope      Standing = "in_scope"
	Refused      Standing = "violation"
	NotCheckable Standing = "not_checkable"
)

// CommitVerdict is one commit, judged by the terms that its trailers record.
type CommitVerdict struct {
	Commit   queue.Commit `json:"commit"`
	Subject  string       `json:"subject"`
	Task     string       `json:"task"`
	Standing Standing     `json:"status"`
	// Reason is that of the first hold of a commit that is refused.
	Reason     queue.Reason  `json:"reason"`
	Violations []verify.Path `json:"violations"`
	Detail     string        `json:"detail"`
	// Suppressions are those of all of the task's commits, on the last of them.
	Suppressions []queue.Suppression `json:"suppressions"`
}

// IsRefused reports whether the commit may not land.
func (v CommitVerdict) IsRefused() bool { return v.Standing == Refused }

var (
	// A squash quotes the messages of its commits, indented or not.
	taskLine = text.Pattern(`(?im)^[ \t]*` + string(trailer.Task) + `:[ \t]*(\S+)`)
	// GitHub and GitLab list the squashed commits as bullets, each a paragraph.
	squashBullets = text.Pattern(`(?s)\n\n\* .*\n\n\* `)
)

const isSquash = "it is a squash of several commits, so no one scope applies"

// spanJudge judges the commits of one span.
type spanJudge struct {
	r *runner.Runner
	// ofTask holds the commits that name each task.
	ofTask map[string][]git.Logged
}

// JudgeHistory judges each commit in the span that names a task. It needs no queue.
// It runs nothing, so it leaves out the checks, the hooks and the verifiers.
func JudgeHistory(ctx context.Context, r *runner.Runner, span Span) ([]CommitVerdict, error) {
	commits, err := r.Project.Repo.Log(ctx, span.To, span.Base)
	if err != nil {
		return nil, err
	}
	j := spanJudge{r: r, ofTask: map[string][]git.Logged{}}
	for _, commit := range commits {
		for _, id := range trailer.Task.In(commit) {
			j.ofTask[id] = append(j.ofTask[id], commit)
		}
	}
	verdicts := []CommitVerdict{}
	for _, commit := range commits {
		mentions := taskLine().FindAllStringSubmatch(commit.Message, -1)
		if len(mentions) == 0 {
			continue
		}
		verdict := CommitVerdict{
			Commit: commit.Commit, Subject: commit.Subject(), Task: mentions[0][1], Standing: NotCheckable,
			Violations: []verify.Path{}, Suppressions: []queue.Suppression{},
		}
		if len(mentions) > 1 || len(trailer.Task.In(commit)) == 0 {
			verdict.Detail = isSquash
		} else if err := j.judge(ctx, &verdict, commit); err != nil {
			return nil, err
		}
		verdicts = append(verdicts, verdict)
	}
	return verdicts, nil
}

func (j spanJudge) judge(ctx context.Context, verdict *CommitVerdict, commit git.Logged) error {
	repo := j.r.Project.Repo
	if len(commit.Parents) == 0 && repo.IsShallow() {
		return fault.New(fault.Usage, "the parent of commit %.12s is not in this shallow clone", commit.Commit).
			Next("run `git fetch --unshallow`")
	}
	before, err := repo.Before(ctx, commit)
	if err != nil {
		return err
	}
	terms, err := j.termsOf(ctx, commit)
	if err != nil {
		return err
	}
	// A later commit of a task may take back a test of its own, so the tests are compared over all of them.
	evidence, err := Run(ctx, j.r, before, commit.Commit, terms.Without(Tests))
	if err != nil {
		return err
	}
	verdict.Standing = InScope
	if waivers := trailer.Skipped.In(commit); len(waivers) > 0 {
		verdict.Detail = "its checks were skipped: " + waivers[0]
	}
	if why := whyMixed(commit); why != "" && len(evidence.Violations) > 0 {
		verdict.Standing = NotCheckable
		verdict.Detail = why
		terms.Among = slices.DeleteFunc(evidence.Changed, func(path verify.Path) bool {
			return slices.Contains(evidence.Violations, path)
		})
		if evidence, err = Run(ctx, j.r, before, commit.Commit, terms.Without(Tests)); err != nil {
			return err
		}
	}
	held := holds.Of(evidence, terms.Grants)
	if len(held) == 0 {
		if held, err = j.judgeWhole(ctx, verdict, commit); err != nil {
			return err
		}
	}
	if len(held) > 0 {
		verdict.Standing = Refused
		verdict.Reason = held[0].Reason
		verdict.Detail = holds.Summary(held)
		verdict.Violations = append(verdict.Violations, evidence.Violations...)
	}
	return nil
}

// judgeWhole compares the tests before and after all of a task's commits, once it is given the last of them.
func (j spanJudge) judgeWhole(ctx context.Context, verdict *CommitVerdict, commit git.Logged) ([]queue.Hold, error) {
	repo := j.r.Project.Repo
	all := j.ofTask[trailer.Task.In(commit)[0]]
	if all[len(all)-1].Commit != commit.Commit {
		return nil, nil
	}
	terms, err := j.termsOf(ctx, all...)
	if err != nil {
		return nil, err
	}
	changes, err := changesOf(ctx, repo, all)
	if err != nil {
		return nil, err
	}
	scope := j.r.Project.Config.ScopeOf(terms.Request)
	terms.Among = slices.DeleteFunc(git.Paths(changes), func(path verify.Path) bool { return !Permits(scope, path) })
	before, err := repo.Before(ctx, all[0])
	if err != nil {
		return nil, err
	}
	evidence, err := Run(ctx, j.r, before, commit.Commit, terms.Without(Scope, Sizes, Secrets))
	verdict.Suppressions = append(verdict.Suppressions, evidence.Suppressions...)
	return holds.Of(evidence, terms.Grants), err
}

// whyMixed says why a commit may hold more than its task's change, or returns "".
func whyMixed(commit git.Logged) string {
	switch {
	case len(trailer.Other.In(commit)) > 0:
		return "it also holds its author's own changes"
	case squashBullets().MatchString(commit.Message):
		return isSquash
	}
	return ""
}

// termsOf returns the terms that the commits' trailers record.
func (j spanJudge) termsOf(ctx context.Context, commits ...git.Logged) (terms Terms, err error) {
	for _, commit := range commits {
		terms.Request.AllowedPaths = append(terms.Request.AllowedPaths, pathsIn(trailer.Allowed, commit)...)
		terms.Request.DeniedPaths = append(terms.Request.DeniedPaths, pathsIn(trailer.Denied, commit)...)
		if len(trailer.Tests.In(commit)) > 0 {
			terms.Grants.AnyTests = true
		}
	}
	return terms.Without(Checks, Hooks, Verifiers).Accepting(ctx, j.r.Project.Repo, commits)
}

// pathsIn returns a trailer's paths. One that does not parse is left out, and so allows nothing.
func pathsIn(key trailer.Key, commit git.Logged) (paths []verify.Pattern) {
	for _, written := range key.In(commit) {
		if path, err := verify.ParsePattern(written); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// Accepting returns the terms with the large files and the secrets that the commits' trailers accept.
func (t Terms) Accepting(ctx context.Context, repo *git.Repo, commits []git.Logged) (_ Terms, err error) {
	for _, commit := range commits {
		t.Grants.LargePaths = append(t.Grants.LargePaths, trailer.Large.In(commit)...)
	}
	accepting := slices.DeleteFunc(slices.Clone(commits), func(commit git.Logged) bool {
		return len(trailer.Secret.In(commit)) == 0
	})
	t.Accepted, err = changesOf(ctx, repo, accepting)
	return t, err
}

func changesOf(ctx context.Context, repo *git.Repo, commits []git.Logged) (all []git.Change, _ error) {
	for _, commit := range commits {
		before, err := repo.Before(ctx, commit)
		if err != nil {
			return nil, err
		}
		changes, err := repo.Changes(ctx, before, commit.Commit)
		if err != nil {
			return nil, err
		}
		all = append(all, changes...)
	}
	return all, nil
}
