package testdiff

import (
	"path"
	"slices"
	"strings"

	"glider/internal/lib/shell"
	"glider/internal/lib/text"
	"glider/verify"
)

// place is where some shell text runs.
type place struct {
	name   string // what the user knows the text by
	folder verify.Path
	others []verify.Path // where else it may be, since a cd may be skipped, or come before a function's call
	script verify.Path   // the file that it is in, if that is a script
	depth  int           // how many commands it is the argument or the input of
}

// outside stands for any path that is not in the repository.
const outside verify.Path = ".."

// placesOf returns where each command of a script runs. A cd lasts until the end of its subshell.
func placesOf(script shell.Script, start place) (places []place) {
	// A scope's last folder is the present one.
	visited := map[*shell.Scope][]verify.Path{nil: {start.folder}}
	for _, c := range script.Commands {
		scope := c.Scope
		for visited[scope] == nil {
			scope = scope.Parent
		}
		folders := slices.Clip(visited[scope])
		at := start
		at.folder = folders[len(folders)-1]
		places = append(places, at)

		words := shell.Unwrap(c.Words)
		if len(words) == 0 {
			continue
		}
		target := words[len(words)-1]
		enters := len(words) > 1 && (words[0] == "cd" || words[0] == "pushd")
		switch {
		case words[0] == "popd", enters && target == "-":
			visited[c.Scope] = folders[:max(1, len(folders)-1)]
		case enters:
			const remembered = 16
			visited[c.Scope] = append(folders[max(0, len(folders)-remembered):], at.within(target).folder)
		}
	}
	others := start.besides(places).others
	for i := range places {
		places[i].others = others
	}
	return places
}

// besides adds the folders of other places to those where the text may be.
func (p place) besides(places []place) place {
	const most = 64
	folders := append([]verify.Path{p.folder}, p.others...)
	for _, other := range places {
		folders = append(folders, other.folder)
	}
	if p.script != "" {
		folders = append(folders, folderOf(p.script)) // a cd to a variable most often leads here
	}
	folders = distinct(folders)
	p.others = folders[:min(len(folders), most)]
	return p
}

// within returns the place after a cd to a written folder.
func (p place) within(written string) place {
	if written == "" {
		return p
	}
	folders := p.resolve(written + "/")
	p.folder = folders[max(0, slices.IndexFunc(folders, isInside))]
	return p
}

func isInside(file verify.Path) bool {
	return file != outside && !strings.HasPrefix(string(file), "../")
}

// candidates returns the files that a written path may be, the likeliest first.
func (p place) candidates(written string) []verify.Path {
	files := p.resolve(written)
	for _, folder := range p.others {
		p.folder = folder
		files = append(files, p.resolve(written)...)
	}
	return distinct(files)
}

var unknownFolder = text.Pattern(`^(\$\{?\w+\}?)+/`)

// resolve returns the files that a written path may be from the place's own folder.
func (p place) resolve(written string) []verify.Path {
	rest, own := strings.CutPrefix(written, shell.OwnFolder)
	switch {
	case own:
		return []verify.Path{join(folderOf(p.script), rest)}
	case unknownFolder().MatchString(written):
		rest = unknownFolder().ReplaceAllString(written, "")
		return []verify.Path{join(p.folder, rest), join(folderOf(p.script), rest), join(verify.Root, rest)}
	case path.IsAbs(written):
		return []verify.Path{outside}
	}
	return []verify.Path{join(p.folder, written)}
}
