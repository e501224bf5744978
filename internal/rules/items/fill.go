package items

import (
	"path"
	"slices"
	"strings"

	"glider/internal/lib/fault"
	"glider/verify"
)

const (
	// Mark stands for the item.
	Mark = "{}"
	// escapedMark stands for the two braces themselves.
	escapedMark = "{{}}"
)

// HasMark reports whether the text has a place for the item.
func HasMark(written string) bool {
	return strings.Contains(strings.ReplaceAll(written, escapedMark, " "), Mark)
}

// InText fills in prose.
func InText(written, item string) string {
	return strings.NewReplacer(escapedMark, Mark, Mark, item).Replace(written)
}

// InPath fills in a path. It refuses an item that would make the path cover more than the item's own name.
func InPath(written verify.Pattern, item string) (verify.Pattern, error) {
	cleaned, flaw := path.Clean(item), ""
	switch {
	case !HasMark(string(written)):
	case strings.ContainsAny(item, "*?"):
		flaw = "has a * or a ?"
	case cleaned == "." || path.IsAbs(item) || slices.Contains(strings.Split(item, "/"), ".."):
		flaw = "does not name something below the repository's root"
	case cleaned != strings.TrimSpace(cleaned):
		flaw = "starts or ends with a space"
	}
	if flaw != "" {
		return "", fault.New(fault.Usage, "it %s, so it cannot go into the path %q", flaw, written).
			Next("leave that item out, and queue a task for it by itself")
	}
	return verify.Pattern(InText(string(written), cleaned)), nil
}
