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

	"glider/internal/fault"
	"glider/internal/text"
	"glider/internal/yamlform"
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
	Setup          []Step             `yaml:"setup"`
	Verifiers      []string           `yaml:"verifiers"`
	Protected      []Path             `yaml:"protected"`
	Copy           []string           `yaml:"copy"`
	Keep           []Path             `yaml:"keep"`
	WaitForReview  bool               `yaml:"wait_for_review"`
	MaxReady       int                `yaml:"max_ready"`
	Sandbox        Sandbox            `yaml:"sandbox"`
	Adapters       map[string]Adapter `yaml:"adapters"`
	Continuity     Continuity         `yaml:"continuity"`
	MCP            MCP                `yaml:"mcp"`
	Cluster        Cluster            `yaml:"cluster"`
	Budget         Budget             `yaml:"budget"`
	Routes         []Route            `yaml:"routes"`
	// Worktrees is the folder that holds task worktrees.
	Worktrees string `yaml:"worktrees"`
}

func defaults() Config {
	return Config{
		Version: version, DefaultAdapter: AutoAdapter, Jobs: 3, Timeout: queue.Duration(30 * time.Minute),
		Keep:       []Path{"node_modules", ".venv", "venv", "vendor", ".bundle", ".yarn", "Pods", "deps"},
		Routes:     defaultRoutes(),
		Sandbox:    Sandbox{Mode: SandboxAuto},
		Worktrees:  StateFolder(),
		Cluster:    Cluster{Recheck: true, Silence: queue.Duration(30 * time.Second)},
		Continuity: Continuity{Mode: ContinuityOn, Summarizer: AutoAdapter, Tokens: 1500},
	}
}

// StateFolder holds what Glider keeps for the user outside any repository.
func StateFolder() string { return filepath.Join(xdg("XDG_STATE_HOME", ".local/state"), "glider") }

// UserFile is the config that gives defaults to every project.
func UserFile() string {
	return filepath.Join(xdg("XDG_CONFIG_HOME", ".config"), "glider", "config.yaml")
}

func xdg(variable, inHome string) string {
	if folder := os.Getenv(variable); filepath.IsAbs(folder) {
		return folder
	}
	return filepath.Join(Home(), inHome)
}

// Home is the user's home folder, or a stand-in for an account that has none.
func Home() string {
	if home, err := os.UserHomeDir(); err == nil {
		return home
	}
	return filepath.Join(os.TempDir(), fmt.Sprintf("glider-home-%d", os.Getuid()))
}

// Load reads the config of the checkout at root. Either file may be absent.
func Load(root string) (Config, error) { return loadFiles(root, UserFile(), filepath.Join(root, File)) }

// LoadUser reads the user's defaults alone.
func LoadUser() (Config, error) { return loadFiles(Home(), UserFile()) }

// LoadShared reads the checkout's config without the user's defaults, which may hold what is theirs alone.
func LoadShared(root string) (Config, error) { return loadFiles(root, filepath.Join(root, File)) }

func loadFiles(root string, files ...string) (Config, error) {
	config := defaults()
	for _, file := range files {
		content, err := text.ReadFile(file, MaxSize)
		if errors.Is(err, fs.ErrNotExist) {
			// Checks in a file that is never read would be a gate that is never shut.
			if misnamed := strings.TrimSuffix(file, ".yaml") + ".yml"; isFile(misnamed) {
				return config, fault.New(fault.Usage, "%s is not read", misnamed).Next("rename it to config.yaml")
			}
			continue
		} else if err == nil {
			before := config.MCP
			err = cmp.Or(config.overlay(content), config.checkCommas(root), config.checkSwitches(file, before))
		}
		if err != nil {
			return config, fault.New(fault.Usage, "%s: %w", file, err).Next("edit that file, then run `glider doctor`")
		}
	}
	return config, nil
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
	if err := yamlform.Decode(content, c); err != nil {
		return err
	}
	c.DefaultAdapter = strings.TrimSpace(c.DefaultAdapter)
	c.Worktrees = expandHome(c.Worktrees)
	for i, folder := range c.Sandbox.Writable {
		c.Sandbox.Writable[i] = expandHome(folder)
	}
	return c.validate()
}

func (c *Config) validate() error {
	isEmpty := func(step Step) bool { return strings.TrimSpace(step.Run) == "" }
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
	case slices.ContainsFunc(c.Checks, isEmpty), slices.ContainsFunc(c.Setup, isEmpty):
		return errors.New("an entry of checks or setup has no command; give it `run: COMMAND`")
	}
	for _, folder := range append([]string{c.Worktrees}, c.Sandbox.Writable...) {
		if !filepath.IsAbs(folder) {
			return fmt.Errorf("folder %q is relative; start it with / or ~/", folder)
		}
	}
	return c.settleAdapters()
}

// checkCommas catches `protected: a, b`, which is one path to YAML and would silently protect nothing.
func (c *Config) checkCommas(root string) error {
	paths := slices.Concat(c.Protected, c.Keep)
	for _, step := range slices.Concat(c.Checks, c.Setup) {
		paths = append(paths, step.Paths...)
	}
	for _, path := range paths {
		if _, err := os.Lstat(filepath.Join(root, string(path))); err != nil && strings.Contains(string(path), ",") {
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
		scope.Protected = append(scope.Protected, verify.Path(path))
	}
	return scope
}
