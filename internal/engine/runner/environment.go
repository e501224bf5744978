package runner

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"glider/internal/data/config"
	"glider/internal/lib/durable"
	"glider/internal/proc/git"
	"glider/internal/proc/hermetic"
	"glider/internal/proc/sandbox"
	"glider/queue"
)

// These tell a CLI that it runs inside another agent's session, which a delegate does not.
// The rest are the shell's own.
var primaryVariables = []string{
	"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_PROJECT_DIR", "CODEX_THREAD_ID", "OLDPWD", "PWD", "_",
}

// enclose completes what a command can reach, and makes its home folder.
func (r *Runner) enclose(ctx context.Context, c hermetic.Command, kind Kind) (*hermetic.Enclosure, error) {
	_ = r.standBy() // the supervisor starts up meanwhile, and the command reports one that cannot
	c.ProxyPort = r.ports() + portsInBlock
	return r.encloseIn(ctx, c, kind, []string{r.Slot.Root, r.Slot.PrivateGitDir()})
}

// encloseIn takes the folders that the task's commands write to, besides their home and temp folder.
func (r *Runner) encloseIn(
	ctx context.Context, c hermetic.Command, kind Kind, own []string,
) (*hermetic.Enclosure, error) {
	checkouts, err := r.allCheckouts(ctx)
	if err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if c.Repository, err = r.repository(ctx, c.Role); err != nil {
		return nil, err
	}
	settings := r.Project.Config
	for _, folder := range settings.Sandbox.Writable {
		_ = os.MkdirAll(folder, 0o777) // a rule can only be made for what exists
	}
	c.Place = r.placeAt(r.Slot.Root, checkouts, slices.Concat(settings.Sandbox.Writable, c.Needs.Writable))
	c.Confined, c.Temp, c.PrivateHome = r.Confined, r.Slot.Temp(), r.Slot.Home()
	c.Private, c.Toolchains = r.Private, r.toolchains
	c.Own = own
	c.Given = []string{r.Slot.Briefing(), self}
	c.Shut = append([]string{
		r.Project.Store.SpareFolder(), config.CacheFolder(), config.StateFolder(), filepath.Dir(config.UserFile()),
	}, r.pools...)
	c.Caches, c.PnpmStore = r.caches(), r.pnpmStore()
	c.Opened = hermetic.Opened{
		Visible: !settings.Sandbox.HidesSecrets(), Variables: settings.Env,
		Readable: c.Readable, Writable: settings.Sandbox.Writable, Hidden: inCheckouts(settings.Sandbox.Hidden, checkouts),
		Connect: slices.Concat(settings.Sandbox.Destinations(), r.Connect),
	}
	c.Variables = r.ownVariables()
	c.Variables["GLIDER_TASK"] = string(r.Task)
	if kind == Check {
		c.Variables["CI"] = "true"
	}
	e, err := c.Enclose(slices.DeleteFunc(git.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(primaryVariables, name)
	}))
	if err != nil {
		return nil, err
	}
	if kind == Check {
		e.FitGoTests()
	}
	if r.firstOnPath != "" {
		e.PutFirstOnPath(r.firstOnPath)
	}
	// Some CLIs trust PWD over the real folder.
	e.Set("PWD", c.Dir)
	e.Set("GIT_CEILING_DIRECTORIES", filepath.Dir(r.Slot.Root))
	r.noteEnvironment(e.Notes)
	r.noteUnneeded(e.Unneeded)
	return e, nil
}

// ownVariables are those that Glider sets for a reviewer's command too.
func (r *Runner) ownVariables() map[string]string {
	variables := map[string]string{
		"GLIDER_PORT": strconv.Itoa(r.ports()), "GLIDER_BASE": string(cmp.Or(r.inputs.Base, r.inputs.Commit)),
	}
	// The config's env cannot add.
	for i := 1; i < portsInBlock; i++ {
		variables["GLIDER_PORT_"+strconv.Itoa(i)] = strconv.Itoa(r.ports() + i)
	}
	if r.services.compose != "" {
		variables["COMPOSE_PROJECT_NAME"] = r.services.compose
	}
	return variables
}

func (r *Runner) noteEnvironment(notes []string) {
	for _, note := range notes {
		if !slices.Contains(r.Environment, note) {
			r.Environment = append(r.Environment, note)
			r.Logf("%s", note)
		}
	}
}

// noteUnneeded keeps one note for all of the task's commands. The log, which shows each command's work, leaves it out.
func (r *Runner) noteUnneeded(names []string) {
	for i, note := range r.Environment {
		if earlier, found := strings.CutPrefix(note, queue.NotPassedOn); found {
			names = slices.Concat(names, strings.Fields(earlier))
			r.Environment = slices.Delete(r.Environment, i, i+1)
			break
		}
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if len(names) > 0 {
		r.Environment = append(r.Environment, queue.NotPassedOn+strings.Join(names, " "))
	}
}

func (r *Runner) placeAt(root string, checkouts, writable []string) hermetic.Place {
	var setup strings.Builder
	for _, step := range r.inputs.setup {
		setup.WriteString(step.Run + "\n")
	}
	readable := inCheckouts(r.Project.Config.Sandbox.Readable, checkouts)
	return hermetic.Place{
		Worktree: sandbox.Resolved(root), Checkouts: checkouts, Shared: writable, Readable: readable,
		Home: sandbox.Resolved(config.Home()), Setup: setup.String(),
	}
}

// inCheckouts spells out the config's paths. A relative one is from the top of each checkout.
// An absolute one is there both as it is written and as it resolves.
func inCheckouts(paths, checkouts []string) (all []string) {
	for _, path := range paths {
		if filepath.IsAbs(path) {
			all = append(all, filepath.Clean(path), sandbox.Resolved(path))
			continue
		}
		for _, checkout := range checkouts {
			all = append(all, filepath.Join(checkout, path))
		}
	}
	return slices.Compact(all)
}

// usersCheckouts returns the checkouts that are known without asking git: this one and the main one.
func (r *Runner) usersCheckouts() []string {
	roots := slices.Compact([]string{r.Project.Repo.Root, r.Project.Store.MainRoot()})
	return slices.DeleteFunc(roots, func(root string) bool { return root == "" })
}

// allCheckouts adds every other worktree, but for those of the pool, which are hidden together.
func (r *Runner) allCheckouts(ctx context.Context) ([]string, error) {
	if r.checkouts != nil {
		return r.checkouts, nil
	}
	pool := r.Project.Pool()
	roots, err := pool.AllRoots(ctx)
	if err != nil {
		return nil, err
	}
	r.checkouts, r.pools = r.usersCheckouts(), pool.Dirs()
	for _, root := range roots {
		root = sandbox.Resolved(root)
		isPools := slices.ContainsFunc(r.pools, func(dir string) bool { return sandbox.Holds(dir, root) })
		if !isPools && root != r.Project.Repo.Common && durable.Exists(root) && !slices.Contains(r.checkouts, root) {
			r.checkouts = append(r.checkouts, root)
		}
	}
	return r.checkouts, nil
}

func (r *Runner) trackedIn(ctx context.Context, checkout string, paths ...string) ([]string, error) {
	question := strings.Join(append([]string{checkout}, paths...), "\x00")
	if files, asked := r.tracked[question]; asked {
		return files, nil
	}
	repo, err := r.Project.Repo.OpenWorktree(ctx, checkout)
	if err != nil {
		return paths, nil //nolint:nilerr // nothing is opened in a checkout that git cannot vouch for
	}
	files, err := repo.Checkout().TrackedFiles(ctx, paths...)
	if err != nil {
		return nil, err
	}
	if r.tracked == nil {
		r.tracked = map[string][]string{}
	}
	r.tracked[question] = files
	return files, nil
}
