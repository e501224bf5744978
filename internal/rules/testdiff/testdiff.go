// Package testdiff finds out whether a change weakened the tests or the checks that judge it.
// It reads two commits and what a check printed on each, and runs nothing.
package testdiff

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/verify"
)

// Tree reads one commit.
type Tree interface {
	// Read is false for a missing, binary or very large file.
	Read(verify.Path) (string, bool)
	// Paths lists every file. It costs a git process.
	Paths() []verify.Path
}

// Change is the difference between two commits. A rename is two paths.
type Change struct {
	Before, After Tree
	Changed       []verify.Path
	// Layout says which files are tests.
	Layout Layout
}

// Check is a shell command and the folder that it runs in, which is "" or "." for the root.
type Check struct {
	Command string
	Dir     verify.Path
}

// Finding is one piece of evidence. InDiff and InRuns give equal findings where they see the same thing.
type Finding struct {
	Kind   Kind        `json:"kind"`
	Path   verify.Path `json:"path,omitempty"` // empty if the runner's output does not lead to a file
	Detail string      `json:"detail"`         // one whole line, for a person or a repair
}

// Kind is a way to weaken tests.
type Kind string

// The kinds of finding.
const (
	Deleted     Kind = "deleted"      // a test is gone
	Skipped     Kind = "skipped"      // a test is marked not to run, or leaves early
	Deselected  Kind = "deselected"   // a test is still there, but the runner does not take it
	Emptied     Kind = "emptied"      // a test lost assertions
	CheckEdited Kind = "check_edited" // what defines a check is different
	ForcedPass  Kind = "forced_pass"  // something overrides the runner's verdict
	NoneRan     Kind = "none_ran"     // tests ran at the start, and none does now
	Silenced    Kind = "silenced"     // a checker is switched off for a file
)

// InDiff returns what the two commits alone show of weakened tests and checks.
func InDiff(c Change, checks []Check) []Finding {
	c = c.remembering()
	found := pairTests(c).findings()
	found = append(found, removedFiles(c)...)
	found = append(found, addedHooks(c)...)
	found = append(found, silencedFiles(c)...)
	found = append(found, nestedModules(c, checks)...)
	for _, check := range checks {
		found = append(found, editedDefinition(c, check)...)
		found = append(found, editedSettings(c, check)...)
	}
	return distinct(found)
}

func finding(kind Kind, file verify.Path, format string, values ...any) Finding {
	return Finding{Kind: kind, Path: file, Detail: text.Inline(fmt.Sprintf(format, values...))}
}

func distinct[T comparable](values []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(values, func(value T) bool {
		repeated := seen[value]
		seen[value] = true
		return repeated
	})
}

// excerpt fits code or a name into a line of evidence.
func excerpt(code string) string { return text.Headline(strings.ReplaceAll(code, "\n", " "), 120) }

func (c Check) folder() verify.Path { return verify.Path(path.Clean(string(c.Dir))) }

func folderOf(file verify.Path) verify.Path { return verify.Path(path.Dir(string(file))) }

func nameOf(file verify.Path) string { return path.Base(string(file)) }

func join(folder verify.Path, name string) verify.Path {
	return verify.Path(path.Join(string(folder), name))
}
