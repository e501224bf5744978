package hermetic

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"glider/internal/proc/sandbox"
)

// Stores of credentials stay shut inside whatever is opened, unless the config names them.
// Each list has a path on a line or between commas. ~ is the home folder, and one that starts with a variable
// counts only if that is set.
const (
	forgeStores = `$XDG_CONFIG_HOME/gh, $GH_CONFIG_DIR, $XDG_CONFIG_HOME/glab-cli, $GLAB_CONFIG_DIR
		~/Library/Application Support/glab-cli, $XDG_CONFIG_HOME/tea, ~/Library/Application Support/tea, ~/.tea`
	keyStores = `~/.ssh, ~/.gnupg, $GNUPGHOME, ~/.aws, $AWS_SHARED_CREDENTIALS_FILE, ~/.azure, ~/.config/gcloud
		$GOOGLE_APPLICATION_CREDENTIALS, ~/.kube, $KUBECONFIG, ~/.docker/config.json, $DOCKER_CONFIG/config.json
		$XDG_DATA_HOME/keyrings`
	// Setup reads these to install private packages.
	packageStores = `~/.netrc, $NETRC, ~/.cargo/credentials, ~/.cargo/credentials.toml, $CARGO_HOME/credentials.toml
		~/.gem/credentials, $XDG_DATA_HOME/gem/credentials, ~/.composer/auth.json, $XDG_CONFIG_HOME/composer/auth.json
		$XDG_CONFIG_HOME/pypoetry/auth.toml, $XDG_DATA_HOME/uv/credentials, $XDG_CONFIG_HOME/containers/auth.json
		~/.m2/settings-security.xml, ~/.gradle/init.gradle, ~/.gradle/init.d
		~/.git-credentials, $XDG_CONFIG_HOME/git/credentials`
	// What ssh needs besides its agent.
	sshSettings = `~/.ssh/config, ~/.ssh/config.d, ~/.ssh/known_hosts`
	// The sockets of agents, which sign or answer for whoever connects.
	agentSockets = `$SSH_AUTH_SOCK, ~/.git-credential-cache, $XDG_CACHE_HOME/git/credential`
)

// stores returns those that a command may not read. One in a folder that its CLI needs is the CLI's own.
func (e *Environment) stores(c Command) []string {
	stores := e.existing(forgeStores)
	if !c.Opened.Visible {
		stores = append(stores, e.existing(keyStores, packageStores)...)
	}
	return slices.DeleteFunc(stores, func(store string) bool {
		return slices.ContainsFunc(slices.Concat(c.Needs.Readable, c.Needs.Writable), func(needed string) bool {
			return sandbox.Holds(needed, store) && !sandbox.Holds(needed, c.Home)
		})
	})
}

// logins returns the files with which a role fetches what is private.
func (e *Environment) logins(role Role) []string {
	if role != Setup {
		return nil
	}
	files := append(e.existing(packageStores, sshSettings), glob(e.place.Home, ".ssh/*.pub")...)
	if runtime.GOOS == "darwin" {
		files = append(files, e.existing("~/Library/Keychains")...)
	}
	return files
}

// existing returns those of the lists' paths that are there.
func (e *Environment) existing(lists ...string) (paths []string) {
	inHome := map[string]string{
		"XDG_CONFIG_HOME": ".config", "XDG_DATA_HOME": ".local/share", "XDG_CACHE_HOME": ".cache",
		"XDG_STATE_HOME": ".local/state",
	}
	for entry := range strings.SplitSeq(strings.ReplaceAll(strings.Join(lists, ","), "\n", ","), ",") {
		start, rest, _ := strings.Cut(strings.TrimSpace(entry), "/")
		name := strings.TrimPrefix(start, "$")
		folders := filepath.SplitList(e.Get(name))
		if start == "~" || inHome[name] != "" {
			folders = append(folders, filepath.Join(e.place.Home, inHome[name]))
		}
		for _, folder := range folders {
			path := filepath.Join(folder, rest)
			// A variable may switch a store off with /dev/null, or name the whole home folder.
			if info, err := os.Stat(path); err == nil && filepath.IsAbs(path) && info.Mode()&os.ModeDevice == 0 &&
				!sandbox.Holds(path, e.place.Home) && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}
