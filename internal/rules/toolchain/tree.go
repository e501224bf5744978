package toolchain

import (
	"embed"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"

	"glider/internal/lib/text"
)

const maxManifestSize = 4 << 20

// tree is a project's files. One that cannot be read counts as absent, since a suggestion is only a guess.
type tree struct {
	fs.FS
	// root is the repository, and dir the project's folder in it.
	root        fs.FS
	dir         string
	isInstalled func(program string) bool
}

func (t tree) isTop() bool { return t.dir == "." }

// sub returns the tree of a folder in this one.
func (t tree) sub(folder string) tree { return t.at(path.Join(t.dir, folder)) }

// at returns the tree of a folder of the repository. One that lies outside it is empty.
func (t tree) at(dir string) tree {
	files, err := fs.Sub(t.root, dir)
	if err != nil {
		files = embed.FS{}
	}
	t.FS, t.dir = files, dir
	return t
}

// andAbove returns the tree and those that hold it.
func (t tree) andAbove() []tree {
	if t.isTop() {
		return []tree{t}
	}
	return append(t.at(path.Dir(t.dir)).andAbove(), t)
}

// pathTo returns the path from the tree to another, and whether that lies below it.
func (t tree) pathTo(other tree) (string, bool) {
	if t.isTop() {
		return other.dir, !other.isTop()
	}
	return strings.CutPrefix(other.dir, t.dir+"/")
}

// ignores reports whether a .gitignore has a line for that name in the tree's folder.
func (t tree) ignores(name string) bool {
	for _, above := range t.andAbove() {
		inside, _ := above.pathTo(t.sub(name))
		for line := range strings.Lines(above.read(".gitignore")) {
			pattern := strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(line), "**/"), "/")
			isNamed, _ := path.Match(pattern, name)
			isPlaced, _ := path.Match(strings.TrimPrefix(pattern, "/"), inside)
			if isNamed || isPlaced {
				return true
			}
		}
	}
	return false
}

// has reports whether any of the names is a file.
func (t tree) has(names ...string) bool { return t.first(names...) != "" }

// first returns the first of the names that is a file, or "".
func (t tree) first(names ...string) string {
	for _, name := range names {
		info, err := fs.Stat(t.FS, name)
		if err == nil && info.Mode().IsRegular() {
			return name
		}
	}
	return ""
}

func (t tree) isExecutable(name string) bool {
	info, err := fs.Stat(t.FS, name)
	return err == nil && info.Mode()&0o100 != 0
}

// read returns a file's text with no byte order mark and with LF line endings, or "".
func (t tree) read(name string) string {
	if !t.has(name) {
		return ""
	}
	file, err := t.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close() //nolint:errcheck // nothing was written to it
	content, _ := text.Read(file, maxManifestSize)
	return content
}

// glob returns the files that match any of the patterns, sorted.
func (t tree) glob(patterns ...string) []string {
	var files []string
	for _, pattern := range patterns {
		matched, _ := fs.Glob(t.FS, pattern)
		files = append(files, matched...)
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool { return !t.has(file) })
}

// files yields the project's own files, at any depth.
func (t tree) files() iter.Seq[string] {
	return func(yield func(string) bool) {
		_ = fs.WalkDir(t.FS, ".", func(file string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil, file != "." && entry.IsDir() && isForeign(entry.Name()):
				return fs.SkipDir
			case !entry.IsDir() && !yield(file):
				return fs.SkipAll
			}
			return nil
		})
	}
}

// hasAnywhere reports whether a file of the project's own has a name that fits one of the patterns.
func (t tree) hasAnywhere(patterns ...string) bool { return t.hasOutside(nil, patterns...) }

// hasOutside is hasAnywhere for the files that are in none of the folders.
func (t tree) hasOutside(folders []string, patterns ...string) bool {
	for file := range t.files() {
		holds := func(folder string) bool { return strings.HasPrefix(file, folder+"/") }
		if matchesAny(patterns, path.Base(file)) && t.has(file) && !slices.ContainsFunc(folders, holds) {
			return true
		}
	}
	return false
}

func isForeign(folder string) bool {
	others := []string{"node_modules", "vendor", "venv", "testdata"}
	return strings.HasPrefix(folder, ".") || slices.Contains(others, folder)
}
