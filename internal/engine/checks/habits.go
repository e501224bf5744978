package checks

import (
	"slices"

	"glider/internal/data/config"
	"glider/queue"
)

// checkName tells the checks of different plans apart.
type checkName struct {
	run string
	dir config.Path
}

func nameOf(step config.Step) checkName { return checkName{step.Run, step.Dir} }

func nameIn(result queue.CheckResult) checkName {
	return checkName{result.Command, config.Path(result.Dir)}
}

// habit is what a check has been seen to do. What it has done once, it is taken to do again.
type habit struct {
	// needsChange is true if it reads the change, or may use the files of a check that does.
	needsChange bool
	// leavesFiles is true if it writes anything that a later check could use.
	leavesFiles bool
}

// habits holds those of each check that has run on the top of several changes.
type habits map[checkName]habit

// learnOnTop notes what the checks did on the top. Only the result of one that does not need the change counts there.
func (h habits) learnOnTop(checks []check, executions []execution) (counts []bool) {
	for i, c := range checks {
		known := h[nameOf(c.Step)]
		known.needsChange = known.needsChange || c.readsChange() || executions[i].readWatched
		h[nameOf(c.Step)] = known
	}
	h.learnWrites(checks, executions)
	h.passOn(checks)
	for _, c := range checks {
		counts = append(counts, !h[nameOf(c.Step)].needsChange)
	}
	return counts
}

// learnWrites notes which checks left files. Every result counts.
func (h habits) learnWrites(checks []check, executions []execution) (counts []bool) {
	for i, c := range checks {
		known := h[nameOf(c.Step)]
		known.leavesFiles = known.leavesFiles || executions[i].leftFiles
		h[nameOf(c.Step)] = known
	}
	return slices.Repeat([]bool{true}, len(checks))
}

// passOn has every check need the change that comes after one which needs it and leaves files.
func (h habits) passOn(checks []check) {
	mayUseChange := false
	for _, c := range checks {
		known := h[nameOf(c.Step)]
		known.needsChange = known.needsChange || mayUseChange
		h[nameOf(c.Step)] = known
		if known.needsChange && known.leavesFiles {
			mayUseChange = true
		}
	}
}

// ownSteps returns the checks that need the change, and those before them that leave files.
func (h habits) ownSteps(checks []check) (steps []config.Step) {
	h.passOn(checks)
	for _, c := range slices.Backward(checks) {
		known := h[nameOf(c.Step)]
		mayBeUsed := known.leavesFiles && len(steps) > 0
		if known.needsChange || mayBeUsed {
			steps = append(steps, c.Step)
		}
	}
	slices.Reverse(steps)
	return steps
}
