package shell

import (
	"strings"

	"github.com/kballard/go-shellquote"
	"mvdan.cc/sh/v3/syntax"
)

// guess makes what it can of a script that does not parse. It keeps each line that parses by itself,
// and cuts the others at their operators.
func guess(source string) Script {
	all := Script{Uses: map[string][]Use{}}
	var kept strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(source, "\\\n", " ")) {
		for _, script := range guessLine(line) {
			kept.WriteString(script.Text + "\n")
			all.Commands = append(all.Commands, script.Commands...)
			for name, uses := range script.Uses {
				all.Uses[name] = append(all.Uses[name], uses...)
			}
		}
	}
	all.Text = kept.String()
	return all
}

func guessLine(line string) (scripts []Script) {
	if script, ok := readLine(line); ok {
		return []Script{script}
	}
	for part := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(";&|()`", r) }) {
		words := strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(part))
		for len(words) > 0 && (syntax.IsKeyword(words[0]) || words[0] == "elif") {
			words = words[1:]
		}
		script, ok := readLine(strings.Join(words, " "))
		if !ok {
			script, _ = readLine(shellquote.Join(words...))
		}
		scripts = append(scripts, script)
	}
	return scripts
}

func readLine(line string) (Script, bool) {
	line = strings.TrimRight(line, "\\\r\n") // it must not continue in the next
	file, err := parseAs(syntax.LangBash, line)
	if err != nil {
		return Script{}, false
	}
	return scriptOf(line, file), true
}
