package testdiff

import (
	"path"
	"slices"

	"glider/internal/lib/text"
	"glider/verify"
)

// neighbours is the start's test files that are nearest to a new one. They show what a runner takes there.
type neighbours struct {
	// folder is the nearest that has any, at any depth. It is "" if there is none.
	folder verify.Path
	// samples has a few of each shape, from the folder itself and from below it.
	samples []neighbour
	// areMost is true if the folder has most of the ecosystem's test files.
	areMost bool
}

type neighbour struct {
	file  verify.Path
	tests []*test
}

var (
	testPrefix = text.Pattern(`^[tT]est[_-]?`)
	testSuffix = text.Pattern(`([._-](?i:test|spec)s?|Tests?|TestCase|Spec|IT)$`)
)

// shapeOf returns a file's name without its subject, as in *_test.go.
func shapeOf(file verify.Path) string {
	stem, extension := stemOf(file), path.Ext(string(file))
	if suffix := testSuffix().FindString(stem); suffix != "" {
		return "*" + suffix + extension
	}
	return testPrefix().FindString(stem) + "*" + extension
}

func (in *inquiry) neighboursOf(t *newTest) *neighbours {
	key := join(folderOf(t.file), t.ecosystem.extensions)
	if in.around[key] == nil {
		in.around[key] = in.findNeighbours(folderOf(t.file), t.ecosystem)
	}
	return in.around[key]
}

func (in *inquiry) findNeighbours(folder verify.Path, e *ecosystem) *neighbours {
	if in.oldFiles[e] == nil {
		in.oldFiles[e] = slices.DeleteFunc(slices.Clone(in.change.Before.Paths()), func(file verify.Path) bool {
			return ecosystemOf(file) != e || !in.change.Layout.IsTest(file) || foreignFolder().MatchString(string(file))
		})
	}
	for {
		inside := slices.DeleteFunc(slices.Clone(in.oldFiles[e]), func(file verify.Path) bool {
			return !folder.Contains(file)
		})
		if samples := in.sample(folder, inside, e); len(samples) > 0 {
			return &neighbours{folder: folder, samples: samples, areMost: 2*len(inside) > len(in.oldFiles[e])}
		}
		if folder == verify.Root {
			return &neighbours{}
		}
		folder = folderOf(folder)
	}
}

// sample reads a few files of each kind, and returns those that have tests.
func (in *inquiry) sample(folder verify.Path, files []verify.Path, e *ecosystem) (samples []neighbour) {
	const mostRead, mostKept = 12, 3
	type kind struct {
		shape    string
		isDirect bool
	}
	read, kept := map[kind]int{}, map[kind]int{}
	for _, file := range files {
		k := kind{shapeOf(file), folderOf(file) == folder}
		if read[k] == mostRead || kept[k] == mostKept {
			continue
		}
		read[k]++
		n := neighbour{file: file}
		if e.test == nil {
			n.tests = namedTests(in.change.Before, file)
		}
		if len(n.tests) > 0 || e.test != nil && e.countIn(in.change.Before, file) > 0 {
			kept[k]++
			samples = append(samples, n)
		}
	}
	return samples
}

// namedTests leaves out scripts and subtests.
func namedTests(tree Tree, file verify.Path) []*test {
	return slices.DeleteFunc(readTests(tree, file), func(t *test) bool { return t.name == "" || t.nested })
}

// haveDirect reports whether the folder itself has a test file.
func (n *neighbours) haveDirect() bool {
	return slices.ContainsFunc(n.samples, func(s neighbour) bool { return folderOf(s.file) == n.folder })
}

func (n *neighbours) haveShapeOf(file verify.Path) bool {
	return slices.ContainsFunc(n.samples, func(s neighbour) bool { return shapeOf(s.file) == shapeOf(file) })
}

// foldersTo returns the folders that lead from the neighbours' to a file, the innermost first.
func (n *neighbours) foldersTo(file verify.Path) (folders []verify.Path) {
	for folder := folderOf(file); folder != n.folder && folder != verify.Root; folder = folderOf(folder) {
		folders = append(folders, folder)
	}
	return folders
}
