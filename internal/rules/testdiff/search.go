package testdiff

import (
	"slices"
	"strings"

	"glider/internal/lib/shell"
	"glider/verify"
)

// notePath adds the folders that a script puts on PATH. They count for all that follows, also outside that script.
func (d *definition) notePath(script shell.Script, at place) {
	values := slices.Clone(script.Values["PATH"])
	for _, c := range script.Commands {
		for _, word := range c.Words {
			if value, isPath := strings.CutPrefix(word, "PATH="); isPath {
				values = append(values, value)
			}
		}
	}
	for _, value := range values {
		for _, spelt := range append(withValues(value, script), value) {
			d.addToPath(spelt, at)
		}
	}
}

func (d *definition) addToPath(value string, at place) {
	const most = 64
	for folder := range strings.SplitSeq(value, ":") {
		if folder != "" && folder != "${PATH}" {
			d.searched = append(d.searched, at.candidates(folder+"/")...)
		}
	}
	d.searched = slices.DeleteFunc(distinct(d.searched), func(folder verify.Path) bool { return !isInside(folder) })
	d.searched = d.searched[:min(len(d.searched), most)]
}

// followSearched adds the scripts that a command finds by their names: on PATH, or in the folder of run-parts.
func (d *definition) followSearched(c command, at place) {
	if c.program() == "run-parts" {
		folders, _ := c.arguments()
		for _, folder := range folders {
			d.followScript(command{words: []string{folder + "/*"}, written: c.written}, at)
		}
	}
	name := c.words[0]
	if c.isGuess {
		name = strings.TrimPrefix(name, "./")
	}
	if strings.Contains(name, "/") {
		return
	}
	for _, folder := range d.searched {
		file := join(folder, name)
		if content, ok := d.read(file); ok {
			d.followFile(command{words: []string{"./" + string(file)}, written: c.written}, file, content, at)
		}
	}
}
