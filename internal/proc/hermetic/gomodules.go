package hermetic

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/module"
)

const goModules = "go-modules"

// lendGoModules copies the modules that the committed go.sum names from the user's cache.
// A private one may be had in no other way. Go unpacks each, and checks it against go.sum.
func (e *Enclosure) lendGoModules(cache *os.Root, users *Environment) {
	var sums strings.Builder
	for path, content := range e.command.Repository.Committed {
		if filepath.Base(path) == "go.sum" {
			sums.WriteString(content + "\n")
		}
	}
	if sums.Len() == 0 {
		return
	}
	lender, err := os.OpenRoot(users.goModuleCache())
	if err != nil {
		return
	}
	defer lender.Close()
	for line := range strings.Lines(sums.String()) {
		for _, file := range downloadsOf(line) {
			lend(cache, lender, file)
		}
	}
}

func (e *Environment) goModuleCache() string {
	goPath, _, _ := strings.Cut(cmp.Or(e.goSetting("GOPATH"), filepath.Join(e.place.Home, "go")), ":")
	return cmp.Or(e.goSetting("GOMODCACHE"), filepath.Join(goPath, "pkg", "mod"))
}

// downloadsOf returns the files of a module cache that a line of go.sum vouches for.
func downloadsOf(line string) []string {
	fields := strings.Fields(line)
	if len(fields) != 3 {
		return nil
	}
	version, isManifest := strings.CutSuffix(fields[1], "/go.mod")
	path, badPath := module.EscapePath(fields[0])
	version, badVersion := module.EscapeVersion(version)
	if badPath != nil || badVersion != nil {
		return nil
	}
	file := filepath.Join("cache", "download", path, "@v", version)
	if isManifest {
		return []string{file + ".mod"}
	}
	return []string{file + ".zip", file + ".info"}
}

// lend copies a file that the cache lacks.
func lend(cache, lender *os.Root, file string) {
	to := filepath.Join(goModules, file)
	if _, err := cache.Lstat(to); err == nil {
		return
	}
	if info, err := lender.Lstat(file); err == nil && info.Mode().IsRegular() {
		_ = copyWhole(cache, to, lender, file) // Go fetches what could not be copied
	}
}

// copyWhole lets no other task see a part of the file.
func copyWhole(cache *os.Root, to string, lender *os.Root, file string) error {
	from, err := lender.Open(file)
	if err != nil {
		return err
	}
	defer from.Close()
	partial := to + "." + rand.Text() + ".tmp"
	if err := cache.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	copied, err := cache.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, from)
	if err := errors.Join(err, copied.Close()); err != nil {
		return errors.Join(err, cache.Remove(partial))
	}
	return cache.Rename(partial, to)
}
