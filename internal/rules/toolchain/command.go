package toolchain

import (
	"strings"

	"glider/internal/lib/text"
)

// What a check builds or reports goes into a folder of Glider's own, which tells git to ignore it.
const (
	buildFolder   = ".glider-build"
	inBuildFolder = "mkdir -p " + buildFolder + " && echo '*' > " + buildFolder + "/.gitignore && "
	builtReport   = buildFolder + "/junit.xml"
)

// outputFolder returns the usual folder if git ignores it. Else it is Glider's own, which a command has to prepare.
func (t tree) outputFolder(usual string) (folder, prepare string) {
	if t.ignores(usual) {
		return usual, ""
	}
	return buildFolder, inBuildFolder
}

var plainWord = text.Pattern(`^[\w@%+=:,./-]+$`)

// command adds arguments to the start of a command. They come from the project's files, so they are quoted.
func command(start string, arguments ...string) string {
	words := []string{start}
	for _, word := range arguments {
		if !plainWord().MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// flagEach puts the flag before each value.
func flagEach(flag string, values []string) []string {
	var arguments []string
	for _, value := range values {
		arguments = append(arguments, flag, value)
	}
	return arguments
}
