package adapter

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"
)

// checkArguments refuses values that a CLI could take for a flag, or that cannot be an argument at all.
func (r Run) checkArguments() error {
	problems := []error{checkArgument("model", r.Model), checkArgument("session", r.Session)}
	for _, tool := range r.GrantedTools {
		problems = append(problems, checkArgument("tool", tool))
	}
	return errors.Join(problems...)
}

func checkArgument(kind, value string) error {
	switch {
	case strings.HasPrefix(value, "-"):
		return fmt.Errorf("%s %q starts with a dash", kind, value)
	case strings.ContainsFunc(value, unicode.IsControl):
		return fmt.Errorf("%s %q holds a control character", kind, value)
	}
	return nil
}

// writePrivate saves content in the run's private folder and returns its path.
func (r Run) writePrivate(name, content string) (string, error) {
	if !filepath.IsAbs(r.Private) {
		return "", fmt.Errorf("write %s: the private folder %q is not an absolute path", name, r.Private)
	}
	path := filepath.Join(r.Private, name)
	return path, os.WriteFile(path, []byte(content), 0o600)
}

// briefingAndMessage is the whole input, for when the briefing has no channel of its own.
func (r Run) briefingAndMessage() string {
	if r.Briefing == "" {
		return r.Message
	}
	return strings.TrimRight(r.Briefing, "\n") + "\n\n" + r.Message
}

// promptWithBriefing is briefingAndMessage, but for a resumed conversation, which has had its briefing.
func (r Run) promptWithBriefing() string {
	if r.Session != "" {
		return r.Message
	}
	return r.briefingAndMessage()
}

// option is flag=value as one argument, or nothing for an empty value.
func option(flag, value string) []string {
	if value == "" {
		return nil
	}
	return []string{flag + "=" + value}
}
