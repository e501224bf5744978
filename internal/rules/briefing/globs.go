package briefing

import (
	"slices"

	"glider/verify"
)

// HasGlobs tells the template whether the scope needs its wildcards explained.
func (d Delegation) HasGlobs() bool {
	return slices.ContainsFunc(slices.Concat(d.AllowedPaths, d.DeniedPaths, d.Protected), verify.Pattern.IsGlob)
}
