package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/data/config"
	"glider/internal/engine/project"
	"glider/internal/lib/text"
	"glider/internal/proc/hermetic"
	"glider/internal/proc/sandbox"
	"glider/internal/proc/worktree"
	"glider/internal/rules/secrets"
)

// newFinder knows only the forge's tokens unless secrets are hidden, and is nil if there are none.
func newFinder(ctx context.Context, p *project.Project) (*secrets.Finder, error) {
	_, logins := gitLogins(p)
	if !p.Config.Sandbox.HidesSecrets() {
		if known := append(secrets.OwnTokens(os.Environ()), logins...); len(known) > 0 {
			return &secrets.Finder{Known: known, OnlyKnown: true}, nil
		}
		return nil, nil
	}
	finder := &secrets.Finder{Known: append(secrets.InEnvironment(os.Environ()), logins...)}
	copies, err := worktree.FindCopies(ctx, p.Repo, p.Config.Copy)
	for _, file := range copies {
		if !secrets.IsEnvFile(string(file)) {
			continue
		}
		// One that cannot be read is not copied either.
		data, _ := os.ReadFile(filepath.Join(p.Repo.Root, string(file)))
		content, notUTF8 := text.Decode(data)
		if notUTF8 != nil {
			content = string(data)
		}
		finder.Known = append(finder.Known, secrets.InEnvFile(string(file), content)...)
	}
	return finder, err
}

// gitLogins returns the repository's config files that have a login, as in a remote's URL, and those logins.
// No command needs the files, since each worktree has a git dir of its own.
func gitLogins(p *project.Project) (files []string, logins []secrets.Known) {
	common := os.DirFS(p.Repo.Common)
	ofModules, _ := fs.Glob(common, "modules/*/config") // only a bad pattern fails
	for _, name := range append(ofModules, "config", "config.worktree") {
		content, _ := fs.ReadFile(common, name)
		if known, hasLogin := secrets.InGitConfig(string(content)); hasLogin {
			files, logins = append(files, filepath.Join(p.Repo.Common, name)), append(logins, known...)
		}
	}
	return files, logins
}

// configure gives a command the config's variables, and works out which secrets it may not reach.
func (r *Runner) configure(env *hermetic.Environment, place hermetic.Place, kind Kind) {
	settings := r.Project.Config
	role := map[Kind]hermetic.Role{"": hermetic.Delegate, Setup: hermetic.Setup, Check: hermetic.Check}[kind]
	if settings.Sandbox.HidesSecrets() {
		r.stores = env.Stores(role)
		env.Withhold(role, settings.Env)
	} else {
		r.stores = env.ForgeStores()
		env.WithholdOwnTokens(role, settings.Env)
	}
	gitConfigs, _ := gitLogins(r.Project)
	r.stores.Hidden = slices.Concat(r.stores.Hidden, gitConfigs, inCheckouts(settings.Sandbox.Hidden, place.Checkouts))
	r.stores.Hidden = slices.DeleteFunc(r.stores.Hidden, func(path string) bool {
		return slices.Contains(place.Readable, sandbox.Resolved(path))
	})
	r.stores.Readable = append(r.stores.Readable, place.Readable...)
	// An agent is open to a command that has been given it, or whose folder has been opened.
	r.stores.Sockets = slices.DeleteFunc(r.stores.Sockets, func(path string) bool {
		agent := env.Get("SSH_AUTH_SOCK")
		return agent != "" && sandbox.Holds(path, agent) || slices.Contains(place.Readable, sandbox.Resolved(path))
	})
	if !r.Confined {
		if len(r.stores.Hidden) > 0 && (settings.Sandbox.HidesSecrets() || len(settings.Sandbox.Hidden) > 0) {
			r.Warn("there is no sandbox, so `sandbox.secrets` and `sandbox.hidden` hid no file")
		}
		return
	}
	if err := env.KeepRegistries(r.stores.Hidden, filepath.Join(r.Slot.Cell.Dir, "npmrc")); err != nil {
		r.Warn("npm has none of your settings, as they could not be copied without their credentials: %v", err)
	}
}

// inCheckouts resolves the config's paths. A relative one is from the top of each checkout.
func inCheckouts(paths, checkouts []string) (resolved []string) {
	for _, path := range paths {
		if filepath.IsAbs(path) {
			resolved = append(resolved, sandbox.Resolved(path))
			continue
		}
		for _, checkout := range checkouts {
			resolved = append(resolved, filepath.Join(checkout, path))
		}
	}
	return resolved
}

// withoutSecrets adds what configure worked out to a policy. Only the config opens a secret: a variable
// or a command that names one does not.
func (r *Runner) withoutSecrets(policy sandbox.Policy) sandbox.Policy {
	policy.Readable = append(slices.DeleteFunc(policy.Readable, func(path string) bool {
		return path != r.Slot.Cell.Dir && path != r.Project.Repo.Common &&
			slices.ContainsFunc(r.stores.Hidden, func(store string) bool { return sandbox.Holds(store, path) })
	}), r.stores.Readable...)
	// A command that may be kept from the queue must not find its files in the git dir.
	if len(policy.Hidden) > 0 || len(r.Project.Config.Sandbox.Hidden) > 0 {
		policy.Hidden = append(slices.Clip(policy.Hidden), r.Project.Store.SpareFolder())
	}
	policy.Hidden = slices.Concat(policy.Hidden, r.stores.Hidden)
	policy.Sockets = r.stores.Sockets
	return policy
}

// RefusedSecret returns the hidden path that the last command's output says it was refused, or "".
func (r *Runner) RefusedSecret(output string) string {
	for line := range strings.Lines(output) {
		if !r.Confined || !sandbox.LooksRefused(line) {
			continue
		}
		for _, path := range r.stores.Hidden {
			inHome, isInHome := strings.CutPrefix(path, config.Home()+"/")
			if isInHome && strings.Contains(line, "/"+inHome) {
				return "~/" + inHome
			}
			if strings.Contains(line, path) {
				return path
			}
		}
	}
	return ""
}

// explainSecrets names the setting that may have stopped a command, and reports whether it surely did.
func (r *Runner) explainSecrets(output string) bool {
	if path := r.RefusedSecret(output); path != "" {
		r.Warn("a command was refused %s, which `sandbox.secrets` or `sandbox.hidden` hides; if it needs that, "+
			"add it to `sandbox.readable` in %s", text.Inline(path), config.File)
		return true
	}
	if r.Secrets != nil && lacksLogin().MatchString(output) {
		r.Warn("a command lacked a login, which `sandbox.secrets` may have kept from it; `sandbox.readable` in %s "+
			"opens a file, and `env` passes a variable on to setup and checks", config.File)
	}
	return false
}

var lacksLogin = text.Pattern(`(?i)permission denied \(publickey|could not read username|host key verification failed|` +
	`\bE401\b|ENEEDAUTH|401 unauthorized|(load|locate) (the default )?credentials|` +
	`\b\w+_(API_KEY|TOKEN)\b.{0,40}(not set|missing|required|unbound|undefined|must be set)`)

// NetworkGap says why a check that is to have no network keeps some of it, or is nil.
func NetworkGap(settings config.Config, confined bool) error {
	if !settings.HasOfflineChecks() {
		return nil
	}
	if !confined {
		return errors.New("`network: off` is not enforced, as there is no sandbox")
	}
	if _, gap := sandbox.OfflineGap(); gap != nil {
		return fmt.Errorf("`network: off` is not enforced, as %w", gap)
	}
	return nil
}

// goOffline reports whether the step's policy is to be Offline.
func (r *Runner) goOffline(kind Kind, step config.Step) bool {
	if kind != Check || !r.Project.Config.Sandbox.IsOffline(step) {
		return false
	}
	if gap := NetworkGap(r.Project.Config, r.Confined); gap != nil {
		r.Warn("%v", gap)
	}
	isOfUse, _ := sandbox.OfflineGap()
	return r.Confined && isOfUse
}

var networkError = text.Pattern(`(?i)network is unreachable|could not resolve|name resolution|no such host|dial (tcp|udp)|` +
	`getaddrinfo|connection refused|couldn't connect|\bE(NETUNREACH|NOTFOUND|AI_AGAIN|CONNREFUSED)\b`)

// LacksNetwork reports whether a check's output looks like that of a command with no network.
func LacksNetwork(output string) bool { return networkError().MatchString(output) }
