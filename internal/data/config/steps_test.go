package config

import (
	"testing"

	"glider/verify"
)

func TestStepsWithGlobs(t *testing.T) {
	for _, test := range []struct {
		paths            Pattern
		entry            verify.Path
		asFile, asAScope bool
	}{
		{"**/*.go", "a/b.go", true, true},
		{"**/*.go", "README.md", false, true},
		{"web/*/src", "web/submodule", true, true},
		{"web/**/*.ts", "web", true, true},
		{"web/*.ts", "web/a.md", false, false},
		{"web", "*", false, true},
	} {
		steps, entries := []Step{{Paths: []Pattern{test.paths}}}, []verify.Path{test.entry}
		scope := []verify.Pattern{verify.Pattern(test.entry)}
		asFile, asAScope := len(StepsFor(steps, entries)) > 0, len(StepsWithin(steps, scope)) > 0
		if asFile != test.asFile || asAScope != test.asAScope {
			t.Errorf("%+v: got %v, %v", test, asFile, asAScope)
		}
	}
}
