package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"glider/internal/data/config"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/internal/proc/hermetic"
	"glider/internal/proc/worktree"
	"glider/queue"
)

// setupRights says why setup has the network and the user's logins, or that it has not.
// It has them only while it runs what the user committed. The zero value is a setup that did not run.
type setupRights int

const (
	// ofUser is on a commit of the user's.
	ofUser setupRights = iota + 1
	// vouchedFor is on a result, of which setup sees nothing that the task wrote.
	vouchedFor
	ofCheck
)

func (r *Runner) witness() worktree.Witness {
	return worktree.Witness(filepath.Join(r.Project.Caches(), "setup-reads"))
}

// rightsOfSetup also returns the changes that have to be kept from it.
func (r *Runner) rightsOfSetup(ctx context.Context, mayBeVouchedFor bool) (setupRights, []git.Change, error) {
	committed, err := r.committed(ctx)
	if err != nil || committed == r.inputs.Commit {
		return ofUser, nil, err
	}
	changes, vouches := r.witness().Vouches(ctx, r.Project.Repo, r.inputs.Commit, r.inputs.SetupKey)
	if !vouches || !mayBeVouchedFor {
		return ofCheck, nil, nil
	}
	return vouchedFor, changes, nil
}

// learnSetup runs setup on the user's own commit if nothing is known of what it reads there, and reports whether
// that passed. It also fills the caches.
func (r *Runner) learnSetup(ctx context.Context, inputs Inputs) bool {
	committed, err := r.committed(ctx)
	if err != nil || committed == "" {
		return false
	}
	own, err := Gather(ctx, r.Project, committed, inputs.reach)
	if err != nil {
		return false
	}
	if _, isKnown := r.witness().Vouches(ctx, r.Project.Repo, committed, own.SetupKey); isKnown {
		return false
	}
	defer r.use(inputs)
	_, err = r.prepare(ctx, own, false)
	return err == nil
}

// setUp tells starting of each command.
func (r *Runner) setUp(ctx context.Context, rights setupRights, starting func(command string)) (err error) {
	r.isSettingUp = true
	r.leftInHome = nil
	_ = os.Remove(r.Slot.LeftRunning())
	defer func() { r.isSettingUp = false }()
	role := hermetic.Setup
	if rights == ofCheck {
		role = hermetic.Check
		r.Logf("setup may run what you have not committed, so it has only a check's network, and no login")
	} else if r.Confined {
		// One that fails may still have fetched what a delegate needs to mend it.
		defer func() { err = cmp.Or(err, r.caches().NoteSetup()) }()
	}
	for _, step := range r.inputs.setup {
		starting(step.Run)
		result, err := r.stepAs(ctx, role, Setup, step)
		if err != nil {
			return err
		}
		if result.ExitCode != 0 {
			failure := &SetupError{CheckResult: result, wasCheck: rights == ofCheck}
			return fault.New(fault.NoResult, "%w", failure).Next("fix `setup` in %s", config.File)
		}
	}
	return nil
}

// IsSetupFailure tells a tree on which setup fails from a fault of Glider's or the machine's.
func IsSetupFailure(err error) bool {
	_, failed := errors.AsType[*SetupError](err)
	return failed
}

// SetupError is a setup command that failed, or a service that did not start or did not last.
type SetupError struct {
	queue.CheckResult

	// wasCheck is true if it had only a check's rights.
	wasCheck bool
	// ofService is all that there is to say of a service.
	ofService string
}

func (e *SetupError) Error() string {
	if e.ofService != "" {
		return e.ofService
	}
	failure := fmt.Sprintf("the setup command `%s` failed with exit code %d: %s",
		text.Headline(e.Command, 80), e.ExitCode, Cause(e.Output))
	if e.Lacked != "" {
		failure += "; it " + e.Lacked
	}
	if e.wasCheck && (e.Lacked != "" || lacksLogin().MatchString(e.Output) || LacksNetwork(e.Output)) {
		failure += " (it may run what you have not committed, so it had only a check's network, and no login)"
	}
	return failure
}
