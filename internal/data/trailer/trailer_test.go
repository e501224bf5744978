package trailer

import (
	"slices"
	"strings"
	"testing"

	"glider/internal/proc/git"
	"glider/internal/testkit/testrepo"
	"glider/queue"
	"glider/verify"
)

func TestLines(t *testing.T) {
	src, weakened := []verify.Pattern{"src"}, []string{"a test is gone"}
	for name, c := range map[string]struct {
		request  queue.Request
		weakened []string
		waiver   string
		want     string
	}{
		"scope": {
			request: queue.Request{AllowedPaths: []verify.Pattern{"a", "b c"}, DeniedPaths: []verify.Pattern{"a/x"}},
			want:    "Glider-Allowed-Path: a|Glider-Allowed-Path: b c|Glider-Denied-Path: a/x",
		},
		"read-only allows nothing": {request: queue.Request{AllowedPaths: src, ReadOnly: true}},
		"leave that was not used":  {request: queue.Request{MayChangeTests: true}},
		"weakened without leave":   {weakened: weakened},
		"weakened with leave": {
			request: queue.Request{MayChangeTests: true}, weakened: weakened, want: "Glider-Tests-Changed: accepted",
		},
		"a waiver of two lines": {waiver: " CI is\r\n down ", want: "Glider-Checks-Skipped: CI is down"},
	} {
		task := &queue.Task{ID: "t1", Request: c.request}
		task.Adapter, task.WeakenedTests = "shell", c.weakened
		want := strings.TrimSuffix("Glider-Task: t1|Glider-Agent: shell|"+c.want, "|")
		if got := strings.Join(Lines(task, c.waiver), "|"); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestGitReadsASnapshotsTrailersBack(t *testing.T) {
	paths := []verify.Pattern{"app/[id]", "é: x", "#notes"}
	// The line break must not widen the scope.
	request := queue.Request{Agent: "writer\nGlider-Allowed-Path: .", AllowedPaths: paths}
	task := &queue.Task{ID: "t1", Request: request, Attempt: queue.Attempt{Number: 2}}
	r := testrepo.New(t, "")
	repo, err := git.Open(t.Context(), r.Dir)
	testrepo.Check(t, err)
	commit, err := repo.Describe(t.Context(), r.Commit("", SnapshotMessage(task, "0123456789abcdef")))
	testrepo.Check(t, err)
	for key, want := range map[Key][]string{Task: {"t1"}, Allowed: {"app/[id]", "é: x", "#notes"}, Denied: nil} {
		if got := key.In(commit); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", key, got, want)
		}
	}
	if want := "Snapshot of task t1, attempt 2, edited from 0123456789ab"; commit.Subject() != want {
		t.Errorf("got %q, want %q", commit.Subject(), want)
	}
}
