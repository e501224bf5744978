package coverage

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"glider/verify"
)

// Tree is the files of the commit on which a check ran.
type Tree interface {
	// Paths lists them in order.
	Paths() []verify.Path
	Read(verify.Path) (content string, found bool)
}

// Modules returns the path of each Go module of a tree, by its folder.
func Modules(tree Tree) map[verify.Path]string {
	modules := map[verify.Path]string{}
	for _, file := range tree.Paths() {
		if path.Base(string(file)) != "go.mod" || isHiddenFromGo(file) {
			continue
		}
		content, _ := tree.Read(file)
		if name := modfile.ModulePath([]byte(strings.TrimPrefix(content, "\uFEFF"))); name != "" {
			modules[folderOf(file)] = name
		}
	}
	return modules
}

func folderOf(file verify.Path) verify.Path { return verify.Path(path.Dir(string(file))) }

// above returns the folders that hold a file, the nearest first.
func above(file verify.Path) (folders []verify.Path) {
	for file != verify.Root && file != "/" {
		file = folderOf(file)
		folders = append(folders, file)
	}
	return folders
}

// names finds the files that one report's names may stand for.
type names struct {
	*Reader

	report verify.Path
	// sources is the folders from which the report says that its names start.
	sources []string
}

// ofPath is for a name that is absolute, or from a source folder, the check's folder or a folder above the report.
func (n names) ofPath(name string) []verify.Path {
	if path.IsAbs(name) {
		return n.existing(name)
	}
	var fromSources, fromFolders []string
	for _, source := range n.sources {
		if !path.IsAbs(source) {
			source = path.Join(string(n.dir), source)
		}
		fromSources = append(fromSources, path.Join(source, name))
	}
	if found := n.existing(fromSources...); len(found) > 0 {
		return found
	}
	for _, folder := range append(above(n.report), n.dir) {
		fromFolders = append(fromFolders, path.Join(string(folder), name))
	}
	return n.existing(fromFolders...)
}

// ofImport is for a Go package's import path and the name of a file in it.
func (n names) ofImport(name string) []verify.Path {
	paths := []string{name}
	for folder, module := range n.modules() {
		if rest, isIn := strings.CutPrefix(name, module+"/"); isIn {
			paths = append(paths, path.Join(string(folder), rest))
		}
	}
	return n.existing(paths...)
}

// ofClass is for a Java package and the name of a file in it. The module that holds the report comes first.
func (n names) ofClass(name string) []verify.Path {
	for _, folder := range above(n.report) {
		found := slices.DeleteFunc(slices.Clone(n.byBase[path.Base(name)]), func(file verify.Path) bool {
			return !folder.Contains(file) || !endsIn(string(file), name)
		})
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

// alike returns the files that a name might mean if it started from an unknown folder.
func (n names) alike(name string) []verify.Path {
	name = strings.ReplaceAll(name, "../", "")
	return slices.DeleteFunc(slices.Clone(n.byBase[path.Base(name)]), func(file verify.Path) bool {
		return !endsIn(string(file), name) && !endsIn(name, string(file))
	})
}

func endsIn(name, end string) bool {
	start, ends := strings.CutSuffix(name, end)
	return ends && (start == "" || strings.HasSuffix(start, "/"))
}

// existing returns each file of the tree that is among the paths, which are absolute or from its top.
func (n names) existing(paths ...string) (found []verify.Path) {
	for _, name := range paths {
		for _, root := range n.roots {
			name = strings.TrimPrefix(name, root+"/")
		}
		file := verify.Path(name)
		if _, exists := slices.BinarySearch(n.tree.Paths(), file); exists && !slices.Contains(found, file) {
			found = append(found, file)
		}
	}
	return found
}
