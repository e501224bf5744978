package hermetic

import (
	"encoding/json"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/lib/durable"
	"glider/internal/proc/sandbox"
)

// A Python environment records where its projects came from in files, and not in variables.

// FollowEditables makes Python take from the worktree what the user's environments take from a checkout.
func (e *Environment) FollowEditables() {
	// The worktree is not listed, as that would count as a read by setup.
	if isPythonEnvironment(filepath.Join(e.place.Worktree, ".venv")) ||
		isPythonEnvironment(filepath.Join(e.place.Worktree, "venv")) {
		return
	}
	var folders []string
	for _, site := range e.sitePackages(e.opened) {
		for _, source := range editableSources(site) {
			checkout, inside := e.place.locate(source)
			own := filepath.Join(e.place.Worktree, inside)
			if checkout != "" && toolFolder(checkout, inside) == "" && !slices.Contains(folders, own) {
				folders = append(folders, own)
			}
		}
	}
	if len(folders) > 0 {
		e.values["PYTHONPATH"] = strings.Join(append(filepath.SplitList(e.values["PYTHONPATH"]), folders...), ":")
		e.note("PYTHONPATH has the worktree's folders in the place of an editable install of a checkout")
	}
}

// installedCopies returns the modules that were copied from a checkout into one of the user's environments.
func (e *Environment) installedCopies(toolFolders []string) (copies []string) {
	for _, site := range e.sitePackages(toolFolders) {
		for _, install := range installs(site) {
			if checkout, _ := e.place.locate(install.source); checkout == "" || install.isEditable {
				continue
			}
			record, _ := os.ReadFile(filepath.Join(install.about, "RECORD"))
			for line := range strings.Lines(string(record)) {
				file, _, _ := strings.Cut(line, ",")
				if path := filepath.Join(site, file); filepath.IsLocal(file) && !sandbox.Contains(install.about, path) {
					copies = append(copies, path)
				}
			}
		}
	}
	return copies
}

// sitePackages returns the package folders of the tool folders, of the first Python on PATH, and of the user.
func (e *Environment) sitePackages(toolFolders []string) (sites []string) {
	prefixes := append(slices.Clone(toolFolders), filepath.Join(e.place.Home, ".local"))
	for _, folder := range filepath.SplitList(e.values["PATH"]) {
		if durable.Exists(filepath.Join(folder, "python3")) {
			prefixes = append(prefixes, filepath.Dir(folder))
			break
		}
	}
	for _, prefix := range slices.Compact(slices.Sorted(slices.Values(prefixes))) {
		if !sandbox.Contains(e.place.Worktree, prefix) {
			sites = append(sites, glob(prefix, "lib/python3*/site-packages")...)
		}
	}
	return sites
}

func editableSources(site string) (sources []string) {
	for _, file := range glob(site, "*.pth") {
		content, _ := os.ReadFile(file)
		for line := range strings.Lines(string(content)) {
			sources = append(sources, strings.TrimSpace(line))
		}
	}
	// Some installs go through an import hook, which finds what is at the top of the project.
	for _, install := range installs(site) {
		if install.isEditable && !slices.ContainsFunc(sources, func(source string) bool {
			return sandbox.Contains(install.source, source)
		}) {
			sources = append(sources, install.source)
		}
	}
	return sources
}

// install is a project that was installed from a folder.
type install struct {
	about, source string
	isEditable    bool
}

func installs(site string) (found []install) {
	for _, file := range glob(site, "*.dist-info/direct_url.json") {
		var origin struct {
			URL    string
			Folder *struct{ Editable bool } `json:"dir_info"`
		}
		content, _ := os.ReadFile(file)
		if json.Unmarshal(content, &origin) != nil || origin.Folder == nil {
			continue
		}
		if address, err := url.Parse(origin.URL); err == nil {
			found = append(found, install{filepath.Dir(file), address.Path, origin.Folder.Editable})
		}
	}
	return found
}

// glob takes the folder's name as it is, whatever characters it has.
func glob(folder, pattern string) []string {
	matches, _ := fs.Glob(os.DirFS(folder), pattern)
	for i, match := range matches {
		matches[i] = filepath.Join(folder, match)
	}
	return matches
}
