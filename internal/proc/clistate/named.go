package clistate

import (
	"os"
	"path/filepath"
	"strings"

	"glider/internal/lib/text"
)

var (
	pathInText = text.Pattern(`(?:~|\$\{?\w+\}?"?)?/[^\s"';|&<>(){}]+`)
	scriptName = text.Pattern(`\.(sh|bash|zsh|py|[cm]?[jt]s|rb|pl)$`)
	// Each file that these name is there to be read: a key, instructions, a certificate.
	readKey   = text.Pattern(`(?i)helper$|api_?key$|^auth$`)
	folderKey = text.Pattern(`(?i)^((admin)?policy)?paths$`)
	imported  = text.Pattern(`(?:^|\s)@(\S+\.md)\b`)
)

// namedPaths returns the files that the settings have the CLI run or load. What a hook only reads or writes,
// such as a token or a log, is not among them.
func (l *layout) namedPaths() (paths []string) {
	for _, s := range l.settings {
		whole := l.expand(s.value)
		if !s.isOfATool() && (isFile(whole) || folderKey().MatchString(s.key()) && filepath.IsAbs(whole)) {
			paths = append(paths, whole)
			continue
		}
		if s.isUnder("extraKnownMarketplaces") && filepath.IsAbs(whole) {
			paths = append(paths, pluginsIn(whole)...)
		}
		isRead := !s.isOfATool() && (readKey().MatchString(s.key()) || s.isUnder("auth"))
		for _, word := range pathInText().FindAllString(s.value, -1) {
			if path := l.expand(strings.ReplaceAll(word, `"`, "")); isFile(path) && (isRead || isProgram(path)) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// pluginsIn returns what claude loads from a marketplace on the disk. The rest of that folder may be any project.
func pluginsIn(marketplace string) []string {
	list := filepath.Join(marketplace, ".claude-plugin")
	paths := []string{list}
	for _, s := range readSettings(filepath.Join(list, "marketplace.json")).under("plugins") {
		isFolder := len(s.keys) == 2 && s.key() == "source" && filepath.IsLocal(s.value)
		if plugin := filepath.Join(marketplace, s.value); isFolder && plugin != marketplace {
			paths = append(paths, plugin)
		}
	}
	return paths
}

// importedPaths returns the files that the instructions in a folder take in with @.
func (l *layout) importedPaths(folder string) (paths []string) {
	for _, name := range matches(folder, "*.md") {
		content, _ := os.ReadFile(filepath.Join(folder, name))
		for _, found := range imported().FindAllStringSubmatch(string(content), -1) {
			path := l.expand(found[1])
			if !filepath.IsAbs(path) {
				path = filepath.Join(folder, path)
			}
			if isFile(path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && filepath.IsAbs(path) && info.Mode().IsRegular()
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.Mode()&0o100 != 0 || scriptName().MatchString(path))
}

// expand replaces a ~ or a variable at the start of a path. It returns "" if that variable is not set.
func (u Use) expand(path string) string {
	start, rest, _ := strings.Cut(path, "/")
	if start == "~" {
		return filepath.Join(u.Home, rest)
	}
	name, isVariable := strings.CutPrefix(start, "$")
	if !isVariable {
		return filepath.Clean(path)
	}
	value := u.Variables[strings.Trim(name, "{}")]
	if !filepath.IsAbs(value) {
		return ""
	}
	return filepath.Join(value, rest)
}

// paths returns those of a list that exist. One that starts with / may be a glob.
func (u Use) paths(list string) (found []string) {
	for entry := range strings.FieldsSeq(list) {
		if filepath.IsAbs(entry) {
			matched, _ := filepath.Glob(entry) // only a bad pattern fails
			found = append(found, matched...)
		} else if _, err := os.Stat(u.expand(entry)); err == nil {
			found = append(found, u.expand(entry))
		}
	}
	return found
}
