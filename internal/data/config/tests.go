package config

import (
	"glider/internal/rules/testdiff"
	"glider/verify"
)

// Tests corrects which files count as tests, fixtures and snapshots.
type Tests struct {
	// Paths are, besides those in the usual places. Except are not, whatever else says so.
	Paths  []Pattern `yaml:"paths"`
	Except []Pattern `yaml:"except"`
}

// Layout returns them as the rules take them.
func (t Tests) Layout() testdiff.Layout {
	return testdiff.Layout{Paths: patterns(t.Paths), Except: patterns(t.Except)}
}

func patterns(written []Pattern) (all []verify.Pattern) {
	for _, pattern := range written {
		all = append(all, verify.Pattern(pattern))
	}
	return all
}
