package queue

import (
	"fmt"
	"slices"
	"testing"
)

func TestAnOldGrantForTestsCoversOnlyWhatItsTaskShows(t *testing.T) {
	const file = `---
format: %d
id: k7fq2mxd
state: %s
may_change_tests: true
result: 3f60
weakened_tests: [a is skipped]
events: [{at: 2026-12-26T10:00:18Z, text: %s}]
---
Skip it
`
	const granted = "allowed to change the tests"
	for name, c := range map[string]struct {
		format     int
		state      State
		event      string
		isNarrowed bool
	}{
		"format 1":             {1, Ready, granted, true},
		"format 2":             {2, Ready, granted, true},
		"one to be restored":   {2, Rejected, granted, true},
		"asked for in advance": {2, Ready, "retried", false},
		"a task that landed":   {2, Merged, granted, false},
		"format 3":             {3, Ready, granted, false},
	} {
		task, err := Decode(fmt.Appendf(nil, file, c.format, c.state, c.event))
		if err != nil {
			t.Fatal(err)
		}
		var want []AcceptedTest
		if c.isNarrowed {
			want = []AcceptedTest{{Finding: "a is skipped", Result: "3f60"}}
		}
		if task.MayChangeTests == c.isNarrowed || !slices.Equal(task.AcceptedTests, want) {
			t.Errorf("%s: may change any tests: %t, and has accepted %v", name, task.MayChangeTests, task.AcceptedTests)
		}
	}
}
