package hermetic

import (
	"glider/internal/rules/hosts"
)

// Role is what a command is run for, which decides what it keeps of the user's.
type Role string

// The roles, in words that follow "from".
const (
	// Delegate is also a verifier.
	Delegate Role = "delegates"
	// Setup runs only what the user committed. Any other setup is a Check.
	Setup Role = "setup"
	Check Role = "checks"
)

// Network is a command's share of the network.
type Network int

// The shares.
const (
	// Listed is the registries, the model, and what the user has opened.
	Listed Network = iota
	// Offline is only the command's own servers.
	Offline
	Whole
	// AllButModels is Whole for a private task, which keeps to the proxy.
	AllButModels
)

// Needs is what an agent CLI must have of the user's.
type Needs struct {
	// Variables are inherited even if they are secret. One that ends in * stands for all that start so.
	Variables []string
	// Set gives variables a value, or with "" removes them.
	Set map[string]string
	// A path under the user's home also shows at the same place in the private one.
	Readable, Writable []string
	// ReadOnly is the settings in a folder of the user's that it has to write to.
	ReadOnly []string
	// Links lead from a path in the private home to a real one, and outrank all else there.
	Links map[string]string
	// Hosts are its maker's. One that resolves to a private address is refused.
	Hosts []hosts.Destination
	// Every URL in Settings names a place that the user chose.
	Settings []string
}

// Opened is what the config and the task's grants open, and what the config hides.
type Opened struct {
	// Visible leaves the user's files and variables in reach, but for the logins of forges.
	Visible bool
	// Variables are the config's, of which a nil one is removed.
	Variables                  map[string]*string
	Readable, Writable, Hidden []string
	Connect                    []hosts.Destination
}

// Repository is what a command needs of the repository.
type Repository struct {
	// Readable is its objects, and the files that its settings name. Named is the words of its filters.
	Readable, Named []string
	// Hidden is its config files that have a login.
	Hidden []string
	// Remotes are where a partial clone fetches what it lacks.
	Remotes []string
	// GitConfig is the user's own settings, as far as the role may have them.
	GitConfig string
	// Committed has the lockfiles and registry settings that the user committed, by their paths.
	Committed map[string]string
	Tracked   Tracked
}

// Command is all that decides what one command can reach.
type Command struct {
	Place

	Role Role
	// Private keeps it from hosted models.
	Private bool
	// Confined is false where there is no sandbox, so that only its variables can be chosen.
	Confined bool
	// Dir is where it runs. Temp and PrivateHome are folders of its own, as is each of Own.
	Dir, Temp, PrivateHome string
	Own                    []string
	// Given is the folders of Glider's that it reads, and Glider's own program.
	Given []string
	// Shut is the folders of Glider's that hold other tasks' files, and its own settings and state.
	Shut []string
	// Named is the words of its command line. Only those that the user wrote, in Trusted, open a file.
	Named, Trusted []string
	// Variables are Glider's own for it.
	Variables map[string]string
	Caches    Caches
	// Cache is the one that it uses. Layers, if there are any, take its writes to that.
	Cache      Cache
	Layers     []string
	Toolchains Toolchains
	// PnpmStore is the path by which pnpm knows its store, which it writes into node_modules.
	PnpmStore  string
	Network    Network
	ProxyPort  int
	Needs      Needs
	Opened     Opened
	Repository Repository
}
