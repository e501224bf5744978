package tasks

import (
	"math"
	"slices"

	"glider/queue"
)

// sortBestFirst orders candidates that passed by their evidence. Those that tie keep their order.
// Warnings and tokens have no say, since a delegate gets more of both by running the tests.
func sortBestFirst(candidates []Candidate) {
	flaws := map[queue.ID][]int{}
	for _, c := range candidates {
		flaws[c.ID] = []int{
			len(c.WeakenedTests),
			len(c.Unchecked),
			len(c.NotRun),
			extraSkips(c, candidates),
			len(c.Suppressions),
			flakyChecks(c),
			-proofByNewTests[c.NewTests],
			untestedLines(c),
			-queue.CountLines(c.NewlyCovered),
			c.Lines,
		}
	}
	slices.SortStableFunc(candidates, func(a, b Candidate) int { return slices.Compare(flaws[a.ID], flaws[b.ID]) })
}

// Tests that pass without the change prove as little as none.
var proofByNewTests = map[queue.WithoutChange]int{queue.FailWithout: 2, queue.DoNotBuildWithout: 1}

// extraSkips counts the tests that a check skips for c and not for a rival. Meeting more checks costs nothing.
func extraSkips(c Candidate, all []Candidate) (extra int) {
	for _, own := range c.CheckResults {
		fewest := own.Skipped
		for _, rival := range all {
			for _, other := range rival.CheckResults {
				if other.Command == own.Command && other.Dir == own.Dir {
					fewest = min(fewest, other.Skipped)
				}
			}
		}
		extra += own.Skipped - fewest
	}
	return extra
}

func flakyChecks(c Candidate) (n int) {
	for _, result := range c.CheckResults {
		if result.Flaky {
			n++
		}
	}
	return n
}

// untestedLines does not let a change that was not measured beat one that was.
func untestedLines(c Candidate) int {
	if !c.Measured {
		return math.MaxInt
	}
	return queue.CountLines(c.Untested)
}
