package runner

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"glider/internal/data/config"
	"glider/internal/engine/project"
	"glider/internal/lib/durable"
	"glider/internal/lib/shell"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/internal/proc/worktree"
	"glider/internal/rules/toolchain"
	"glider/queue"
	"glider/verify"
)

// Inputs is everything that goes into a prepared worktree.
type Inputs struct {
	Commit queue.Commit
	// Base is the commit that the work started from. The default is Commit.
	Base     queue.Commit
	copies   []verify.Path
	setup    []config.Step
	services []config.Service
	reach    []verify.Pattern
	// Recipe changes with the setup commands, the services, their variables and the copied files. SetupKey also changes
	// with the manifests and the files that the commands name, which setup may look for without finding them.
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
	inputs.services = config.ServicesWithin(p.Config.Services, reach)
	var err error
	if inputs.copies, err = worktree.FindCopies(ctx, p.Repo, p.Config.Copy); err != nil {
		return inputs, err
	}
	digest := sha256.New()
	fmt.Fprintf(digest, "%#v %q %s %q\n", inputs.setup, p.Config.Keep, p.Config.Env, p.Config.Sandbox.Readable)
	// What passed with more in reach has not passed with less.
	s := p.Config.Sandbox
	fmt.Fprintf(digest, "%s %t %s %q %q\n", s.Mode, s.HidesSecrets(), s.Network, s.Hidden, s.Connect)
	for _, service := range inputs.services {
		fmt.Fprintf(digest, "%#v\n", service)
	}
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

// WithoutSetup returns the inputs for files on which setup cannot run.
func (i Inputs) WithoutSetup() Inputs {
	i.setup = nil
	i.SetupKey += " without setup"
	return i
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
func (r *Runner) Prepare(ctx context.Context, inputs Inputs) error {
	if err := r.lease(); err != nil {
		return err
	}
	r.StopServices()
	// Only the last try's warnings are about the outcome.
	warnings := slices.Clone(r.Warnings)
	rights, err := r.prepare(ctx, inputs, true)
	if IsSetupFailure(err) && rights == ofCheck && r.learnSetup(ctx, inputs) {
		r.Warnings = slices.Clone(warnings)
		rights, err = r.prepare(ctx, inputs, true)
	}
	if rights == vouchedFor && (IsSetupFailure(err) || errors.Is(err, worktree.ErrWantedWithheld)) {
		r.Warnings = warnings
		_, err = r.prepare(ctx, inputs, false)
	}
	return err
}

func (r *Runner) lease() (err error) {
	if r.unconfined != nil || r.Slot != nil {
		return r.unconfined
	}
	r.Slot, err = r.Project.Pool().Lease()
	return err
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

// prepare returns the rights with which setup ran, if it did.
func (r *Runner) prepare(ctx context.Context, inputs Inputs, mayBeVouchedFor bool) (rights setupRights, _ error) {
	r.use(inputs)
	go r.Refs() //nolint:errcheck // read ahead, while the worktree is scanned
	recipe := worktree.Recipe{Commit: inputs.Commit, Copies: inputs.copies, SetupKey: inputs.SetupKey, Refs: r.shownRefs}
	// With no sandbox, a service may have written there since the last snapshot.
	recipe.ForDelegate = inputs.ForDelegate && (r.Confined || len(r.Project.Config.Services) == 0)
	// Now that the user has committed what setup ran, what it fetches can last.
	recipe.Anew = durable.Exists(r.Slot.SetupLayer()) && r.isUsersCommit(ctx)
	r.inLayer = 0
	// A supervisor that cannot be started ahead is started, or reported, by the first command.
	recipe.Scanned = func() { _ = r.standBy() }
	for _, folder := range r.Project.Config.Keep {
		recipe.Keep = append(recipe.Keep, verify.Path(folder))
	}
	if len(inputs.setup) > 0 {
		recipe.Withheld = func() (changes []git.Change, err error) {
			rights, changes, err = r.rightsOfSetup(ctx, mayBeVouchedFor)
			return changes, err
		}
		recipe.Setup = func() error { return r.setUp(ctx, rights, func(string) {}) }
	}
	r.Logf("preparing %.12s in %s", inputs.Commit, r.Slot.Root)
	reverted, err := r.Slot.Prepare(ctx, recipe)
	if len(reverted) > 0 {
		r.Warn("setup changed tracked files, which were put back: %s", text.List(reverted))
	}
	if err == nil && rights == ofUser {
		_ = r.witness().Remember(r.Slot, inputs.SetupKey) // with no record, a result's setup has only a check's rights
	}
	return rights, err
}

func (r *Runner) shownRefs() (git.RefList, error) {
	refs, err := r.Refs()
	if r.Branch == "" || r.inputs.Base == "" {
		return refs, err
	}
	return refs.With(r.Branch, r.inputs.Base), err
}
