package git

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Hooks that are set in git's config ignore core.hooksPath. Any command can start one: even a read does, when a partial
// clone fetches. One that calls a script of the project's would run a delegate's copy outside the sandbox.
const (
	// configuredHooks is the first release that has them. It can switch one off only by its name.
	configuredHooks release = 2054
	// eventSwitches is the first release that can switch off all hooks of an event.
	eventSwitches release = 2055
)

// hookEvents are those of githooks(5), less the ones of git-p4 and send-email.
var hookEvents = strings.Fields(`applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit
	prepare-commit-msg commit-msg post-commit pre-rebase post-checkout post-merge pre-push pre-receive update
	proc-receive post-receive post-update reference-transaction push-to-checkout pre-auto-gc post-rewrite
	post-index-change`)

// withoutHooks switches off every event, and every hook by its name.
// The names go in a variable, since `-c` cannot take one that holds "=".
func (c command) withoutHooks(ctx context.Context) (command, error) {
	names, err := c.hooksToName(ctx)
	if err != nil {
		return c, err
	}
	settings := os.Getenv("GIT_CONFIG_PARAMETERS")
	for _, name := range slices.Concat(hookEvents, names) {
		settings += " 'hook." + strings.ReplaceAll(name, "'", `'\''`) + ".enabled'='false'"
	}
	return c.withEnv("GIT_CONFIG_PARAMETERS=" + strings.TrimSpace(settings)), nil
}

// namedHooks holds the hooks' names for each place that git has run in.
var namedHooks sync.Map

// hooksToName returns the hooks that the events' switches may not stop.
func (c command) hooksToName(ctx context.Context) ([]string, error) {
	installed, err := installedRelease(ctx)
	if err != nil || installed < configuredHooks {
		return nil, err
	}
	if installed < eventSwitches {
		return c.listHooks(ctx)
	}
	// git ignores the switch of an event that the config also uses as a hook's name, as in hook.pre-push.parallel.
	// Only that needs the names, so they are read once.
	place := c.place()
	if names, isKnown := namedHooks.Load(place); isKnown {
		return names.([]string), nil
	}
	names, err := c.listHooks(ctx)
	if err == nil {
		namedHooks.Store(place, names)
	}
	return names, err
}

// place is what decides which config files git reads.
func (c command) place() [2]string {
	gitDir := ""
	for _, entry := range c.env {
		if strings.HasPrefix(entry, "GIT_DIR=") {
			gitDir = entry
		}
	}
	return [2]string{c.dir, gitDir}
}

// listHooks asks git, which alone knows the scopes, includes and variables that apply to this command.
func (c command) listHooks(ctx context.Context) (names []string, _ error) {
	var keys strings.Builder
	asking := command{dir: c.dir, env: c.env, options: c.options}
	err := asking.execute(ctx, &keys, "config", "--null", "--name-only", "--get-regexp", `^hook\..*\.event$`)
	if exitedWith(err, 1) {
		return nil, nil
	}
	for key := range strings.SplitSeq(strings.TrimSuffix(keys.String(), "\x00"), "\x00") {
		names = append(names, strings.TrimSuffix(strings.TrimPrefix(key, "hook."), ".event"))
	}
	return names, err
}

var knownRelease atomic.Int64

// installedRelease asks git once. A version that cannot be read counts as the one that needs most care.
func installedRelease(ctx context.Context) (release, error) {
	if known := knownRelease.Load(); known != 0 {
		return release(known), nil
	}
	version, err := installedVersion(ctx)
	if err != nil {
		return 0, err
	}
	installed := cmp.Or(releaseOf(version), configuredHooks)
	knownRelease.Store(int64(installed))
	return installed, nil
}
