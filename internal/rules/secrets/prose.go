package secrets

import "strings"

// InProse returns the secrets that a person's text gives away by their place: as in DB_PASSWORD=…, in a URL, or after
// "Authorization:". It guesses more freely than a gate could, so it is only for masking.
func InProse(content string) (known []Known) {
	var found []string
	for word := range strings.FieldsSeq(content) {
		if strings.Contains(word, "://") {
			found = append(found, secretsInside(word)...)
		}
		if name, value, _ := strings.Cut(word, "="); value != "" {
			found = append(found, secretsOf(strings.TrimLeft(name, "-`\"'("), strings.Trim(value, "`\"'),;."))...)
		}
	}
	if strings.Contains(strings.ToLower(content), "authorization:") {
		found = append(found, secretsInside(content)...)
	}
	for _, secret := range found {
		if isDistinct(secret) && !strings.Contains(secret, Masked) {
			known = append(known, Known{"a secret in a message", secret})
		}
	}
	return known
}
