package runner

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/data/config"
	"glider/internal/engine/project"
	"glider/internal/lib/fault"
	"glider/internal/lib/shell"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/internal/proc/hermetic"
	"glider/internal/proc/sandbox"
	"glider/internal/proc/worktree"
	"glider/internal/rules/toolchain"
	"glider/queue"
	"glider/verify"
)

// Inputs is everything that goes into a prepared worktree.
type Inputs struct {
	Commit queue.Commit
	// Base is the commit that the work started from. The default is Commit.
	Base   queue.Commit
	copies []verify.Path
	setup  []config.Step
	reach  []verify.Pattern
	// Recipe changes with the setup commands, their variables and the copied files. SetupKey also changes with
	// the manifests and the files that the commands name, which setup may look for without finding them.
	Recipe   string
	SetupKey string
	// ForDelegate says that all which differs from the inputs afterwards will be judged.
	ForDelegate bool
}

// Gather collects the inputs for a commit. reach is the part of the repository that the work is about,
// which picks among setup steps that name paths; none means all of it.
func Gather(ctx context.Context, p *project.Project, commit queue.Commit, reach []verify.Pattern) (Inputs, error) {
	if len(reach) == 0 {
		reach = []verify.Pattern{verify.Everything}
	}
	inputs := Inputs{Commit: commit, reach: reach, setup: config.StepsWithin(p.Config.Setup, reach)}
	var err error
	if inputs.copies, err = worktree.FindCopies(ctx, p.Repo, p.Config.Copy); err != nil {
		return inputs, err
	}
	digest := sha256.New()
	fmt.Fprintf(digest, "%#v %q %s %q\n", inputs.setup, p.Config.Keep, p.Config.Env, p.Config.Sandbox.Readable)
	// What passed with more in reach has not passed with less.
	s := p.Config.Sandbox
	fmt.Fprintf(digest, "%s %t %s %q %q\n", s.Mode, s.HidesSecrets(), s.Network, s.Hidden, s.Connect)
	for _, file := range inputs.copies {
		if info, err := os.Stat(filepath.Join(p.Repo.Root, string(file))); err == nil {
			fmt.Fprintf(digest, "%q %d %d\n", file, info.Size(), info.ModTime().UnixNano())
		}
	}
	inputs.Recipe = fmt.Sprintf("%x", digest.Sum(nil))
	if len(inputs.setup) > 0 {
		files, err := p.Repo.Files(ctx, commit)
		if err != nil {
			return inputs, err
		}
		named := namedFiles(inputs.setup)
		maps.DeleteFunc(files, func(file verify.Path, _ git.Entry) bool {
			return !toolchain.IsManifest(file) &&
				!slices.ContainsFunc(named, func(name verify.Path) bool { return name.Contains(file) })
		})
		for _, file := range slices.Sorted(maps.Keys(files)) {
			fmt.Fprintf(digest, "%q %v\n", file, files[file])
		}
	}
	inputs.SetupKey = fmt.Sprintf("%x", digest.Sum(nil))
	return inputs, nil
}

// namedFiles returns each word of the commands as a path,
// so that a script or a list that one names counts as its input.
func namedFiles(steps []config.Step) []verify.Path {
	var named []verify.Path
	for _, step := range steps {
		for _, word := range shell.Names(step.Run) {
			if file := verify.Path(path.Join(string(step.Dir), word)); file != verify.Root {
				named = append(named, file)
			}
		}
	}
	return named
}

// Prepare makes the runner's worktree hold exactly the inputs, and leases one if it has none.
func (r *Runner) Prepare(ctx context.Context, inputs Inputs) (err error) {
	if r.unconfined != nil {
		return r.unconfined
	}
	if r.Slot == nil {
		if r.Slot, err = r.Project.Pool().Lease(); err != nil {
			return err
		}
	}
	if r.Confined {
		go sandbox.GivenNamespaces() //nolint:errcheck // tried ahead, while the worktree is scanned
	}
	err = r.prepare(ctx, inputs)
	if failed, isSetups := errors.AsType[*SetupError](err); isSetups && failed.wasCheck {
		return r.prepareByWayOfCommitted(ctx, inputs, err)
	}
	return err
}

// prepareByWayOfCommitted is for a setup that failed with a check's rights, where nothing was known of what it runs.
// A run on the user's own commit shows that, and fills the caches.
func (r *Runner) prepareByWayOfCommitted(ctx context.Context, inputs Inputs, failure error) error {
	committed, err := r.committed(ctx)
	if err != nil || committed == "" {
		return cmp.Or(err, failure)
	}
	own, err := Gather(ctx, r.Project, committed, inputs.reach)
	if err != nil || r.witness().Vouches(ctx, r.Project.Repo, committed, own.SetupKey) {
		return cmp.Or(err, failure)
	}
	warnings := r.Warnings
	if err := r.prepare(ctx, own); err != nil {
		r.Warnings = warnings
		r.use(inputs)
		return failure
	}
	r.Warnings = slices.DeleteFunc(r.Warnings, func(warning string) bool {
		return strings.HasPrefix(warning, "the setup `")
	})
	return r.prepare(ctx, inputs)
}

func (r *Runner) use(inputs Inputs) {
	if inputs.Commit != r.inputs.Commit {
		r.lastCommitted = nil
	}
	if inputs.Base != r.inputs.Base || inputs.Base == "" {
		r.sources = nil
	}
	r.inputs = inputs
}

func (r *Runner) witness() worktree.Witness {
	return worktree.Witness(filepath.Join(r.Project.Caches(), "setup-reads"))
}

func (r *Runner) prepare(ctx context.Context, inputs Inputs) error {
	r.use(inputs)
	go r.Refs() //nolint:errcheck // read ahead, while the worktree is scanned
	recipe := worktree.Recipe{Commit: inputs.Commit, Copies: inputs.copies, SetupKey: inputs.SetupKey, Refs: r.shownRefs}
	recipe.ForDelegate = inputs.ForDelegate
	// A supervisor that cannot be started ahead is started, or reported, by the first command.
	recipe.Scanned = func() { _ = r.standBy() }
	for _, folder := range r.Project.Config.Keep {
		recipe.Keep = append(recipe.Keep, verify.Path(folder))
	}
	ranOnCommitted := false
	if len(inputs.setup) > 0 {
		recipe.Setup = func() (err error) {
			ranOnCommitted, err = r.setUp(ctx, func(string) {})
			return err
		}
	}
	r.Logf("preparing %.12s in %s", inputs.Commit, r.Slot.Root)
	reverted, err := r.Slot.Prepare(ctx, recipe)
	if len(reverted) > 0 {
		r.Warn("setup changed tracked files, which were put back: %s", text.List(reverted))
	}
	if err == nil && ranOnCommitted {
		_ = r.witness().Remember(r.Slot, inputs.SetupKey) // with no record, a result's setup has only a check's rights
	}
	return err
}

func (r *Runner) shownRefs() (git.RefList, error) {
	refs, err := r.Refs()
	if r.Branch == "" || r.inputs.Base == "" {
		return refs, err
	}
	return refs.With(r.Branch, r.inputs.Base), err
}

// setUp gives setup the network and the user's logins only while it runs what the user committed.
// starting hears of each command.
func (r *Runner) setUp(ctx context.Context, starting func(command string)) (isCommitted bool, err error) {
	committed, err := r.committed(ctx)
	if err != nil {
		return false, err
	}
	isCommitted, role := committed == r.inputs.Commit, hermetic.Setup
	if !isCommitted && !r.witness().Vouches(ctx, r.Project.Repo, r.inputs.Commit, r.inputs.SetupKey) {
		role = hermetic.Check
		r.Logf("setup may run what you have not committed, so it has only a check's network, and no login")
	}
	for _, step := range r.inputs.setup {
		starting(step.Run)
		result, err := r.stepAs(ctx, role, Setup, step)
		if err != nil {
			return false, err
		}
		if result.ExitCode != 0 {
			failure := &SetupError{CheckResult: result, wasCheck: role == hermetic.Check}
			return false, fault.New(fault.NoResult, "%w", failure).Next("fix `setup` in %s", config.File)
		}
	}
	return isCommitted, nil
}

// SetupError is a setup command that failed.
type SetupError struct {
	queue.CheckResult

	// wasCheck is true if it had only a check's rights.
	wasCheck bool
}

func (e *SetupError) Error() string {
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
