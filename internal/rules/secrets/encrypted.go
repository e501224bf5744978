package secrets

import "strings"

// InEncrypted returns the values in a file that the repository keeps encrypted. Its format is not known,
// so a value is what follows a line's first = or :, or else the line. Short values and plain words are left out.
func InEncrypted(content string) (known []Known) {
	for line := range strings.Lines(content) {
		line = strings.TrimSpace(line)
		// At the end of a line, = is the padding of base64.
		if at := strings.IndexAny(strings.TrimRight(line, "="), "=:"); at >= 0 {
			line = line[at+1:]
		}
		value := strings.Trim(line, " \t\"',;")
		isLayout := strings.HasPrefix(value, "#") || strings.HasPrefix(value, "[") || strings.HasPrefix(value, "-----")
		if !isLayout && isDistinct(value) {
			known = append(known, Known{What: "a value from an encrypted file", Value: value})
		}
	}
	return known
}
