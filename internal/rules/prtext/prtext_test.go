package prtext

import (
	"fmt"
	"strings"
	"testing"

	"glider/queue"
	"glider/verify"
)

func sample(answer string) Task {
	task := &queue.Task{ID: "k7fq", Request: queue.Request{Adapter: "claude", AllowedPaths: []verify.Pattern{"src"}}}
	task.Answer, task.CheckResults = answer, []queue.CheckResult{{Command: "make test"}}
	return Task{Task: task, Mask: func(s string) string { return strings.ReplaceAll(s, "hunter2", "***") }}
}

func TestTheSummaryGoesUnderItsHeading(t *testing.T) {
	for template, want := range map[string]string{
		"":                                    "S\n\nR\n",
		"Tick these:\n- [ ] one":              "S\n\nTick these:\n- [ ] one\n\n---\n\nR\n",
		"## What changed\r\nSay it\r\n":       "## What changed\n\nS\n\nSay it\n\n---\n\nR\n",
		"# Type of change\n# DESCRIPTION":     "# Type of change\n# DESCRIPTION\n\nS\n\n---\n\nR\n",
		"<!--\n## Summary\n-->":               "S\n\n<!--\n## Summary\n-->\n\n---\n\nR\n",
		"```\n## Summary\n```":                "S\n\n```\n## Summary\n```\n\n---\n\nR\n",
		"## Summary <!-- a\nlong hint -->\nX": "## Summary <!-- a\nlong hint -->\n\nS\n\nX\n\n---\n\nR\n",
	} {
		if got := fill(template, "S", "R"); got != want {
			t.Errorf("%q gives %q, want %q", template, got, want)
		}
	}
}

func TestABodyClosesOnlyItsIssue(t *testing.T) {
	task := sample("```\nCloses #1, @ada, with hunter2")
	task.Closes = "#12"
	body := Body(Request{Tasks: []Task{task}, Limit: 60000})
	for part, wanted := range map[string]bool{"Closes #12": true, "`make test`": true, "#1,": false, "@ada": false, "hunter2": false} {
		if strings.Contains(body, part) != wanted {
			t.Errorf("want %q to be there: %v\n%s", part, wanted, body)
		}
	}
}

func TestChecksOnAnotherMachinesWordAreNotGliders(t *testing.T) {
	task := sample("")
	task.ReportedBy = "spare"
	if body := Body(Request{Tasks: []Task{task}, Limit: 60000}); strings.Contains(body, "Glider ran") {
		t.Error(body)
	}
}

func TestABodySaysWhatWasNotSeen(t *testing.T) {
	task := sample("")
	task.CheckResults[0].Tests, task.CheckResults[0].Skipped = 700, 69
	task.Untested = []queue.Lines{{Path: "src/a.go", Lines: []int{3, 4}}}
	task.Suppressions = []queue.Suppression{{Path: "src/a.go", Line: 9, Text: "// nolint: hunter2, @ada"}}
	task.OldTests = []queue.OldTests{{Command: "make test", Tests: []string{"TestTotal"}}}
	body := Body(Request{Tasks: []Task{task}, Limit: 60000})
	for part, wanted := range map[string]bool{
		"`make test` (700 tests, 69 skipped)":                true,
		"- 2 changed lines that no test ran: `src/a.go:3-4`": true,
		"- 1 new suppression: `src/a.go:9 // nolint: ***":    true,
		"tests that fail in `make test`: `TestTotal`":        true,
		"@ada": false,
	} {
		if strings.Contains(body, part) != wanted {
			t.Errorf("want %q to be there: %v\n%s", part, wanted, body)
		}
	}
}

func TestALargeBatchFitsAndClosesAllItsIssues(t *testing.T) {
	request := Request{Limit: 60000, Template: strings.Repeat("words ", 1000)}
	for n := range 1000 {
		task := sample(strings.Repeat("@", 20000))
		task.Closes = fmt.Sprint("#", n+1)
		request.Tasks = append(request.Tasks, task)
	}
	body := Body(request)
	if len(body) > request.Limit || !strings.Contains(body, "Closes #1000\n") || !strings.Contains(body, "more tasks") {
		t.Errorf("the body has %d bytes, and ends with %q", len(body), body[len(body)-200:])
	}
}

func TestTheFailingPartOfALog(t *testing.T) {
	var log strings.Builder
	for _, part := range []struct {
		times int
		line  string
	}{
		{300, "downloading"}, {1, "\x1b[31m--- FAIL: TestRetry (0.00s)\x1b[0m"}, {1, "    retry_test.go:9: got 2, want 3"},
		{300, "ok  other"}, {1, "##[error]Process completed with exit code 1."}, {300, "Post job cleanup."},
	} {
		log.WriteString(strings.Repeat("2026-01-02T03:04:05.1234567Z "+part.line+"\r\n", part.times))
	}
	got := FailingPart(log.String())
	for part, wanted := range map[string]bool{
		"--- FAIL: TestRetry": true, "got 2, want 3": true, "exit code 1": true, "cleanup": false, "2026": false, "\x1b": false,
	} {
		if strings.Contains(got, part) != wanted {
			t.Errorf("want %q to be there: %v\n%s", part, wanted, got)
		}
	}
}

func TestNames(t *testing.T) {
	for said, want := range map[string]bool{
		"see pkg/a.go.": true, "/home/ci/pkg/a.go:12: bad": true, "`pkg/a.go`": true,
		"mypkg/a.go": false, "pkg/a.golden": false, "pkg/a.go.orig": false,
	} {
		if Names(said, "pkg/a.go") != want {
			t.Errorf("%q: want %v", said, want)
		}
	}
}
