package hermetic

import (
	"maps"
	"path/filepath"
	"slices"

	"glider/internal/proc/proxy"
	"glider/internal/proc/sandbox"
)

// Enclosure is all that a command can reach.
type Enclosure struct {
	*Environment

	Policy sandbox.Policy
	Proxy  proxy.Rules
	// Unneeded is the variables that were dropped, and that no note names.
	Unneeded []string

	command Command
	home    home
	// withheld is the inherited variables that the command lacks, and that the config could pass on.
	withheld []string
}

// Enclose works out what the command can reach of all that it would inherit, and makes its private home.
func (c Command) Enclose(variables []string) (*Enclosure, error) {
	for _, folder := range slices.Concat(c.Own, c.Shared, []string{c.Temp, c.PrivateHome, string(c.Caches)}) {
		c.changeable = append(c.changeable, sandbox.Resolved(folder))
	}
	e := &Enclosure{Environment: c.Inherit(variables), command: c, home: newHome(c.Home)}
	// These go by the variables as they were, which say where the user keeps things.
	users := c.Inherit(variables)
	if c.Opened.Visible {
		e.opened = append(e.opened, e.data...)
	}
	e.OpenTools(c.Named...)
	e.OpenNamed(slices.Concat(c.Trusted, c.Repository.Named)...)
	e.FollowEditables()
	e.SetTemp(c.Temp)
	for name, value := range c.Variables {
		e.Set(name, value)
	}
	e.configure()
	settings := users.settingsOf(c)
	if !c.Confined {
		e.withhold(func(string) bool { return true }, settings)
		e.FitTools(c.Dir, c.PnpmStore)
		return e, nil
	}
	if err := e.openFiles(users, settings); err != nil {
		return nil, err
	}
	e.withhold(e.Policy.Reader(), settings)
	e.openSockets(users)
	e.openNetwork(settings)
	e.FitTools(c.Dir, c.PnpmStore)
	if err := e.furnish(users, settings); err != nil {
		return nil, err
	}
	return e, e.home.make(c.PrivateHome)
}

// openFiles makes the policy's lists of paths.
func (e *Enclosure) openFiles(users *Environment, settings []setting) error {
	c := e.command
	inCheckouts, openedInCheckouts, err := e.Reads(c.Repository.Tracked)
	if err != nil {
		return err
	}
	if c.Opened.Visible && c.Role == Delegate {
		inCheckouts = nil
	}
	stores := slices.Concat(users.stores(c), c.Repository.Hidden, c.Opened.Hidden)
	found := slices.Concat(c.Toolchains.of(e.Environment), users.existing(toolchainExtras), openedInCheckouts,
		c.Repository.Readable)
	for _, s := range settings {
		found = append(found, s.readable()...)
		if s.isCut() {
			stores = append(stores, s.source)
		}
	}
	// Only the config opens a secret: a variable or a command that names one does not.
	resolved := make([]string, len(stores))
	for i, store := range stores {
		resolved[i] = sandbox.Resolved(store)
	}
	found = slices.DeleteFunc(found, func(path string) bool {
		target := sandbox.Resolved(path)
		return c.isChangeable(path) ||
			slices.ContainsFunc(resolved, func(store string) bool { return sandbox.Contains(store, target) })
	})
	opened := slices.Concat(found, users.logins(c.Role), c.Needs.Readable, c.Opened.Readable)
	shut := slices.Concat(stores, c.Shut, inCheckouts)
	if c.Opened.Visible {
		opened = append(opened, "/", c.Home)
	} else {
		shut = append(shut, c.Home)
	}
	written := slices.Concat(c.Needs.Writable, c.Opened.Writable)
	system := sandbox.System()
	cache := c.Caches.Folder(c.Cache)
	e.Policy = sandbox.Policy{
		Own:      append([]string{c.Temp, c.PrivateHome}, c.Own...),
		Writable: slices.Concat(system.Writable, written, []string{cache}),
		Layered:  sandbox.Layered{Folder: cache, Layers: c.Layers},
		Readable: slices.Concat(system.Readable, opened, c.Given, c.Caches.readBy(c.Cache)),
		Hidden:   slices.Concat(system.Hidden, shut),
		Sockets:  system.Sockets,
		ReadOnly: c.Needs.ReadOnly,
	}
	if c.Opened.Visible {
		e.Policy.Hidden = shut
	}
	e.home.show(opened...)
	return nil
}

// furnish fills the private home, and points the variables at it. What comes later outranks what came before.
func (e *Enclosure) furnish(users *Environment, settings []setting) error {
	c := e.command
	for _, name := range movers {
		e.Unset(name)
	}
	e.Set("HOME", c.PrivateHome)
	// Java asks the system for the home folder.
	e.Append("JAVA_TOOL_OPTIONS", javaProperty("user.home", c.PrivateHome))
	if err := e.useCaches(users); err != nil {
		return err
	}
	for _, s := range settings {
		s.putIn(e.home)
	}
	e.home.write(".gitconfig", c.Repository.GitConfig)
	// In a new home, Go would start its uploader with every command.
	e.home.write(filepath.Join(userConfig, "go/telemetry/mode"), "off")
	e.carryTrust(users)
	e.home.show(slices.Concat(c.Needs.Readable, c.Needs.Writable, c.Opened.Readable, c.Opened.Writable)...)
	for _, path := range slices.Sorted(maps.Keys(c.Needs.Links)) {
		e.home.replace(path, c.Needs.Links[path])
	}
	e.Set("XDG_CACHE_HOME", e.home.leadsTo(c.PrivateHome, ".cache"))
	for name, value := range c.Needs.Set {
		e.Set(name, value)
		if value == "" {
			e.Unset(name)
		}
	}
	return nil
}
