package mcp

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"glider/internal/engine/tasks"
	"glider/internal/lib/advice"
	"glider/queue"
	"glider/verify"
)

func TestASummaryCutsItsListsAndCountsThemWhole(t *testing.T) {
	task := &queue.Task{ID: "k7fq", State: queue.Ready}
	task.Changed, task.Unchecked = []verify.Path{"a", "b"}, []verify.Path{"b"}
	task.CheckResults = []queue.CheckResult{{Command: "pytest", Tests: 700, Skipped: 69}}
	task.Untested = []queue.Lines{{Path: "a", Lines: make([]int, 5000)}, {Path: "c", Lines: []int{1}}}
	task.OldTests = []queue.OldTests{{Command: "pytest", Output: "got 3"}}
	why := tasks.Explanation{Next: []advice.Term{advice.On(advice.Review, task.ID)}}
	encoded, err := json.Marshal(summarise(task, why, compact()))
	if err != nil || len(encoded) > 1200 {
		t.Fatalf("got %s, %v", encoded, err)
	}
	for _, want := range []string{`"skipped":69`, `"unchecked":["b"]`, `"untested":[{"path":"a"`, "5001 changed lines", "got 3"} {
		if !strings.Contains(string(encoded), want) {
			t.Errorf("%s lacks %s", encoded, want)
		}
	}
	// The server refuses an answer that does not fit its schema.
	schema, err := jsonschema.For[summary](nil)
	if err != nil || schema.Properties["untested"] == nil {
		t.Errorf("the schema lacks untested: %v", err)
	}
}
