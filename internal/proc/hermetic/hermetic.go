// Package hermetic works out what a command has of the user's: its variables, files, home folder, caches and hosts.
// It runs nothing.
package hermetic

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/lib/durable"
	"glider/internal/proc/sandbox"
)

// Place is a worktree, and the trees that a command there must not work on. Its paths have no symlinks.
type Place struct {
	Worktree string
	// Checkouts are the repository's other worktrees.
	Checkouts []string
	// Shared is the folders that the command may write to, wherever they are.
	Shared []string
	// Readable is the paths in checkouts that the user has opened.
	Readable []string
	Home     string
	// Setup is the commands that give the worktree tools of its own, if there are any.
	Setup string

	// changeable is all that any command may write to, besides the worktree.
	changeable []string
}

// Environment is a command's variables.
type Environment struct {
	// Notes says what became of inherited variables, without their values.
	Notes []string

	place  Place
	values map[string]string
	// inherited is the variables that neither Glider nor the config has set, and configured those that the config has.
	inherited, configured map[string]bool
	// opened is the paths in a checkout that are there to be used, except for any tracked files.
	opened []string
	// data is the files in a checkout that variables name, which are opened only along with the user's other secrets.
	data []string
	// named is the files that the config names, tracked or not.
	named []string
}

// Inherit returns the variables with each path into a checkout moved to the worktree,
// and without those that tie trees together.
func (p Place) Inherit(variables []string) *Environment {
	e := &Environment{place: p, values: map[string]string{}, inherited: map[string]bool{}, configured: map[string]bool{}}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		e.values[name], e.inherited[name] = value, true
	}
	for _, name := range slices.Sorted(maps.Keys(e.values)) {
		if why := p.whyDropped(name, e.values[name]); why != "" {
			delete(e.values, name)
			e.note("%s was dropped, as %s", name, why)
			continue
		}
		if moved := e.move(name, e.values[name]); moved != e.values[name] {
			e.values[name] = moved
			e.Notes = append(e.Notes, name+wasMoved)
		}
	}
	return e
}

const wasMoved = " pointed into a checkout, and now points into the worktree"

func (e *Environment) note(format string, args ...any) {
	e.Notes = append(e.Notes, fmt.Sprintf(format, args...))
}

// Get returns a variable's value, or "".
func (e *Environment) Get(name string) string { return e.values[name] }

// Set gives a variable a value, unless the config has had its say.
func (e *Environment) Set(name, value string) {
	if !e.configured[name] {
		e.values[name], e.inherited[name] = value, false
	}
}

// Unset removes a variable, unless the config has had its say.
func (e *Environment) Unset(name string) {
	if !e.configured[name] {
		delete(e.values, name)
	}
}

// Append adds a word to a variable that holds options.
func (e *Environment) Append(name, word string) {
	e.values[name] = strings.TrimSpace(e.values[name] + " " + word)
}

// Configure sets the user's own variables, and removes those with no value.
// In a value, $NAME is as it was before, or empty if it is kept back, and $$ is a $.
func (e *Environment) Configure(variables map[string]*string, isKeptBack func(name, value string) bool) {
	before := maps.Clone(e.values)
	maps.DeleteFunc(before, isKeptBack)
	before["$"], before["PWD"] = "$", e.place.Worktree
	for name, value := range variables {
		delete(e.values, name)
		e.inherited[name], e.configured[name] = false, true
		if value != nil {
			e.values[name] = os.Expand(*value, func(name string) string { return before[name] })
			e.OpenNamed(filepath.SplitList(e.values[name])...)
		}
	}
}

// List returns the variables as a process takes them.
func (e *Environment) List() []string {
	var list []string
	for _, name := range slices.Sorted(maps.Keys(e.values)) {
		list = append(list, name+"="+e.values[name])
	}
	return list
}

// OpenTools lets the command read the folders of installed tools in a checkout that the words lead into.
func (e *Environment) OpenTools(words ...string) {
	for _, word := range words {
		checkout, inside := e.place.locate(word)
		if checkout != "" && toolFolder(checkout, inside) != "" {
			e.opened = append(e.opened, toolFolder(checkout, inside))
		}
	}
}

// OpenNamed is OpenTools for words that the user wrote, which also open a file, and the toolchain of a program.
// Never a folder of sources.
func (e *Environment) OpenNamed(words ...string) {
	e.OpenTools(words...)
	for _, word := range words {
		info, err := os.Stat(word)
		if err != nil || !filepath.IsAbs(word) || !info.Mode().IsRegular() || e.place.isChangeable(word) {
			continue
		}
		if checkout, inside := e.place.locate(word); checkout != "" && toolFolder(checkout, inside) != "" {
			continue
		}
		e.named = append(e.named, word)
		if root := e.place.rootOf(filepath.Dir(sandbox.Resolved(word))); root != "" && info.Mode()&0o111 != 0 {
			e.named = append(e.named, root)
		}
	}
}

// move rewrites a value that is a path, a list of them, or text with paths in it.
func (e *Environment) move(name, value string) string {
	if !strings.Contains(value, "/") {
		return value
	}
	var moved []string
	for entry := range strings.SplitSeq(value, ":") {
		_, err := os.Lstat(entry)
		if filepath.IsAbs(entry) && !strings.HasPrefix(entry, "//") && (err == nil || !strings.Contains(entry, " ")) {
			moved = append(moved, e.movePath(entry, name == "PATH")...)
		} else {
			moved = append(moved, e.moveInText(entry))
		}
	}
	return strings.Join(moved, ":")
}

// movePath returns what takes a path's place. In a search path, the worktree's tools come before the user's.
func (e *Environment) movePath(path string, isSearched bool) []string {
	checkout, inside := e.place.locate(path)
	// Where the home folder is a checkout, its paths are the user's tools and settings.
	if checkout == "" || sandbox.Contains(checkout, e.place.Home) ||
		slices.ContainsFunc(e.place.Shared, func(folder string) bool { return sandbox.Contains(folder, path) }) {
		return []string{path}
	}
	own := filepath.Join(e.place.Worktree, inside)
	tools := toolFolder(checkout, inside)
	isReadable := slices.ContainsFunc(e.place.Readable, func(opened string) bool {
		return sandbox.Contains(opened, filepath.Join(checkout, inside))
	})
	switch {
	case isReadable && isSearched:
		return []string{own, path}
	case isReadable && !durable.Exists(own):
		return []string{path}
	case tools != "" && isSearched:
		e.opened = append(e.opened, tools)
		return []string{own, path}
	case durable.Exists(own):
		return []string{own}
	case tools != "":
		e.opened = append(e.opened, tools)
		return []string{path}
	// Such as a key. It may instead be a source that the change deleted, so it stays hidden if git tracks it.
	case isPlainData(path):
		e.data = append(e.data, filepath.Join(checkout, inside))
		return []string{path}
	}
	return []string{own}
}

// moveInText rewrites paths that stand among other words, as in -I/path or --require=/path.
func (e *Environment) moveInText(text string) string {
	const separators = " \t\n,;='\""
	for _, checkout := range e.place.Checkouts {
		var moved strings.Builder
		for {
			before, after, found := strings.Cut(text, checkout)
			if !found {
				break
			}
			end := strings.IndexAny(after+" ", separators)
			path, lead := checkout+after[:end], before[strings.LastIndexAny(before, separators)+1:]
			// After a slash, it is only the end of a longer path.
			if !strings.Contains(strings.TrimRight(lead, "/"), "/") {
				path = e.movePath(path, false)[0]
			}
			moved.WriteString(before + path)
			text = after[end:]
		}
		text = moved.String() + text
	}
	return text
}

// locate returns the nearest checkout that holds an absolute path, and the path from there. Both are "" if none does.
func (p Place) locate(path string) (checkout, inside string) {
	if !filepath.IsAbs(path) {
		return "", ""
	}
	// The last name stays as it is, since a tool folder's programs are links to the system's.
	spellings := []string{
		filepath.Clean(path), filepath.Join(sandbox.Resolved(filepath.Dir(path)), filepath.Base(path)),
		sandbox.Resolved(path),
	}
	for _, spelling := range spellings {
		if sandbox.Contains(p.Worktree, spelling) {
			return "", ""
		}
		for _, candidate := range p.Checkouts {
			if sandbox.Contains(candidate, spelling) && len(candidate) > len(checkout) {
				checkout, inside = candidate, cmp.Or(strings.TrimPrefix(spelling[len(candidate):], "/"), ".")
			}
		}
		if checkout != "" {
			break
		}
	}
	return checkout, inside
}

// isChangeable reports whether a path lies where commands write, or leads through a link there.
// Such a path is a command's own word, and opens nothing.
func (p Place) isChangeable(path string) (found bool) {
	isWritten := func(path string) bool {
		return sandbox.Contains(p.Worktree, path) ||
			slices.ContainsFunc(p.changeable, func(folder string) bool { return sandbox.Contains(folder, path) })
	}
	end := sandbox.Follow(path, func(link, _ string) { found = found || isWritten(link) })
	return found || end == "" || isWritten(end)
}

// isPlainData reports whether path is no folder, and no program that may have been built from the checkout's sources.
func isPlainData(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && (info.Mode()&0o111 == 0 || !info.Mode().IsRegular())
}
