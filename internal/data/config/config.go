// Package config reads .glider/config.yaml over the user's defaults.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/lib/yamlform"
	"glider/internal/rules/toolchain"
	"glider/queue"
	"glider/verify"
)

// File is the project's config, relative to the top of a checkout.
const File = ".glider/config.yaml"

// MaxSize is the largest config file that is read.
const MaxSize = 1 << 20

const version = 1

// AutoAdapter is the adapter name that lets Glider choose.
const AutoAdapter = "auto"

// Config is every setting, with the defaults filled in.
type Config struct {
	Version        int                `yaml:"version"`
	DefaultAdapter string             `yaml:"default_adapter"`
	Jobs           int                `yaml:"jobs"`
	Timeout        queue.Duration     `yaml:"timeout"`
	Checks         []Step             `yaml:"checks"`
	Tests          Tests              `yaml:"tests"`
	Setup          []Step             `yaml:"setup"`
	Services       []Service          `yaml:"services"`
	Commit         Commit             `yaml:"commit"`
	Env            Env                `yaml:"env"`
	Verifiers      []string           `yaml:"verifiers"`
	Protected      []Pattern          `yaml:"protected"`
	Copy           []string           `yaml:"copy"`
	Keep           []Path             `yaml:"keep"`
	WaitForReview  bool               `yaml:"wait_for_review"`
	Shared         []Shared           `yaml:"shared"`
	Overlap        Overlap            `yaml:"overlap"`
	MaxReady       int                `yaml:"max_ready"`
	Sandbox        Sandbox            `yaml:"sandbox"`
	Adapters       map[string]Adapter `yaml:"adapters"`
	Continuity     Continuity         `yaml:"continuity"`
	MCP            MCP                `yaml:"mcp"`
	Cluster        Cluster            `yaml:"cluster"`
	Budget         Budget             `yaml:"budget"`
	Routes         []Route            `yaml:"routes"`
	Notify         []Notice           `yaml:"notify"`
	// Worktrees is the folder that holds task worktrees.
	Worktrees string `yaml:"worktrees"`
	// UsersMode is the sandbox's mode as the user has it, whatever the project says.
	UsersMode SandboxMode `yaml:"-"`
}

func defaults() Config {
	var keep []Path
	for _, folder := range toolchain.KeptFolders() {
		keep = append(keep, Path(folder))
	}
	return Config{
		Version: version, DefaultAdapter: AutoAdapter, Jobs: 3, Timeout: queue.Duration(30 * time.Minute),
		Keep:       keep,
		Commit:     Commit{Hooks: true},
		Routes:     defaultRoutes(),
		Sandbox:    Sandbox{Mode: SandboxAuto},
		Worktrees:  defaultWorktrees(),
		Cluster:    Cluster{Recheck: true, Silence: queue.Duration(30 * time.Second)},
		Continuity: Continuity{Mode: ContinuityOn, Summarizer: AutoAdapter, Tokens: 1500},
	}
}

// Source is where a project's config comes from.
type Source struct {
	// Root is a checkout. Its file is read, unless Name is set.
	Root string
	// Name says which commit's config Content is.
	Name, Content string
}

// Load reads the config of the checkout at root. Either file may be absent.
func Load(root string) (Config, error) { return Source{Root: root}.Load() }

// LoadUser reads the user's defaults alone.
func LoadUser() (Config, error) {
	config := defaults()
	err := config.overlayFile(Home(), UserFile())
	return config, err
}

// Load reads the config over the user's defaults.
func (s Source) Load() (Config, error) {
	config := defaults()
	if err := config.overlayFile(s.Root, UserFile()); err != nil {
		return config, err
	}
	return s.over(config)
}

// LoadShared reads the config without the user's defaults, which may hold what is theirs alone.
func (s Source) LoadShared() (Config, error) { return s.over(defaults()) }

func (s Source) over(config Config) (Config, error) {
	if s.Name == "" {
		err := config.overlayFile(s.Root, filepath.Join(s.Root, File))
		return config, err
	}
	content, err := text.Decode([]byte(s.Content))
	if err == nil {
		err = config.overlayChecked(s.Root, s.Name, content)
	}
	if err != nil {
		return config, fault.New(fault.Usage, "%s: %w", s.Name, err).
			Next("commit a fixed config there, then run `glider doctor`")
	}
	return config, nil
}

func (c *Config) overlayFile(root, file string) error {
	content, err := text.ReadFile(file, MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		// Checks in a file that is never read would be a gate that is never shut.
		if misnamed := strings.TrimSuffix(file, ".yaml") + ".yml"; isFile(misnamed) {
			return fault.New(fault.Usage, "%s is not read", misnamed).Next("rename it to config.yaml")
		}
		return nil
	}
	if err == nil {
		err = c.overlayChecked(root, file, content)
	}
	if err != nil {
		return fault.New(fault.Usage, "%s: %w", file, err).Next("edit that file, then run `glider doctor`")
	}
	return nil
}

func (c *Config) overlayChecked(root, file, content string) error {
	before, notices := c.MCP, c.Notify
	c.Notify = nil
	defer c.keepUsersMode(file)
	return cmp.Or(c.overlay(content), c.checkCommas(root), c.checkSwitches(file, before), c.checkNotify(file, notices))
}

// keepUsersMode follows the reading of a file. No project can take away a sandbox that the user requires.
func (c *Config) keepUsersMode(file string) {
	if file == UserFile() {
		c.UsersMode = c.Sandbox.Mode
	} else if c.UsersMode == SandboxRequired {
		c.Sandbox.Mode = SandboxRequired
	}
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func (c *Config) overlay(content string) error {
	// A newer file has keys that this release does not know, and its version is the better explanation.
	if written := yamlform.Version(content); written > version {
		return fmt.Errorf("it is version %d, and this Glider reads version %d; upgrade Glider", written, version)
	}
	earlier := c.Sandbox
	c.Sandbox.Readable, c.Sandbox.Writable, c.Sandbox.Hidden, c.Sandbox.Connect = nil, nil, nil, nil
	if err := yamlform.Decode(content, c); err != nil {
		return err
	}
	if err := c.Sandbox.addHidden(slices.Clone(earlier.Hidden)); err != nil {
		return err
	}
	// What one user's tools need and what a project needs are both needed.
	c.Sandbox.Readable = slices.Concat(earlier.Readable, c.Sandbox.Readable)
	c.Sandbox.Writable = slices.Concat(earlier.Writable, c.Sandbox.Writable)
	c.Sandbox.Connect = slices.Concat(earlier.Connect, c.Sandbox.Connect)
	c.DefaultAdapter = strings.TrimSpace(c.DefaultAdapter)
	c.Worktrees = expandHome(c.Worktrees)
	for i, folder := range c.Sandbox.Writable {
		c.Sandbox.Writable[i] = expandHome(folder)
	}
	for i, path := range c.Sandbox.Readable {
		c.Sandbox.Readable[i] = expandHome(path)
	}
	for i := range c.Checks {
		c.Checks[i].tidy()
	}
	return c.validate()
}

func (c *Config) validate() error {
	switch {
	case c.Version != version:
		return fmt.Errorf("version must be %d", version)
	case slices.ContainsFunc(c.Routes, func(route Route) bool { return strings.TrimSpace(route.Adapter) == "" }):
		return errors.New("a route has no adapter; give it `adapter: NAME`")
	case c.Jobs < 1:
		return errors.New("jobs must be 1 or more")
	case c.Continuity.Tokens < 200:
		return errors.New("continuity.tokens must be 200 or more; to recall nothing, write `continuity: off`")
	case time.Duration(c.Cluster.Silence) < shortestSilence:
		return fmt.Errorf("cluster.silence must be %s or more", shortestSilence)
	case c.Timeout == 0:
		return errors.New("timeout is empty; write a length of time such as 30m")
	case slices.ContainsFunc(c.Setup, func(step Step) bool {
		return step.Retries > 0 || step.Report != "" || step.Coverage != "" || step.Sees != "" || step.Network != "" ||
			len(step.AllowFailures) > 0
	}):
		return errors.New("allow_failures, coverage, network, retries, report and sees are for checks; " +
			"remove them from setup")
	}
	for _, step := range slices.Concat(c.Checks, c.Setup) {
		if err := step.validate(); err != nil {
			return err
		}
	}
	for _, service := range c.Services {
		if err := service.validate(); err != nil {
			return err
		}
	}
	for _, shared := range c.Shared {
		if err := shared.validate(); err != nil {
			return err
		}
	}
	if err := c.Env.validate(); err != nil {
		return err
	}
	for _, folder := range append([]string{c.Worktrees}, c.Sandbox.Writable...) {
		if !filepath.IsAbs(folder) {
			return fmt.Errorf("folder %q is relative; start it with / or ~/", folder)
		}
	}
	return c.normalizeAdapters()
}

// checkCommas catches `protected: a, b`, which is one path to YAML and would silently protect nothing.
func (c *Config) checkCommas(root string) error {
	paths := slices.Concat(c.Protected, c.Tests.Paths, c.Tests.Except)
	for _, folder := range c.Keep {
		paths = append(paths, Pattern(folder))
	}
	for _, step := range slices.Concat(c.Checks, c.Setup) {
		paths = append(paths, step.Paths...)
	}
	for _, service := range c.Services {
		paths = append(paths, service.Paths...)
	}
	for _, path := range paths {
		base := string(verify.Pattern(path).Base())
		if strings.Count(string(path), ",") > strings.Count(base, ",") {
			return fmt.Errorf("glob %q has a comma, and braces are plain; list each glob by itself, in quotes", path)
		}
		if _, err := os.Lstat(filepath.Join(root, base)); err != nil && strings.Contains(base, ",") {
			return fmt.Errorf("path %q has a comma and does not exist; write a list as [%s]", path, path)
		}
	}
	return nil
}

func expandHome(folder string) string {
	folder = strings.TrimSpace(folder)
	for _, home := range []string{"~", "$HOME", "${HOME}"} {
		if rest, found := strings.CutPrefix(folder+"/", home+"/"); found {
			return filepath.Join(Home(), rest)
		}
	}
	return folder
}

// ScopeOf returns what a request may change under this config.
func (c *Config) ScopeOf(request queue.Request) verify.Scope {
	scope := verify.Scope{Allowed: request.AllowedPaths, Denied: request.DeniedPaths, ReadOnly: request.ReadOnly}
	for _, path := range c.Protected {
		scope.Protected = append(scope.Protected, verify.Pattern(path))
	}
	return scope
}
