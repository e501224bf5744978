package worktree

import (
	"path"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/internal/rules/toolchain"
)

var (
	// toolsOwn finds a cache or a report, in which nobody writes by hand.
	toolsOwn = text.Pattern(`(^|/)([._][^/]*cache[^/]*|\.(coverage|nyc_output|tox|nox|hypothesis|gradle|vite|turbo)|` +
		`\.glider-(build|coverage)|htmlcov|test-results|TestResults|[^/]*\.(egg-info|tsbuildinfo))(/|$)`)
	// outputFolder finds a name that a folder of sources may have too.
	outputFolder = text.Pattern(`^([._]?build|bin|coverage|dist|obj|out|target)$`)
)

// Past this many files in a folder of output or of packages, it is taken that no delegate wrote them one by one.
const mostByHand = 10

// isLeftByTool reports whether a test runner or a package manager left the whole heap. In doubt it is false.
func (h *Heap) isLeftByTool() bool {
	if h.Cause != Ignored && h.Cause != MadeIgnored || h.isAskedFor {
		return false
	}
	first := h.Files[0]
	isTag := func(file Omission) bool { return file.Path == join(first.Group, "CACHEDIR.TAG") }
	if slices.ContainsFunc(h.Files, isTag) {
		return true
	}
	isBulk := len(h.Files) > mostByHand
	if isBulk && first.isBesideManifest && outputFolder().MatchString(path.Base(string(first.Group))) {
		return true
	}
	installed := toolchain.KeptFolders()
	return !slices.ContainsFunc(h.Files, func(file Omission) bool {
		// A package manager keeps its records under hidden names. A few other files may be a package patched by hand.
		isRecord := strings.Contains(strings.TrimPrefix(string(file.Path), string(file.Group)), "/.")
		isInstalled := isKept(file.Path, installed) && (isBulk || isRecord)
		return !isInstalled && !toolsOwn().MatchString(string(file.Path))
	})
}
