package outgoing

import (
	"strings"

	"glider/internal/lib/text"
	"glider/internal/rules/secrets"
)

// mostGuessed bounds the work for a pasted log.
const mostGuessed = 1000

var (
	// A value that follows its name in a sentence, a header or a command line.
	namedSecret = text.Pattern(`(?i)(?:pass(?:word|wd|phrase)|secret|token|api[ _-]?key|bearer)["']?` +
		`(?:[ \t]*[:=][ \t]*|[ \t]+(?:is[ \t]+)?)["'` + "`" + `]?([^\s"'` + "`" + `]{6,})`)
	loginFlag = text.Pattern(`(?:^|\s)(?:-u|--user)[ =]["']?[^\s:"']+:([^\s"'$/]{6,})`)
	// After these comes a password, even if it is a plain word.
	givesPassword = text.Pattern(`(?i)^(\s?(-u|--user)[ =]|pass\w+["']?[ \t]*(=|(:|is)?[ \t]*["']))`)
	// These have a digit and are no secret: a path, a file's name, a call, a variable, and the name of a standard.
	ordinaryWord = text.Pattern(`^[./$<{\[]|\(|\.[a-z]{1,4}(:\d+)?$|^(?i:base|sha|oauth|utf|argon|[hre]s|rfc)-?\d+[a-z]*$`)
)

// guessed returns the values that stand where a secret would.
func guessed(content string) []secrets.Known {
	known := secrets.InProse(content)
	found := namedSecret().FindAllStringSubmatch(content, mostGuessed)
	for _, parts := range append(found, loginFlag().FindAllStringSubmatch(content, mostGuessed)...) {
		value := strings.TrimRight(parts[1], ".,;:)")
		isValue := hasDigit(value) || givesPassword().MatchString(parts[0])
		if len(value) >= 6 && isValue && !ordinaryWord().MatchString(value) {
			known = append(known, secrets.Known{What: "a secret in a message", Value: value})
		}
	}
	return known
}

func hasDigit(value string) bool { return strings.ContainsAny(value, "0123456789") }

// InDecrypted returns what would give away a file that the repository keeps encrypted: its lines and its values.
// It leaves out those that any text may hold by chance.
func InDecrypted(content string) (known []secrets.Known) {
	for line := range strings.Lines(content) {
		parts := []string{line}
		if at := strings.IndexAny(line, "=:"); at >= 0 {
			parts = append(parts, line[at+1:])
		}
		for _, part := range parts {
			part = strings.Trim(part, " \t\r\n\"',;")
			if len(part) >= 8 || len(part) >= 4 && hasDigit(part) {
				known = append(known, secrets.Known{What: "a part of an encrypted file", Value: part})
			}
		}
	}
	return known
}
