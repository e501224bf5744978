package mcp

import (
	"slices"

	"glider/internal/lib/text"
	"glider/queue"
	"glider/verify"
)

// observed is queue.Observed without what is empty. Its lists are cut short, and the verdict has their whole counts.
type observed struct {
	Unchecked    []verify.Path       `json:"unchecked,omitempty" jsonschema:"Changed paths that no check covers"`
	Measured     bool                `json:"coverage_measured,omitempty" jsonschema:"Without it, untested is unknown"`
	Untested     []queue.Lines       `json:"untested,omitempty" jsonschema:"Changed lines that no test ran"`
	NewlyCovered []queue.Lines       `json:"newly_covered,omitempty" jsonschema:"Lines that only its new tests run"`
	NotRun       []queue.NotRun      `json:"not_run,omitempty" jsonschema:"New tests that no check runs"`
	NewTests     queue.WithoutChange `json:"new_tests,omitempty"`
	Suppressions []queue.Suppression `json:"suppressions,omitempty" jsonschema:"New comments that silence a checker"`
}

type oldTests struct {
	Command string   `json:"command"`
	Tests   []string `json:"tests,omitempty"`
	Output  string   `json:"output,omitempty"`
}

func first[T any](all []T, most int) []T { return slices.Clone(all[:min(len(all), most)]) }

func (r room) observed(all queue.Observed) observed {
	return observed{
		Unchecked: first(all.Unchecked, r.paths), Measured: all.Measured, Untested: r.lines(all.Untested),
		NewlyCovered: r.lines(all.NewlyCovered), NotRun: first(all.NotRun, r.paths), NewTests: all.NewTests,
		Suppressions: first(all.Suppressions, r.paths),
	}
}

// lines keeps the first lines, whichever files they are in.
func (r room) lines(files []queue.Lines) (kept []queue.Lines) {
	const linesPerPath = 3
	left := linesPerPath * r.paths
	for _, file := range first(files, r.paths) {
		file.Lines = first(file.Lines, left)
		if len(file.Lines) > 0 {
			kept = append(kept, file)
		}
		left -= len(file.Lines)
	}
	return kept
}

func (r room) oldTests(all []queue.OldTests) (kept []oldTests) {
	for _, old := range all {
		kept = append(kept, oldTests{
			Command: text.Headline(old.Command, 200), Tests: first(old.Tests, r.paths), Output: r.fit(old.Output, r.evidence),
		})
	}
	return kept
}
