package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"glider/internal/lib/fault"
	"glider/queue"
)

// Repo is a repository, seen from one of its checkouts.
type Repo struct {
	// Common is the git dir that all worktrees share.
	Common string
	// GitDir is this checkout's own git dir.
	GitDir string
	// Root is the top of this checkout, or "" in a bare repository.
	Root string
	// ObjectFormat is "sha1" or "sha256".
	ObjectFormat string

	git         command
	objects     objectReader
	lastChanges atomic.Pointer[knownChanges]
	// lastSettings is the config as this or any Fresh copy of the repository last read it.
	lastSettings *atomic.Pointer[Settings]
	// users is the part of Settings that is not the repository's or the system's, in order and with every value.
	users [][2]string
	// ordinary is true if ordinaryAt opened it.
	ordinary bool
	// movedFilters and filterHome are set by Distrust.
	movedFilters []string
	filterHome   string
	// Settings is the repository's whole config, read once.
	// All callers share the answer, so none of them may interrupt it.
	Settings func() (Settings, error)
}

// Open finds the repository that holds dir.
func Open(ctx context.Context, dir string) (*Repo, error) {
	if repo := ordinaryAt(dir); repo != nil {
		return repo.Fresh(), nil
	}
	return discover(ctx, command{dir: dir})
}

// OpenKnown is Open for a folder that is known to be the repository's, and that may be a bare one.
func OpenKnown(ctx context.Context, dir string) (*Repo, error) {
	if repo := ordinaryAt(dir); repo != nil {
		return repo.Fresh(), nil
	}
	return discover(ctx, command{dir: dir}.withConfig(trustBare))
}

// trustBare lifts a guard against bare repositories that git only comes upon, for one that Glider has named.
const trustBare = "safe.bareRepository=all"

func discover(ctx context.Context, git command) (*Repo, error) {
	out, err := git.line(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir", "--git-dir",
		"--show-object-format", "--show-toplevel")
	lines := strings.Split(out, "\n")
	failed, isGitError := errors.AsType[*Error](err)
	switch {
	case isGitError && strings.Contains(failed.Stderr, "not a git repository"):
		return nil, fault.New(fault.Usage, "%s is not in a git repository; run `git init`, or name one with -C DIR", git.dir)
	case isGitError && len(lines) == 3:
		lines = append(lines, "") // a bare repository has no top level
	case err != nil:
		return nil, err
	case len(lines) != 4:
		if _, err := Version(ctx); err != nil {
			return nil, err
		}
		return nil, fault.New(fault.Usage, "the repository's path has a line break").Next("rename its folder")
	}
	return (&Repo{Common: lines[0], GitDir: lines[1], ObjectFormat: lines[2], Root: lines[3]}).Fresh(), nil
}

// Fresh returns the repository with nothing remembered of its config or its objects.
func (r *Repo) Fresh() *Repo {
	fresh := &Repo{Common: r.Common, GitDir: r.GitDir, ObjectFormat: r.ObjectFormat, Root: r.Root, ordinary: r.ordinary}
	fresh.movedFilters, fresh.filterHome = r.movedFilters, r.filterHome
	fresh.lastSettings = cmp.Or(r.lastSettings, new(atomic.Pointer[Settings]))
	fresh.git = command{dir: fresh.Dir()}
	if fresh.Root == "" {
		fresh.git = fresh.git.withConfig(trustBare)
	}
	fresh.Settings = sync.OnceValues(fresh.readSettings)
	return fresh
}

// Dir is the folder in which git runs for this repository.
func (r *Repo) Dir() string {
	if r.Root == "" {
		return r.GitDir
	}
	return r.Root
}

// MainRoot returns the top of the main worktree, or "" if the repository is bare.
func (r *Repo) MainRoot() (string, error) {
	isMain := r.GitDir == r.Common
	if isMain && r.Root != "" && filepath.Base(r.Common) == ".git" {
		return r.Root, nil
	}
	settings, err := r.Settings()
	switch tree := settings.Get("core.worktree"); {
	case err != nil, settings.IsTrue("core.bare"):
		return "", err
	case filepath.IsAbs(tree):
		return tree, nil
	case tree != "":
		return filepath.Join(r.Common, tree), nil
	case filepath.Base(r.Common) == ".git":
		return filepath.Dir(r.Common), nil
	}
	// With --separate-git-dir a linked worktree cannot find the main one, so none is treated as main.
	return "", nil
}

// Resolve returns the commit that rev names, or "" if it names none.
func (r *Repo) Resolve(ctx context.Context, rev string) (queue.Commit, error) {
	if strings.HasPrefix(rev, "-") || strings.HasPrefix(rev, "^") || strings.ContainsRune(rev, 0) {
		return "", nil
	}
	out, err := r.git.optional(ctx, "rev-parse", "--quiet", "--verify", rev+"^{commit}")
	return queue.Commit(out), err
}

// IsAncestor reports whether older is newer or in its history.
func (r *Repo) IsAncestor(ctx context.Context, older, newer queue.Commit) (bool, error) {
	err := r.git.run(ctx, "merge-base", "--is-ancestor", "--end-of-options", string(older), string(newer))
	if exitedWith(err, 1) {
		return false, nil
	}
	return err == nil, err
}

// Settings holds git config values by lower-case section and key.
type Settings map[string]string

// Get returns the value of key, or "".
func (s Settings) Get(key string) string { return s[key] }

// IsTrue reads key as git reads a boolean.
func (s Settings) IsTrue(key string) bool {
	switch strings.ToLower(s[key]) {
	case "", "false", "no", "off", "0":
		return false
	}
	return true
}

func (r *Repo) readSettings() (Settings, error) {
	records, err := r.git.records(context.Background(), "config", "--list", "--show-scope", "-z")
	if err != nil {
		return nil, fmt.Errorf("read git's config: %w", err)
	}
	settings := Settings{}
	for i := 0; i+1 < len(records); i += 2 {
		key, value, hasValue := strings.Cut(records[i+1], "\n")
		if records[i] == "command" && isStandingOption(key, value) {
			continue
		}
		settings[key] = value
		if !hasValue {
			settings[key] = "true"
		}
		if records[i] == "global" || records[i] == "command" {
			r.users = append(r.users, [2]string{key, settings[key]})
		}
	}
	r.lastSettings.Store(&settings)
	return settings, nil
}

func isStandingOption(key, value string) bool {
	for _, option := range standingOptions {
		if strings.EqualFold(option, key+"="+value) {
			return true
		}
	}
	return false
}

// OpenWorktree opens another checkout of this repository, by the path that Worktrees gave.
func (r *Repo) OpenWorktree(ctx context.Context, root string) (*Repo, error) {
	// For a main worktree whose git dir lies elsewhere, git lists the git dir.
	if root == r.Root || root == r.Common && r.GitDir == r.Common && r.Root != "" {
		return r, nil
	}
	other, err := Open(ctx, root)
	if err == nil && (other.Common != r.Common || other.Root == "") {
		return nil, fault.New(fault.Conflict, "the checkout that git lists at %s cannot be opened from here", root).
			Next("run the command in that checkout, or run `git worktree repair`")
	}
	return other, err
}

// Pager returns the command that git would page with.
func (r *Repo) Pager(ctx context.Context) (string, error) {
	return r.git.optional(ctx, "var", "GIT_PAGER")
}
