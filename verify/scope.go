// Package verify holds the rules that decide whether a change may land. It runs nothing.
package verify

import (
	"slices"
	"strings"
)

// Scope is what one change may touch.
type Scope struct {
	Allowed []Pattern
	Denied  []Pattern
	// Protected adds to the paths that are always protected.
	Protected []Pattern
	ReadOnly  bool
}

// Kind is what a path holds on one side of a change.
type Kind int

// The kinds of entry in a git tree.
const (
	Absent Kind = iota
	File
	Symlink
	Submodule
)

// Change is one path that differs between two trees. A rename is two changes.
type Change struct {
	Path          Path
	Before, After Kind
}

// Cause is the rule that a violation broke.
type Cause string

// The causes of a violation.
const (
	OutsideScope     Cause = "outside_scope"
	DeniedPath       Cause = "denied"
	ProtectedPath    Cause = "protected"
	ReadOnlyTask     Cause = "read_only"
	EscapingSymlink  Cause = "escaping_symlink"
	NestedRepository Cause = "nested_repository"
	InsideSubmodule  Cause = "inside_submodule"
)

// Violation is a path that changed and may not.
type Violation struct {
	Path  Path
	Cause Cause
}

var (
	// These steer agents, CI and git itself, so a change to them outlives the task.
	protectedPaths = []Pattern{
		".glider", ".claude", ".cursor", ".codex", ".gemini", ".github/workflows", ".husky", ".gitmodules",
	}
	protectedNames = []string{"agents.md", "claude.md", "gemini.md", ".mcp.json"}
)

// Judge returns the changes that break the scope, in the order given.
// links holds the target of every symlink in the resulting tree; it is read only if a change leaves a symlink.
func (s Scope) Judge(changes []Change, links map[Path]string) []Violation {
	var replacedSubmodules []Path
	for _, change := range changes {
		if change.Before == Submodule && change.After == Absent {
			replacedSubmodules = append(replacedSubmodules, change.Path)
		}
	}
	var violations []Violation
	for _, change := range changes {
		cause := s.pathCause(change)
		switch {
		case change.After == Symlink && escapes(change.Path, links):
			cause = EscapingSymlink
		case change.After == Submodule && change.Before != Submodule:
			cause = NestedRepository
		case slices.ContainsFunc(replacedSubmodules, func(sub Path) bool {
			return editsSubmodule(sub, change.Path, changes)
		}):
			cause = InsideSubmodule
		}
		if cause != "" {
			violations = append(violations, Violation{Path: change.Path, Cause: cause})
		}
	}
	return violations
}

// OpensBeyond returns the allowed paths that open a protected path which none of the others opens.
func (s Scope) OpensBeyond(others []Pattern) (opening []Path) {
	// A glob lets every path into the scope, and opens no protected one.
	without := Scope{Allowed: append([]Pattern{anyFolders}, others...), Protected: s.Protected}
	for _, allowed := range s.Allowed {
		named := allowed.Base()
		if s.ReadOnly || named == Root || allowed.IsGlob() || !s.isProtected(named) {
			continue
		}
		if without.pathCause(Change{Path: named, After: File}) == ProtectedPath {
			opening = append(opening, named)
		}
	}
	return opening
}

// isProtected is false for a folder that only has something protected inside.
func (s Scope) isProtected(path Path) bool {
	folded := path.folded()
	matches := func(protected Pattern) bool {
		return protected.folded().Matches(folded) || protected.Matches(path)
	}
	isProtectedName := func(name string) bool { return slices.Contains(protectedNames, name) }
	return slices.ContainsFunc(slices.Concat(protectedPaths, s.Protected), matches) ||
		slices.ContainsFunc(folded.segments(), isProtectedName)
}

// editsSubmodule reports whether changed is part of files taking the place of the submodule.
func editsSubmodule(submodule, changed Path, changes []Change) bool {
	if changed != submodule {
		return submodule.Contains(changed)
	}
	return slices.ContainsFunc(changes, func(c Change) bool { return c.Path != submodule && submodule.Contains(c.Path) })
}

// pathCause ignores letter case wherever that refuses more, because macOS opens .Claude as .claude.
func (s Scope) pathCause(change Change) Cause {
	if s.ReadOnly {
		return ReadOnlyTask
	}
	changed, folded := change.Path, change.Path.folded()
	if slices.ContainsFunc(s.Denied, func(denied Pattern) bool {
		// Folding can change how many characters a name has, which matters to ?.
		return denied.folded().Matches(folded) || denied.Matches(changed)
	}) {
		return DeniedPath
	}
	isAllowed, named := false, -1
	for _, allowed := range s.Allowed {
		isAllowed = isAllowed || allowed.Matches(changed)
		// A glob names nothing, so it opens no protected path.
		if !allowed.IsGlob() && allowed.Matches(changed) {
			named = max(named, allowed.Base().depth())
		}
	}
	switch {
	case !isAllowed:
		return OutsideScope
	case named < s.protectedDepth(change):
		return ProtectedPath
	}
	return ""
}

// protectedDepth is how many segments of the changed path an allowed path must spell out, or -1 if it is not protected.
func (s Scope) protectedDepth(change Change) int {
	depth, changed := -1, change.Path.folded()
	for _, protected := range slices.Concat(protectedPaths, s.Protected) {
		switch {
		case protected.IsGlob():
			depth = max(depth, depthProtectedBy(protected, change))
		// Overlap, not containment: a symlink at .github supplies .github/workflows.
		case protected.Base().folded().Overlaps(changed):
			depth = max(depth, min(protected.Base().depth(), changed.depth()))
		}
	}
	for i, segment := range strings.Split(string(changed), "/") {
		if slices.Contains(protectedNames, segment) {
			depth = max(depth, i+1)
		}
	}
	return depth
}

func depthProtectedBy(glob Pattern, change Change) int {
	folded := change.Path.folded()
	// Any name could be a folder above a match of **/x, so only what can stand for a folder counts.
	standsForFolder := func(kind Kind) bool { return kind == Symlink || kind == Submodule }
	isLink := standsForFolder(change.Before) || standsForFolder(change.After)
	depth := max(glob.folded().deepestMatch(folded), glob.deepestMatch(change.Path))
	if depth < 0 && isLink && glob.folded().mayMatchBelow(folded) {
		return folded.depth()
	}
	if depth == 0 {
		return 1 // not even ** is opened by allowing the root
	}
	return depth
}

func (p Path) depth() int {
	if p == Root {
		return 0
	}
	return strings.Count(string(p), "/") + 1
}
