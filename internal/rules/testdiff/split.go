package testdiff

import (
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/verify"
)

// Split is a change taken apart into its code, and what judges that code.
type Split struct {
	// Tests is the changed tests, helpers, fixtures and snapshots. Settings is the changed settings of tools.
	Tests, Settings []verify.Path
	// Mixed is the files that hold both code and tests, and whose tests have changed.
	Mixed []Mixed
	// HasCode is false if nothing else has changed.
	HasCode bool
}

// Mixed is one such file in two more versions. One that the code's side lacks is "".
type Mixed struct {
	Path verify.Path
	// WithOldTests is the result's code with the start's tests. WithOldCode is the other way round.
	WithOldTests, WithOldCode string
}

// IsCodeOnly reports whether the change leaves all that judges it as it was.
func (s Split) IsCodeOnly() bool { return len(s.Tests)+len(s.Settings)+len(s.Mixed) == 0 }

// SplitOf takes a change apart. Only the files that hold both are read.
func SplitOf(c Change, checks []Check) (s Split) {
	c = c.remembering()
	for _, file := range c.Changed {
		switch {
		case c.Layout.IsTest(file):
			s.Tests = append(s.Tests, file)
		case c.isSettings(file, checks):
			s.Settings = append(s.Settings, file)
		case languageOf(file) == &rust && !c.Layout.excepts(file):
			s.addRust(c, file)
		default:
			s.HasCode = true
		}
	}
	return s
}

// MayHoldJudges reports by its name alone whether SplitOf may find more than code in a file.
func (l Layout) MayHoldJudges(file verify.Path) bool {
	return l.IsTest(file) || languageOf(file) == &rust || mayBeSettings(file)
}

func (s *Split) addRust(c Change, file verify.Path) {
	content, exists := c.After.Read(file)
	origin := c.originOf(file)
	old, existed := c.Before.Read(origin)
	before, after := readRust(old), readRust(content)
	s.HasCode = s.HasCode || origin != file || !exists || !existed || before.alone() != after.alone()
	mixed := Mixed{Path: file, WithOldTests: after.withTestsOf(before)}
	if !exists || mixed.WithOldTests == after.source {
		return
	}
	if existed && origin == file {
		mixed.WithOldCode = before.withTestsOf(after)
	}
	s.Mixed = append(s.Mixed, mixed)
}

// originOf returns the file of the start that a new one takes most of its lines from, or else the file itself.
func (c Change) originOf(file verify.Path) verify.Path {
	content, exists := c.After.Read(file)
	if !exists || has(c.Before, file) {
		return file
	}
	for _, other := range c.Changed {
		if languageOf(other) != languageOf(file) || has(c.After, other) {
			continue
		}
		if old, existed := c.Before.Read(other); existed && isMostlyIn(telling(old), telling(content)) {
			return other
		}
	}
	return file
}

// telling returns the lines that are more than a bracket or an `end`.
func telling(content string) []string {
	const shortest = 8
	return slices.DeleteFunc(lines(content), func(line string) bool { return len(line) < shortest })
}

func isMostlyIn(some, others []string) bool { return 2*len(without(some, others)) < len(some) }

var (
	// settingsName is how tools of every language name a file of their own.
	settingsName = text.Pattern(`^\.|\.(config|conf)\.\w+$|^(ts|js|pyright)config[\w.-]*\.json$`)
	dataName     = text.Pattern(`\.(toml|ini|cfg|json[c5]?|xml|ya?ml|neon|conf|opts|properties)(\.dist)?$`)
	// judgesNothing is the dot files that are known to be no checker's. One that is missing here costs only a run.
	judgesNothing = text.Pattern(`^\.(git\w*(-.*|\..*)?|env(rc|\..*)?|dockerignore|npmignore|mailmap|[\w-]*versions?|` +
		`nvmrc|npmrc|yarnrc.*|pnpmfile.*|worktreeinclude|cursor\w*|travis.yml|readthedocs.ya?ml|goreleaser.ya?ml)$`)
	// Build tools start these, so a check's own text may not name them.
	startedByOthers = text.Pattern(`^(clippy|rustfmt|checkstyle|pmd|spotbugs|detekt|staticcheck|analysis_options|` +
		`pytest|mypy|ruff|pylintrc|phpunit|phpstan|psalm|phpcs|biome|codecov)\b`)
	projectFile = []string{
		"package.json", "pyproject.toml", "setup.py", "go.mod", "Cargo.toml", "pom.xml", "build.gradle", "build.gradle.kts",
		"Gemfile", "composer.json", "mix.exs", "pubspec.yaml", "CMakeLists.txt",
	}
)

func mayBeSettings(file verify.Path) bool {
	name := nameOf(file)
	if judgesNothing().MatchString(name) || slices.Contains(projectFile, name) {
		return false
	}
	return settingsName().MatchString(name) || dataName().MatchString(name) || startedByOthers().MatchString(name)
}

// isSettings reports whether a file is a tool's own, at the top of a project.
func (c Change) isSettings(file verify.Path, checks []Check) bool {
	if !mayBeSettings(file) || c.Layout.excepts(file) || foreignFolder().MatchString(string(file)) {
		return false
	}
	name, folder := nameOf(file), folderOf(file)
	isStartedBy := func(check Check) bool {
		tool, _, _ := strings.Cut(name, ".")
		return slices.Contains(strings.Fields(c.definitionIn(c.Before, check).text()), tool) && tool != "test"
	}
	isOfTool := settingsName().MatchString(name) ||
		startedByOthers().MatchString(name) && languageOf(file) == nil || slices.ContainsFunc(checks, isStartedBy)
	if !isOfTool {
		return false
	}
	return folder == verify.Root ||
		slices.ContainsFunc(checks, func(check Check) bool { return check.folder() == folder }) ||
		slices.ContainsFunc(projectFile, func(manifest string) bool { return has(c.Before, join(folder, manifest)) })
}
