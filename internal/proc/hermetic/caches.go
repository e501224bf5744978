package hermetic

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/lib/durable"
)

// Caches is the folder of a repository's lasting caches. No command writes to the user's own.
type Caches string

// Cache is one of them. Each gets a copy of what setup's has, and nothing from any other.
type Cache string

// The caches.
const (
	// SetupCache is only for a command in the role Setup, which runs from it with the user's logins.
	SetupCache    Cache = "setup"
	CheckCache    Cache = "checks"
	DelegateCache Cache = "delegates"
	// ReviewCache is for setup in a review worktree, whose work has to last outside the sandbox.
	ReviewCache Cache = "reviews"
)

// Folder returns a cache's.
func (c Caches) Folder(cache Cache) string { return filepath.Join(string(c), string(cache)) }

// readBy returns the other caches into which the worktree's installed packages may lead.
func (c Caches) readBy(cache Cache) []string {
	if cache == DelegateCache {
		return []string{c.Folder(SetupCache), c.Folder(CheckCache)}
	}
	return []string{c.Folder(SetupCache)}
}

// pnpmStore is the store's place in a home.
const pnpmStore = ".pnpm-store"

// PnpmStore returns the real path of a cache's store.
func (c Caches) PnpmStore(cache Cache) string {
	return filepath.Join(c.Folder(cache), cacheName(pnpmStore))
}

// PnpmStoreIn is a path that leads to each command's own store. pnpm refuses one that has another name than setup's.
func PnpmStoreIn(privateHome string) string { return filepath.Join(privateHome, pnpmStore) }

// cachedFolders are those of a home that last from one command to the next.
var cachedFolders = strings.Fields(`.cache .npm .pnpm-store .local/share/pnpm/.tools .yarn/berry .bun/install/cache
	.cargo/registry .cargo/git .m2/repository .m2/wrapper .gradle/caches .gradle/wrapper .gradle/jdks .nuget/packages
	.local/share/pnpm/package-manager-store .hex/packages .bundle/cache .conda/pkgs`)

// cargoLocks keep two commands from unpacking one crate at once.
var cargoLocks = []string{".cargo/.package-cache", ".cargo/.package-cache-mutate"}

// cachedByVariable are given by their real paths, as Go builds a package again if a link leads to it.
var cachedByVariable = map[string]string{
	"GOCACHE": "go-build", "GOMODCACHE": goModules, "npm_config_cache": cacheName(".npm"),
	"CONDA_PKGS_DIRS": cacheName(".conda/pkgs"),
}

// downloads are programs that a cache holds whole, each in a folder with its version in the name.
var downloads = strings.Fields(`ms-playwright/*-* Cypress/* puppeteer/*/* node/corepack/v1/*/*`)

func cacheName(inHome string) string {
	return strings.NewReplacer("/.", "-", "/", "-").Replace(strings.TrimPrefix(inHome, "."))
}

// UsersCaches returns the caches that a command writes to where Glider has no sandbox, for a CLI that has its own.
func UsersCaches(home, gliders string) []string {
	folders := []string{gliders, filepath.Join(home, "go", "pkg"), filepath.Join(home, "Library", "Caches")}
	for _, inHome := range slices.Concat(cachedFolders, cargoLocks) {
		folders = append(folders, filepath.Join(home, inHome))
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return !durable.Exists(folder) })
}

// useCaches leads the command's tools to its cache.
func (e *Enclosure) useCaches(users *Environment) error {
	c := e.command
	folder := c.Caches.Folder(c.Cache)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return fmt.Errorf("make the tasks' caches: %w; set XDG_CACHE_HOME to a folder that you can write to", err)
	}
	_ = os.Chmod(folder, 0o700) // a command may have shut it
	// Commands write there, so a link of theirs must not lead Glider out of it.
	cache, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer cache.Close()
	if err := c.Caches.borrow(c.Cache, cache); err != nil {
		return err
	}
	for _, inHome := range cachedFolders {
		_ = cache.Mkdir(cacheName(inHome), 0o777) // it is usually there, and a tool will say so if it is not
		e.home.replace(inHome, filepath.Join(folder, cacheName(inHome)))
	}
	for _, inHome := range cargoLocks {
		e.home.link(inHome, filepath.Join(folder, cacheName(inHome)))
	}
	if userConfig != ".config" {
		e.home.link("Library/Caches", filepath.Join(folder, cacheName(".cache")))
	}
	for variable, name := range cachedByVariable {
		e.Set(variable, filepath.Join(folder, name))
	}
	// An environment has links to its Python, so that has to last. uv adds none to the user's own.
	if pythons := users.existing("$UV_PYTHON_INSTALL_DIR, $XDG_DATA_HOME/uv/python"); len(pythons) > 0 {
		e.Set("UV_PYTHON_INSTALL_DIR", pythons[0])
	} else {
		e.Set("UV_PYTHON_INSTALL_DIR", filepath.Join(folder, "uv-python"))
	}
	e.lendDownloads(cache, users)
	e.lendGoModules(cache, users)
	return nil
}

// lendDownloads links to the browsers and package managers that the user has fetched, which are large,
// and come from hosts that only setup reaches.
func (e *Enclosure) lendDownloads(cache *os.Root, users *Environment) {
	for _, lender := range users.existing("$XDG_CACHE_HOME, ~/Library/Caches") {
		e.Policy.Readable = append(e.Policy.Readable, linkDownloads(cache, lender)...)
	}
}

// linkDownloads returns what it has linked to.
func linkDownloads(cache *os.Root, lender string) (lent []string) {
	for _, pattern := range downloads {
		for _, download := range glob(lender, pattern) {
			link := filepath.Join(cacheName(".cache"), strings.TrimPrefix(download, lender))
			// The cache may have its own, and without one the tool says what it lacks.
			_, _ = cache.MkdirAll(filepath.Dir(link), 0o777), cache.Symlink(download, link)
			lent = append(lent, download)
		}
	}
	return lent
}
