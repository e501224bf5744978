package checks

import (
	"testing"
	"time"

	"glider/internal/data/config"
	"glider/internal/engine/project"
	"glider/queue"
)

func TestBrokenRunIsLimitedByTheGoodOne(t *testing.T) {
	plan := Plan{
		project: &project.Project{Config: config.Config{Timeout: queue.Duration(time.Hour)}},
		checks:  []check{{}, {Step: config.Step{Timeout: queue.Duration(5 * time.Second)}}, {}},
	}
	passed := make([]execution, 3)
	passed[0].Took, passed[1].Took, passed[2].Took = 2*time.Second, time.Second, 20*time.Minute
	limited := plan.limitedBy(passed)
	for i, want := range []time.Duration{50 * time.Second, 5 * time.Second, time.Hour} {
		if got := time.Duration(limited.checks[i].Timeout); got != want {
			t.Errorf("check %d has %s, want %s", i, got, want)
		}
	}
	if plan.checks[0].Timeout != 0 {
		t.Error("the plan itself was changed")
	}
}
