package merge

import (
	"strings"

	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/queue"
	"glider/verify"
)

// Options say how a task lands. The zero value lands it on its target.
type Options struct {
	Message string
	// Signoff adds the user's sign-off, even if the config does not.
	Signoff bool
	// Into is an existing branch to land on, and NewBranch one to create for it.
	Into, NewBranch queue.Branch
	// Stage leaves the change in the index, for the user to commit.
	Stage bool
	// InScopeOnly drops the changes that break the scope.
	InScopeOnly bool
	// Only names the files, folders or globs whose changes land. It is for one task.
	Only []verify.Path
	// SkipChecks waives checks and verifiers, never scope. Waiver is the reason, which it needs.
	SkipChecks bool
	Waiver     string
	// Expect, if set, is the result that was reviewed. Any other is refused.
	Expect queue.Commit
	// OneByOne checks and lands each of several tasks by itself.
	OneByOne bool
	// Progress, if set, hears what a train is doing.
	Progress func(stage string)
}

// Validate refuses options that contradict each other.
func (o Options) Validate() error {
	hasReason := strings.TrimSpace(o.Waiver) != ""
	landsElsewhere := o.Into != "" || o.Stage
	switch {
	case o.SkipChecks != hasReason:
		return fault.New(fault.Usage, "%s and %s go together", advice.SkipChecks, advice.Reason).
			Next("pass both: %s %s", advice.SkipChecks, advice.Reason.As("TEXT"))
	case o.NewBranch != "" && landsElsewhere:
		return fault.New(fault.Usage, "%s cannot go with %s or %s", advice.NewBranch, advice.Into, advice.Stage).
			Next("leave one of them out")
	case len(o.Only) > 0 && o.InScopeOnly:
		return fault.New(fault.Usage, "%s cannot go with --in-scope-only", advice.Only).Next("leave one of them out")
	case o.Stage && o.Message != "":
		return fault.New(fault.Usage, "%s makes no commit, so it takes no message", advice.Stage).
			Next("give the message to `git commit`")
	case o.Stage && o.Signoff:
		return fault.New(fault.Usage, "%s makes no commit, so there is nothing to sign off", advice.Stage).
			Next("use `git commit --signoff`")
	}
	return nil
}

// allowsTrain reports whether several tasks may land at once.
// A waiver runs no check, staged tasks make no commit, and a train lands its tasks whole.
func (o Options) allowsTrain() bool {
	return !o.OneByOne && !o.Stage && !o.SkipChecks && len(o.Only) == 0
}
