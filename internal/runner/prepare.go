package runner

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/config"
	"glider/internal/fault"
	"glider/internal/git"
	"glider/internal/project"
	"glider/internal/text"
	"glider/internal/worktree"
	"glider/queue"
	"glider/verify"
)

// Inputs is everything that goes into a prepared worktree.
type Inputs struct {
	Commit queue.Commit
	copies []verify.Path
	setup  []config.Step
	// SetupKey changes with the setup commands, the files that they read, and the copied files.
	SetupKey string
}

// What package managers read. A change to any of these runs setup again.
var manifests = []string{
	"package.json", "package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "pnpm-workspace.yaml", "bun.lock*",
	".npmrc", ".yarnrc*", ".nvmrc", "deno.json*", "deno.lock", "*.patch", "go.mod", "go.sum", "go.work", "Cargo.toml", "Cargo.lock",
	"pyproject.toml", "setup.py", "setup.cfg", "requirements*.txt", "Pipfile*", "poetry.lock", "uv.lock", ".python-version",
	"Gemfile*", "*.gemspec", "composer.json", "composer.lock", "mix.exs", "mix.lock", "Podfile*", "pom.xml", "*.gradle", "*.gradle.kts", "*.csproj",
	"Makefile", "Taskfile.y*ml", "justfile", ".tool-versions", "mise.toml",
}

// Gather collects the inputs for a commit. reach is the part of the repository that the work is about,
// which picks among setup steps that name paths; none means all of it.
func Gather(p *project.Project, commit queue.Commit, reach []verify.Path) (Inputs, error) {
	if len(reach) == 0 {
		reach = []verify.Path{verify.Root}
	}
	inputs := Inputs{Commit: commit, setup: config.StepsFor(p.Config.Setup, reach)}
	var err error
	if inputs.copies, err = worktree.FindCopies(p.Repo, p.Config.Copy); err != nil {
		return inputs, err
	}
	digest := sha256.New()
	fmt.Fprintf(digest, "%#v %q\n", inputs.setup, p.Config.Keep)
	for _, file := range inputs.copies {
		if info, err := os.Stat(filepath.Join(p.Repo.Root, string(file))); err == nil {
			fmt.Fprintf(digest, "%q %d %d\n", file, info.Size(), info.ModTime().UnixNano())
		}
	}
	if len(inputs.setup) > 0 {
		files, err := p.Repo.Files(commit)
		if err != nil {
			return inputs, err
		}
		named := namedFiles(inputs.setup)
		maps.DeleteFunc(files, func(file verify.Path, _ git.Entry) bool {
			return !isManifest(file) && !slices.ContainsFunc(named, func(name verify.Path) bool { return name.Contains(file) })
		})
		for _, file := range slices.Sorted(maps.Keys(files)) {
			fmt.Fprintf(digest, "%q %v\n", file, files[file])
		}
	}
	inputs.SetupKey = fmt.Sprintf("%x", digest.Sum(nil))
	return inputs, nil
}

func isManifest(file verify.Path) bool {
	name := path.Base(string(file))
	return slices.ContainsFunc(manifests, func(pattern string) bool {
		prefix, suffix, hasStar := strings.Cut(pattern, "*")
		return name == pattern || hasStar && strings.HasPrefix(name, prefix) && strings.HasSuffix(name[len(prefix):], suffix)
	})
}

// namedFiles returns each word of the commands as a path, so that a script or a list that one names counts as its input.
func namedFiles(steps []config.Step) []verify.Path {
	var named []verify.Path
	for _, step := range steps {
		for _, word := range strings.FieldsFunc(step.Run, func(r rune) bool { return strings.ContainsRune(" \t\n;&|<>()'\"=`", r) }) {
			if file := verify.Path(path.Join(string(step.Dir), word)); file != verify.Root {
				named = append(named, file)
			}
		}
	}
	return named
}

// Prepare makes the runner's worktree hold exactly the inputs, and leases one if it has none.
func (r *Runner) Prepare(ctx context.Context, inputs Inputs) (err error) {
	if r.Slot == nil {
		if r.Slot, err = r.Project.Pool().Lease(); err != nil {
			return err
		}
	}
	recipe := worktree.Recipe{Commit: inputs.Commit, Copies: inputs.copies, SetupKey: inputs.SetupKey}
	// A supervisor that cannot be started ahead is started, or reported, by the first command.
	recipe.Scanned = func() { _ = r.standBy() }
	for _, folder := range r.Project.Config.Keep {
		recipe.Keep = append(recipe.Keep, verify.Path(folder))
	}
	if len(inputs.setup) > 0 {
		recipe.Setup = func() error { return r.setUp(ctx, inputs.setup) }
	}
	r.Logf("preparing %.12s in %s", inputs.Commit, r.Slot.Root)
	reverted, err := r.Slot.Prepare(recipe)
	if len(reverted) > 0 {
		r.Warn("setup changed tracked files, which were put back: %s", text.List(reverted))
	}
	return err
}

func (r *Runner) setUp(ctx context.Context, steps []config.Step) error {
	for _, step := range steps {
		result, err := r.Step(ctx, "setup", step)
		if err != nil {
			return err
		} else if result.ExitCode != 0 {
			return fault.New(fault.NoResult, "the setup command `%s` failed with exit code %d: %s", text.Headline(step.Run, 80), result.ExitCode, text.LastLine(result.Output)).
				Next("mend `setup` in %s", config.File)
		}
	}
	return nil
}
