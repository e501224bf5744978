package checks

import (
	"cmp"
	"slices"
	"time"

	"glider/queue"
)

// A runner may hang on a syntax error, as Bun can. So a run on broken files gets this much more than the good one took.
const (
	brokenRunFactor = 10
	brokenRunGrace  = 30 * time.Second
)

// limitedBy returns the plan with time limits that follow from how long its checks took to pass.
func (p Plan) limitedBy(passed []execution) Plan {
	p.checks = slices.Clone(p.checks)
	for i, done := range passed {
		limit := queue.Duration((brokenRunFactor*done.Took + brokenRunGrace).Round(time.Second))
		p.checks[i].Timeout = min(limit, cmp.Or(p.checks[i].Timeout, p.project.Config.Timeout, limit))
	}
	return p
}
