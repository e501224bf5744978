package config

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/rules/hosts"
)

// Secrets says whether the user's credentials are kept from a task. Not set, they are.
type Secrets string

// The choices.
const (
	SecretsHidden  Secrets = "hidden"
	SecretsVisible Secrets = "visible"
)

// UnmarshalText reads the choice in any letter case.
func (s *Secrets) UnmarshalText(written []byte) error {
	*s = Secrets(strings.ToLower(strings.TrimSpace(string(written))))
	if *s != SecretsHidden && *s != SecretsVisible {
		return fmt.Errorf("secrets is %q, and must be hidden or visible", written)
	}
	return nil
}

// Network gives a command the whole network, or none. Not set, it reaches what is open to it.
type Network string

// The choices.
const (
	NetworkOn  Network = "on"
	NetworkOff Network = "off"
)

// UnmarshalText reads the choice in any letter case. YAML tools rewrite on and off as true and false.
func (n *Network) UnmarshalText(written []byte) error {
	switch strings.ToLower(strings.TrimSpace(string(written))) {
	case "on", "true":
		*n = NetworkOn
	case "off", "false":
		*n = NetworkOff
	default:
		return fmt.Errorf("network is %q, and must be on or off", written)
	}
	return nil
}

// Destination is a place that commands may connect to.
type Destination hosts.Destination

// UnmarshalText reads a host, a URL, or the path of a socket.
func (d *Destination) UnmarshalText(written []byte) error {
	parsed, err := hosts.Parse(expandHome(string(written)))
	*d = Destination(parsed)
	return err
}

// Destinations returns what `connect` opens.
func (s Sandbox) Destinations() (opened []hosts.Destination) {
	for _, destination := range s.Connect {
		opened = append(opened, hosts.Destination(destination))
	}
	return opened
}

// HidesSecrets is true unless `secrets: visible` is set.
func (s Sandbox) HidesSecrets() bool { return s.Secrets != SecretsVisible }

// NetworkOf returns what a check says of the network, or else what the sandbox says.
func (s Sandbox) NetworkOf(check Step) Network { return cmp.Or(check.Network, s.Network) }

// IsOffline reports whether the check is to have no network.
func (s Sandbox) IsOffline(check Step) bool { return s.NetworkOf(check) == NetworkOff }

// HasOfflineChecks reports whether any check, a task's own included, is to have no network.
func (c *Config) HasOfflineChecks() bool {
	return c.Sandbox.Network == NetworkOff || slices.ContainsFunc(c.Checks, c.Sandbox.IsOffline)
}

// OpensNothing reports whether the sandbox and env leave commands no way to anything of the user's.
func (c *Config) OpensNothing() bool {
	for _, value := range c.Env {
		// It may be a URL or a path.
		if value != nil && strings.ContainsAny(*value, "$/") {
			return false
		}
	}
	s := c.Sandbox
	return len(s.Readable)+len(s.Writable)+len(s.Connect) == 0 && s.Network != NetworkOn && s.Secrets != SecretsVisible
}

// addHidden keeps the earlier file's paths, so that a project's list does not bring the user's own to light.
func (s *Sandbox) addHidden(earlier []string) error {
	for _, written := range s.Hidden {
		path := filepath.Clean(expandHome(written))
		switch {
		case path == "." || path == "/" || path == filepath.Clean(Home()):
			return fmt.Errorf("sandbox.hidden has %q, which would hide too much to run anything; name what is in it", written)
		case strings.ContainsAny(path, "*?"), strings.HasPrefix(path, "~"), strings.HasPrefix(path, "$"):
			return fmt.Errorf("sandbox.hidden has %q, and takes no globs or variables; name a file or a folder", written)
		case strings.Contains(path, ", "):
			return errors.New("an entry of sandbox.hidden has a comma; write a list as [" + path + "]")
		case !slices.Contains(earlier, path):
			earlier = append(earlier, path)
		}
	}
	s.Hidden = earlier
	return nil
}
