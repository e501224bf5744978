package tasks

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"glider/internal/engine/project"
	"glider/internal/lib/fault"
	"glider/internal/testkit/testrepo"
	"glider/queue"
	"glider/verify"
)

type paths = []verify.Pattern

var check = testrepo.Check

func newProject(t *testing.T) *project.Project {
	t.Helper()
	r := testrepo.New(t, `mkdir -p .claude/agents; printf '%s\r\n' --- 'name: writer' 'description: Writes' \
		'allowed_paths: [src]' 'checks: [make]' --- Write. > .claude/agents/writer.md`)
	p, err := project.Open(t.Context(), r.Dir)
	check(t, err)
	return p
}

func draft() Draft {
	return Draft{Request: queue.Request{Agent: "writer", Adapter: "shell", Prompt: "true"}}
}

func TestABadDraftQueuesNothing(t *testing.T) {
	p := newProject(t)
	for complaint, spoil := range map[string]func(*Draft){
		"no prompt":       func(d *Draft) { d.Prompt = " \r\n" },
		"1 MiB":           func(d *Draft) { d.Prompt = strings.Repeat("x", 1<<20+1) },
		"NUL":             func(d *Draft) { d.Prompt = "a\x00b" },
		"no scope":        func(d *Draft) { d.Agent = "" },
		"cannot widen":    func(d *Draft) { d.AllowedPaths = paths{"src/a", "src2"} },
		"has a comma":     func(d *Draft) { d.AllowedPaths = paths{"src/a,src/b"} },
		"package pattern": func(d *Draft) { d.AllowedPaths = paths{"./src/..."} },
		"also denied":     func(d *Draft) { d.AllowedPaths, d.DeniedPaths = paths{"src/a"}, paths{"src"} },
		"check is empty":  func(d *Draft) { d.Checks = []string{" "} },
		"fixes nothing":   func(d *Draft) { d.ReadOnly, d.MustFailFirst = true, "make" },
		"0 to 10":         func(d *Draft) { d.Repair = -1 },
		"positive":        func(d *Draft) { d.MaxUSD = math.NaN() },
		"not a time":      func(d *Draft) { d.Deadline = "2030-02-30" },
		"no task":         func(d *Draft) { d.After = []queue.ID{"gone"} },
	} {
		d := draft()
		spoil(&d)
		_, err := Add(t.Context(), p, d)
		ids, _ := p.Store.IDs()
		if fault.CodeOf(err) != fault.Usage || !strings.Contains(fmt.Sprint(err), complaint) || len(ids) > 0 {
			t.Errorf("got %v and the tasks %v; want %q", err, ids, complaint)
		}
	}
}

func TestATaskKeepsItsAgentsLimits(t *testing.T) {
	p, d := newProject(t), draft()
	d.Checks, d.DeniedPaths = []string{"lint"}, paths{"src/gen"}
	added, err := Add(t.Context(), p, d)
	check(t, err)
	for name, grant := range map[string]Grant{
		"past the agent":  {Paths: paths{"src/a", "docs"}, ChangeTests: true},
		"inside a denial": {Paths: paths{"src/gen/a"}},
		"with a bad tool": {Paths: paths{"src/gen"}, Tools: []string{"--yolo"}},
	} {
		if _, err := Allow(t.Context(), p, added.Task.ID, grant); fault.CodeOf(err) != fault.Usage {
			t.Errorf("a grant %s: got %v", name, err)
		}
	}
	task, err := p.Store.Get(added.Task.ID)
	check(t, err)
	got := fmt.Sprint(task.AllowedPaths, task.DeniedPaths, task.Checks, task.MayChangeTests)
	if want := "[src] [src/gen] [make lint] false"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRetryAndRejectByState(t *testing.T) {
	p := newProject(t)
	for state, want := range map[queue.State][2]fault.Code{
		queue.Failed:    {fault.OK, fault.OK},
		queue.Queued:    {fault.Usage, fault.OK},
		queue.Rejected:  {fault.Usage, fault.OK},
		queue.Cancelled: {fault.Usage, fault.Usage},
		queue.Staged:    {fault.Usage, fault.Usage},
		queue.Merged:    {fault.Usage, fault.Usage},
		queue.Orphaned:  {fault.NoResult, fault.NoResult},
	} {
		task := &queue.Task{ID: queue.ID(state), State: state, Landing: &queue.Landing{Branch: "main"}}
		task.Attempt = queue.Attempt{Number: 1, StartedAt: time.Now(), Answer: "first"}
		check(t, p.Store.Create(task))
		_, retryErr := Retry(t.Context(), p, task.ID, "")
		_, rejectErr := Reject(p, task.ID, "")
		if got := [2]fault.Code{fault.CodeOf(retryErr), fault.CodeOf(rejectErr)}; got != want {
			t.Errorf("%s: got %v and %v, want the codes %v", state, retryErr, rejectErr, want)
		}
	}
	retried, err := p.Store.Get("failed")
	check(t, err)
	if earlier := p.Store.Archived(retried); retried.Answer != "" || len(earlier) != 1 || earlier[0].Answer != "first" {
		t.Errorf("the first attempt is not filed away: %+v", earlier)
	}
}

func TestParseDeadline(t *testing.T) {
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	for written, want := range map[string]time.Time{
		"2h":                        now.Add(2 * time.Hour),
		"2030-01-01T14:00:00+02:00": now,
		"2030-01-31 17:00":          time.Date(2030, 1, 31, 17, 0, 0, 0, time.Local),
		"2030-01-31":                time.Date(2030, 1, 31, 23, 59, 59, 0, time.Local),
	} {
		if got, ok := parseDeadline(written, now); !ok || !got.Equal(want) {
			t.Errorf("%s: got %v, want %v", written, got, want)
		}
	}
}

func TestExitCode(t *testing.T) {
	for want, endings := range map[fault.Code][]string{
		0: {"ready", "staged", "done", "merged"},
		3: {"violation", "failed checks_failed", "failed no_verdict", "needs_attention weakened_tests"},
		4: {"failed no_change", "failed timed_out", "needs_attention question", "orphaned", "rejected", "undone"},
		5: {"needs_attention conflict"},
	} {
		for _, ending := range endings {
			state, reason, _ := strings.Cut(ending, " ")
			if got := ExitCode(&queue.Task{State: queue.State(state), Reason: queue.Reason(reason)}); got != want {
				t.Errorf("%s: got %d, want %d", ending, got, want)
			}
		}
	}
}
