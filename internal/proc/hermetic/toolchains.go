package hermetic

import (
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/lib/durable"
	"glider/internal/lib/text"
	"glider/internal/proc/sandbox"
)

// toolchainExtras are what toolchains read that neither PATH nor a variable shows.
const toolchainExtras = `~/.rustup, ~/.volta, ~/.local/lib, $XDG_DATA_HOME/uv/python, $XDG_DATA_HOME/gem
	$XDG_DATA_HOME/mise, ~/.tool-versions, ~/.python-version, ~/.nvmrc, ~/.ruby-version, ~/.terminfo
	~/.gem/ruby, ~/.mix/archives, ~/.mix/elixir, ~/.mix/rebar3`

// IsInstalled reports whether a program is on the user's PATH, which commands inherit.
func IsInstalled(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// systemPrograms link only into the system, and are too many to look through.
var systemPrograms = []string{"/bin", "/sbin", "/usr/bin", "/usr/sbin"}

// A prefix has one of these beside its bin folder, and a version manager at its top.
var (
	prefixParts  = []string{"lib", "lib64", "libexec", "share"}
	managerParts = []string{"versions", "installs", "candidates", "shims"}
)

// Toolchains remembers the folders that variables lead to, as finding them takes longer than starting a sandbox.
type Toolchains map[string][]string

// of returns the folders of the programs that the variables lead to.
func (t Toolchains) of(e *Environment) []string {
	var named []string
	for _, name := range slices.Sorted(maps.Keys(e.values)) {
		paths := pathsIn(e.values[name])
		if len(paths) > 0 && name != "PATH" && !slices.Contains(movers, name) &&
			(isToolchains(name) || certificateName().MatchString(name)) {
			named = append(named, paths...)
		}
	}
	question := fmt.Sprintf("%q %q %q", e.Get("PATH"), named, e.opened)
	if _, isKnown := t[question]; !isKnown {
		t[question] = e.toolchains(named)
	}
	return t[question]
}

// toolchains takes the paths of toolchains' variables.
func (e *Environment) toolchains(named []string) []string {
	paths := slices.DeleteFunc(named, func(path string) bool { return !e.place.mayOpen(path) })
	for _, entry := range filepath.SplitList(e.Get("PATH")) {
		if !e.place.mayOpen(entry) || slices.Contains(systemPrograms, entry) {
			continue
		}
		root := e.place.rootOf(entry)
		paths = append(paths, entry, root, e.place.rootOf(sandbox.Resolved(entry)))
		paths = append(paths, e.place.linkedFrom(entry)...)
		if root == "" && sandbox.Contains(e.place.Home, sandbox.Resolved(entry)) {
			paths = append(paths, e.place.interpretersIn(entry)...)
		}
	}
	// An environment in a checkout has links to its interpreter.
	for _, folder := range e.opened {
		paths = append(paths, e.place.linkedFrom(filepath.Join(folder, "bin"))...)
	}
	return withoutRepeats(paths)
}

// withoutRepeats drops "", and each path that is a plain part of another.
func withoutRepeats(paths []string) (kept []string) {
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		isPart := slices.ContainsFunc(kept, func(folder string) bool {
			return sandbox.Contains(folder, path) && sandbox.Holds(folder, path)
		})
		if path != "" && !isPart {
			kept = append(kept, path)
		}
	}
	return kept
}

var (
	certificateName = text.Pattern(`(?i)CA_?(BUNDLE|CERTS?|FILE|INFO|PATH)|SSL_CERT|SSL_ROOTS|^PIP_CERT$`)
	fileURL         = text.Pattern(`file://(/[^\s,|"']*)`)
)

// pathsIn returns the paths of a value that is a list of them, and those of its file URLs.
func pathsIn(value string) (paths []string) {
	for _, parts := range fileURL().FindAllStringSubmatch(value, -1) {
		paths = append(paths, parts[1])
	}
	if filepath.IsAbs(value) {
		// In a class path, a * stands for all of a folder's jars.
		paths = append(paths, filepath.SplitList(strings.ReplaceAll(value, "/*", ""))...)
	}
	return paths
}

// linkedFrom returns what the links in a folder of programs lead to.
func (p Place) linkedFrom(folder string) []string {
	entries, _ := os.ReadDir(folder) // PATH may name what is not there
	var links []string
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink != 0 {
			links = append(links, filepath.Join(folder, entry.Name()))
		}
	}
	return p.installationsOf(links)
}

var firstLine = text.Pattern(`^#!\s*(/\S+)`)

// interpretersIn returns what the scripts in a folder of programs start with.
func (p Place) interpretersIn(folder string) (paths []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !entry.Type().IsRegular() {
			continue
		}
		if parts := firstLine().FindStringSubmatch(startOf(filepath.Join(folder, entry.Name()))); parts != nil {
			paths = append(paths, parts[1])
		}
	}
	interpreters := slices.Compact(slices.Sorted(slices.Values(paths)))
	paths = p.installationsOf(interpreters)
	// That of a Python environment is a link, and finds its packages from where the link is.
	for _, interpreter := range interpreters {
		paths = append(paths, p.rootOf(filepath.Dir(interpreter)))
	}
	return paths
}

func startOf(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 256))
	return string(start)
}

// installationsOf returns the programs, and the installations that they lead to.
func (p Place) installationsOf(programs []string) (paths []string) {
	roots := map[string]string{}
	for _, program := range programs {
		target := sandbox.Resolved(program)
		folder := filepath.Dir(target)
		if slices.Contains(systemPrograms, folder) || !p.mayRun(target) || p.isChangeable(program) {
			continue
		}
		if _, known := roots[folder]; !known {
			roots[folder] = p.rootOf(folder)
		}
		paths = append(paths, program, roots[folder])
	}
	return paths
}

// mayRun is true for a file that is none of a checkout's own.
func (p Place) mayRun(program string) bool {
	checkout, inside := p.locate(program)
	info, err := os.Stat(program)
	return err == nil && !info.IsDir() &&
		(checkout == "" || sandbox.Contains(checkout, p.Home) || toolFolder(checkout, inside) != "")
}

// rootOf returns the installation that a folder of programs is part of, or "" if it seems to stand alone.
func (p Place) rootOf(folder string) string {
	var candidates []string
	if before, _, found := strings.Cut(folder+"/", "/node_modules/"); found {
		candidates = append(candidates, before+"/node_modules")
	}
	if app := p.appFolder(folder); app != "" {
		candidates = append(candidates, app)
	}
	if prefix := filepath.Dir(folder); isPrograms(folder) && hasAny(prefix, prefixParts) {
		candidates = append(candidates, prefix)
	}
	root := ""
	for _, candidate := range candidates {
		if p.mayOpen(candidate) && (root == "" || len(candidate) < len(root)) {
			root = candidate
		}
	}
	return root
}

// appFolder returns the folder in the home that one program or version manager keeps for itself, if it holds folder.
func (p Place) appFolder(folder string) string {
	inside, _ := newHome(p.Home).inside(folder)
	for _, shared := range []string{".local/share", "Library/Application Support"} {
		if rest, found := strings.CutPrefix(inside, shared+"/"); found {
			name, _, _ := strings.Cut(rest, "/")
			return filepath.Join(p.Home, shared, name)
		}
	}
	top, _, _ := strings.Cut(inside, "/")
	if strings.HasPrefix(top, ".") && hasAny(filepath.Join(p.Home, top), managerParts) {
		return filepath.Join(p.Home, top)
	}
	return ""
}

func isPrograms(folder string) bool {
	return slices.Contains([]string{"bin", "sbin", "shims", "condabin"}, filepath.Base(folder))
}

func hasAny(folder string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return durable.Exists(filepath.Join(folder, name)) })
}

// mayOpen is false for a place that holds more than a toolchain, and for one in a checkout.
func (p Place) mayOpen(path string) bool {
	if !filepath.IsAbs(path) || p.isChangeable(path) {
		return false
	}
	path = sandbox.Resolved(path)
	if checkout, _ := p.locate(path); checkout != "" && !sandbox.Contains(checkout, p.Home) {
		return false
	}
	// Version managers are often clones. Any other repository is one of the user's projects.
	if durable.Exists(filepath.Join(path, ".git")) && !hasAny(path, managerParts) && !hasAny(path, []string{"libexec"}) {
		return false
	}
	kept := append([]string{p.Worktree, sandbox.Resolved(os.TempDir()), "/tmp", "/run", "/var/tmp"}, p.Checkouts...)
	for _, shared := range []string{".local/share", ".local/state", ".config", ".cache", "Library/Application Support"} {
		kept = append(kept, filepath.Join(p.Home, shared))
	}
	return !slices.ContainsFunc(kept, func(kept string) bool { return sandbox.Contains(path, kept) })
}
