package config

import (
	"slices"
	"strings"

	"glider/verify"
)

// StepsFor returns the steps that apply to a change of those files, whose names are never globs.
// links are those of them that are a symlink or a submodule, and so may stand for any file below.
func StepsFor(steps []Step, changed []verify.Path, links ...verify.Path) []Step {
	return stepsWhere(steps, func(pattern verify.Pattern) bool {
		return slices.ContainsFunc(changed, func(file verify.Path) bool { return touches(file, pattern) }) ||
			slices.ContainsFunc(links, func(link verify.Path) bool { return pattern.MayOverlap(verify.Pattern(link)) })
	})
}

// StepsWithin returns the steps that may apply to a change within those allowed paths.
func StepsWithin(steps []Step, allowed []verify.Pattern) []Step {
	return stepsWhere(steps, func(pattern verify.Pattern) bool {
		return slices.ContainsFunc(allowed, pattern.MayOverlap)
	})
}

func stepsWhere(steps []Step, applies func(verify.Pattern) bool) []Step {
	return slices.DeleteFunc(slices.Clone(steps), func(step Step) bool {
		return len(step.Paths) > 0 && !slices.ContainsFunc(step.Paths, func(pattern Pattern) bool {
			return applies(verify.Pattern(pattern))
		})
	})
}

// touches also counts a file in the place of a folder that the pattern leads through, as a submodule or a symlink is.
// That ends at **, which leads through every name.
func touches(file verify.Path, pattern verify.Pattern) bool {
	if pattern.Matches(file) || file.Contains(pattern.Base()) {
		return true
	}
	segments := strings.Split(string(pattern), "/")
	lead := segments[:min(len(segments), strings.Count(string(file), "/")+1)]
	return !slices.Contains(lead, "**") && verify.Pattern(strings.Join(lead, "/")).Matches(file)
}
