package secrets

import (
	"slices"
	"strings"

	"glider/internal/lib/text"
)

var (
	// These names have a word of secretName's, and only say where a secret is or how it is used.
	settingName = text.Pattern(`(?i)^((OLD)?PWD|GOAUTH|GIT_CONFIG_KEY_\d+)$|BYPASS|ASKPASS|` +
		`_(FILE|PATH|DIR|HOME|SOCK|TYPE|MODE|METHOD|PROVIDERS?|HELPER|COMMAND|CMD|BACKEND|SOURCE|NAME|USER(NAME)?|` +
		`DOMAIN|HOST|PORT|REGION|TTL|MS|TIMEOUT|LENGTH|LIMIT|SIZE)$`)
	switchValue = text.Pattern(`(?i)^(0|1|true|false|yes|no|on|off|none|auto)?$`)
	base64Value = text.Pattern(`^[A-Za-z0-9+/]{32,}=*$`)
	unbrokenRun = text.Pattern(`[A-Za-z0-9]{16,}`)
	// A URL may be one of a list, as in GOPROXY, or part of a flag.
	urlPassword = text.Pattern(`\w://[^\s/@:]*:([^\s/]+)@`)
)

// IsSecretVariable reports whether a variable holds a credential: one that ClassOf knows, or one of the user's own.
// It is false for a path, a switch and the way to a credential agent.
func IsSecretVariable(name, value string) bool {
	return len(secretsOf(name, value)) > 0
}

// InEnvironment returns the secrets among NAME=value variables, but for those that ordinary text may hold by chance.
func InEnvironment(variables []string) (known []Known) {
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		for _, secret := range secretsOf(name, value) {
			if isDistinct(secret) {
				known = append(known, Known{"the value of " + name, secret})
			}
		}
	}
	return known
}

// secretsOf returns what is secret in a variable: its whole value, or the logins and tokens inside it.
func secretsOf(name, value string) []string {
	value = strings.TrimSpace(value)
	class := ClassOf(name, value)
	if class == Agent {
		return nil
	}
	if class != "" {
		return []string{value}
	}
	if inside := secretsInside(value); len(inside) > 0 {
		return inside
	}
	if isOwnSecret(name, value) {
		return []string{value}
	}
	return nil
}

// secretsInside returns the passwords of URLs, the logins of headers, and the keys and tokens in a value.
func secretsInside(value string) (inside []string) {
	for _, parts := range urlPassword().FindAllStringSubmatch(value, -1) {
		inside = append(inside, parts[1])
	}
	logins, _ := InGitConfig(value)
	for _, login := range logins {
		inside = append(inside, login.Value)
	}
	for _, match := range new(Finder).Find(value) {
		inside = append(inside, match.Value)
	}
	slices.Sort(inside)
	return slices.Compact(inside)
}

// isOwnSecret is the rule for an entry of a .env file, less the paths and settings that a shell is full of.
func isOwnSecret(name, value string) bool {
	if publicName().MatchString(name) || settingName().MatchString(name) || switchValue().MatchString(value) ||
		secretPart(name, value) == "" {
		return false
	}
	isNamedSecret := secretName().MatchString(name)
	if strings.HasPrefix(value, "/") {
		// One key in 64 starts with a slash.
		return isNamedSecret && base64Value().MatchString(value) && looksRandom(value)
	}
	// The name of a branch or of a model can be as long and as mixed as a key, but it is made of short words.
	return isNamedSecret || slices.ContainsFunc(unbrokenRun().FindAllString(value, -1), looksRandom)
}
