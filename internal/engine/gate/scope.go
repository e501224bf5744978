package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

// Judgement is a change, and the part of it that breaks its scope.
type Judgement struct {
	Changes    []git.Change
	Violations []verify.Violation
}

// Judge applies a scope to the change from..to.
func Judge(ctx context.Context, repo *git.Repo, scope verify.Scope, from, to queue.Commit) (Judgement, error) {
	changes, err := repo.Changes(ctx, from, to)
	if err != nil {
		return Judgement{}, err
	}
	return judgeChanges(ctx, repo, scope, changes, to)
}

func judgeChanges(
	ctx context.Context, repo *git.Repo, scope verify.Scope, changes []git.Change, to queue.Commit,
) (_ Judgement, err error) {
	var links map[verify.Path]string
	kinds := make([]verify.Change, len(changes))
	for i, change := range changes {
		kinds[i] = verify.Change{Path: change.Path, Before: change.Before.Kind(), After: change.After.Kind()}
		if kinds[i].After == verify.Symlink && links == nil {
			if links, err = repo.Symlinks(ctx, to); err != nil {
				return Judgement{}, err
			}
		}
	}
	return Judgement{Changes: changes, Violations: scope.Judge(kinds, links)}, nil
}

func (g *passage) judgeScope(ctx context.Context) error {
	p := g.r.Project
	judgement, err := judgeChanges(ctx, p.Repo, p.Config.ScopeOf(g.terms.Request), g.changes, g.to)
	if err != nil {
		return err
	}
	judgement.addNested(judgement.stillNested(g.terms.Nested))
	judgement.record(&g.evidence)
	return nil
}

// JudgeResult judges the scope of the task's result and writes the outcome into the task.
// nested lists the repositories that were found in the worktree, of which a commit shows no trace.
func JudgeResult(
	ctx context.Context, repo *git.Repo, scope verify.Scope, task *queue.Task, nested []verify.Path,
) (Judgement, error) {
	judgement, err := Judge(ctx, repo, scope, task.Start, task.Result)
	if err != nil {
		return judgement, err
	}
	judgement.addNested(slices.Concat(nested, judgement.stillNested(TermsOf(task).Nested)))
	judgement.record(&task.Evidence)
	return judgement, nil
}

// stillNested returns those of the nested repositories in which the change has files.
func (j Judgement) stillNested(folders []verify.Path) []verify.Path {
	return slices.DeleteFunc(slices.Clone(folders), func(folder verify.Path) bool {
		return !slices.ContainsFunc(j.Changes, func(change git.Change) bool { return folder.Contains(change.Path) })
	})
}

func (j *Judgement) addNested(folders []verify.Path) {
	for _, folder := range folders {
		j.Violations = append(j.Violations, verify.Violation{Path: folder, Cause: verify.NestedRepository})
	}
}

func (j Judgement) record(evidence *queue.Evidence) {
	evidence.Changed = git.Paths(j.Changes)
	evidence.Violations = nil
	evidence.ViolationCauses = nil
	evidence.ViolationSummary = j.Summary()
	for _, violation := range j.Violations {
		if evidence.ViolationCauses == nil {
			evidence.ViolationCauses = map[verify.Path]verify.Cause{}
		}
		if evidence.ViolationCauses[violation.Path] == "" {
			evidence.Violations = append(evidence.Violations, violation.Path)
		}
		evidence.ViolationCauses[violation.Path] = violation.Cause
	}
}

// Permits reports whether the scope lets a file be written at that path.
func Permits(scope verify.Scope, path verify.Path) bool {
	return len(scope.Judge([]verify.Change{{Path: path, After: verify.File}}, nil)) == 0
}

// Explain puts a cause into words that follow a path.
func Explain(cause verify.Cause) string {
	return map[verify.Cause]string{
		verify.OutsideScope:     "outside the allowed paths",
		verify.DeniedPath:       "a denied path",
		verify.ProtectedPath:    "protected, so it has to be allowed by name",
		verify.ReadOnlyTask:     "the task is read-only",
		verify.EscapingSymlink:  "a symlink that points out of the repository",
		verify.NestedRepository: "a nested git repository",
		verify.InsideSubmodule:  "inside a submodule",
	}[cause]
}

// Summary says in one line what was done that may not be.
func (j Judgement) Summary() string {
	const most = 5
	var parts []string
	for _, violation := range j.Violations[:min(most, len(j.Violations))] {
		verb := "made"
		if i := slices.IndexFunc(j.Changes, func(c git.Change) bool { return c.Path == violation.Path }); i >= 0 {
			verb = j.Changes[i].Verb()
		}
		parts = append(parts, fmt.Sprintf("%s %s (%s)", verb, text.Inline(string(violation.Path)), Explain(violation.Cause)))
	}
	if len(j.Violations) > most {
		parts = append(parts, fmt.Sprintf("and %d more", len(j.Violations)-most))
	}
	return strings.Join(parts, "; ")
}

// Paths returns the paths that break the scope.
func (j Judgement) Paths() []verify.Path {
	paths := []verify.Path{}
	for _, violation := range j.Violations {
		paths = append(paths, violation.Path)
	}
	return paths
}

// Among returns the judgement with only the violations at those paths.
func (j Judgement) Among(paths []verify.Path) Judgement {
	j.Violations = slices.DeleteFunc(slices.Clone(j.Violations), func(violation verify.Violation) bool {
		return !slices.Contains(paths, violation.Path)
	})
	return j
}
