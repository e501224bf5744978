// Package clistate works out what an agent CLI needs inside the sandbox. It lays out a state folder that has the
// user's settings, their login and one task's conversation, and nothing of their other work.
package clistate

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/lib/durable"
	"glider/internal/proc/hermetic"
	"glider/internal/proc/login"
	"glider/internal/proc/sandbox"
)

// Use is one user's use of one CLI.
type Use struct {
	// Name is that of a built-in adapter. Any other stands for a command from the config.
	Name string
	// Args are what the config adds to its command line.
	Args []string
	// Local says that the user serves its model. Private also keeps from it each address that could be a hosted one's.
	Local, Private bool
	// System is runtime.GOOS.
	System string
	// Home and Variables are the user's.
	Home      string
	Variables map[string]string
	// Ledger is the folder in which Glider keeps logins for all projects.
	Ledger string
}

// Layout is what a run needs from the sandbox and from its supervisor.
type Layout struct {
	Needs  hermetic.Needs
	Logins []login.Copy
}

type layout struct {
	Use
	Layout

	cli      cli
	settings settings
}

func (u Use) open() *layout {
	l := &layout{Use: u, cli: u.row()}
	l.Needs.Set, l.Needs.Links = map[string]string{}, map[string]string{}
	files := u.paths(l.cli.managed)
	for _, f := range l.cli.folders {
		for _, name := range matches(u.usersFolder(f), f.configs) {
			files = append(files, filepath.Join(u.usersFolder(f), name))
		}
		if f.beside != "" {
			// The rest of it is the CLI's own notes.
			l.settings = append(l.settings, readSettings(u.besideFile(f)).under("env", "mcpServers", "oauthAccount")...)
		}
	}
	for _, file := range files {
		l.settings = append(l.settings, readSettings(file)...)
	}
	if u.Name == "opencode" {
		l.settings = append(l.settings, flatten(nil, parseJSON([]byte(u.Variables["OPENCODE_CONFIG_CONTENT"])))...)
	}
	return l
}

func (u Use) row() cli {
	if row, isBuiltIn := table[u.Name]; isBuiltIn {
		return row
	}
	return configured
}

// IsKnown reports whether name is that of a CLI whose folders Glider knows.
func IsKnown(name string) bool { return len(table[name].folders) > 0 }

// KeptVariables returns the names of those that the CLI needs, which is all that counts where there is no sandbox.
func (u Use) KeptVariables() []string {
	l := u.open()
	l.openModels()
	return l.Needs.Variables
}

// Lay makes the state folder ready for a run. Unless the run resumes, it finds nothing of an earlier one.
func (u Use) Lay(state string, resumes bool) (Layout, error) {
	l := u.open()
	l.openModels()
	named := l.namedPaths()
	l.read(u.paths(l.cli.reads)...)
	for _, f := range l.cli.folders {
		paths := slices.Concat(named, l.importedPaths(u.usersFolder(f)))
		l.read(paths...)
		if err := l.lay(f, taskFolder(state, f), paths, resumes); err != nil {
			return Layout{}, fmt.Errorf("the state folder of %s could not be made: %w; see that you can read %s and "+
				"write to %s", u.Name, err, u.usersFolder(f), state)
		}
	}
	maps.Copy(l.Needs.Set, l.cli.set)
	if l.usesKeychain() {
		// The Keychain is found by way of the home folder, and a token that cannot be saved there is lost.
		l.Needs.Writable = append(l.Needs.Writable, filepath.Join(l.Home, "Library", "Keychains"))
	}
	return l.Layout, nil
}

func (l *layout) lay(f folder, own string, named []string, resumes bool) error {
	kept := f.logins
	if resumes {
		kept += " " + f.kept
	}
	if err := empty(own, kept); err != nil {
		return err
	}
	l.Needs.Writable = append(l.Needs.Writable, own)
	if err := l.layBeside(f, own); err != nil {
		return err
	}
	if l.sharing() != "" {
		return l.share(f)
	}
	l.point(f, own)
	if err := l.laySettings(f, own, named); err != nil {
		return err
	}
	return l.layLogins(f, own)
}

// share opens the user's own folder.
func (l *layout) share(f folder) error {
	users := l.usersFolder(f)
	l.Needs.Writable = append(l.Needs.Writable, slices.Compact([]string{users, l.usersLoginFolder(f)})...)
	l.Needs.Links[f.home] = users
	// Seatbelt also keeps one from being made.
	plain := slices.DeleteFunc(strings.Fields(f.guarded), func(name string) bool { return strings.Contains(name, "*") })
	for _, name := range slices.Concat(plain, matches(users, f.guarded)) {
		l.Needs.ReadOnly = append(l.Needs.ReadOnly, filepath.Join(users, name))
	}
	return os.MkdirAll(users, 0o700)
}

// point leads the CLI to the task's folder, both by the home folder and by its variable.
func (l *layout) point(f folder, own string) {
	l.Needs.Links[f.home] = own
	variable, below, _ := strings.Cut(strings.TrimPrefix(f.moved, "$"), "/")
	switch {
	case variable == "" || strings.HasPrefix(variable, "XDG_"):
	case below == "":
		l.Needs.Set[variable] = own
	default:
		l.Needs.Set[variable] = ""
	}
}

func (l *layout) layLogins(f folder, own string) error {
	originals, shared := l.usersLoginFolder(f), own
	if f.logins != "" && f.saving != replacesLinks {
		// The CLI's lock is beside its login, so tasks get on with each other as the user's own sessions do.
		digest := sha256.Sum256([]byte(sandbox.Resolved(originals)))
		shared = filepath.Join(l.Ledger, fmt.Sprintf("%s-%x", l.Name, digest[:6]))
		if err := makeFolder(shared); err != nil {
			return err
		}
		l.Needs.Writable = append(l.Needs.Writable, shared)
	}
	if f.saving == byVariable {
		l.Needs.Set[claudeLoginFolder] = shared
	}
	for name := range strings.FieldsSeq(f.logins) {
		copied := login.Copy{Original: filepath.Join(originals, name), Path: filepath.Join(shared, name), Ledger: l.Ledger}
		l.Logins = append(l.Logins, copied)
		if shared == own {
			continue
		}
		if err := durable.RemoveAll(filepath.Join(own, name)); err != nil {
			return err
		}
		if f.saving == followsLinks && isFile(copied.Original) {
			if err := os.Symlink(copied.Path, filepath.Join(own, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *layout) usesKeychain() bool { return l.cli.keyring && l.System == "darwin" }

func (l *layout) sharing() string {
	if l.cli.sharing == nil {
		return ""
	}
	return l.cli.sharing(l.Use, l.settings)
}

// LeftOpen says what of the user's the CLI's tasks can reach, and why. It is "" if nothing.
func (u Use) LeftOpen() string {
	l := u.open()
	var open []string
	if why := l.sharing(); why != "" {
		var folders []string
		for _, f := range l.cli.folders {
			folders = append(folders, strings.Replace(u.usersFolder(f), u.Home+"/", "~/", 1))
		}
		open = append(open, fmt.Sprintf("change some of its settings and read its other conversations in %s, as %s",
			strings.Join(folders, " and "), why))
	}
	if l.usesKeychain() {
		open = append(open, "use the Keychain")
	}
	return strings.Join(open, ", and ")
}

// HasBeenUsed reports whether the user has a folder of the CLI's. Without one, it has no login.
func (u Use) HasBeenUsed() bool {
	return slices.ContainsFunc(u.row().folders, func(f folder) bool {
		_, err := os.Stat(u.usersFolder(f))
		return err == nil
	})
}

// LoginPlaces changes when the CLI's login may have come, gone or moved. It has nothing of the login itself.
func (u Use) LoginPlaces() []string {
	l := u.open()
	places := []string{l.sharing()}
	for _, f := range l.cli.folders {
		places = append(append(places, u.usersFolder(f)), matches(u.usersLoginFolder(f), f.logins)...)
	}
	return places
}

func (u Use) usersFolder(f folder) string {
	if f.moved == "" {
		return filepath.Join(u.Home, f.home)
	}
	return cmp.Or(u.expand(f.moved), filepath.Join(u.Home, f.home))
}

func (u Use) usersLoginFolder(f folder) string {
	if f.saving == byVariable {
		return cmp.Or(u.expand("$"+claudeLoginFolder), u.usersFolder(f))
	}
	return u.usersFolder(f)
}

func (u Use) besideFile(f folder) string {
	return filepath.Join(cmp.Or(u.expand(f.moved), u.Home), f.beside)
}

func taskFolder(state string, f folder) string {
	return filepath.Join(state, strings.ReplaceAll(strings.TrimPrefix(f.home, "."), "/", "-"))
}

// read opens paths for reading, but for one that would open the whole home folder.
func (l *layout) read(paths ...string) {
	for _, path := range paths {
		if !sandbox.Holds(path, l.Home) && !slices.Contains(l.Needs.Readable, path) {
			l.Needs.Readable = append(l.Needs.Readable, path)
		}
	}
}

func (l *layout) readFile(path string) {
	if isFile(path) {
		l.read(path)
	}
}
