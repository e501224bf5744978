package review

import (
	"slices"
	"testing"

	"glider/internal/proc/git"
	"glider/internal/testkit/testrepo"
	"glider/queue"
)

func TestOnlyTheResultThatWasMeasuredHasItsLinesMarked(t *testing.T) {
	r := testrepo.New(t, `printf 'old\nkept\n' > a`)
	repo, err := git.Open(t.Context(), r.Dir)
	testrepo.Check(t, err)
	task := &queue.Task{Attempt: queue.Attempt{Start: r.Head(), Result: r.Aside(`printf 'dead\nkept\nrun\n' > a`, "Edit")}}
	task.Untested = []queue.Lines{{Path: "a", Lines: []int{1, 2}}}
	for measured, want := range map[queue.Commit][]int{task.Result: {1}, task.Start: nil, "": nil} {
		task.MeasuredOn = measured
		pending := asItStands(task)
		files, err := pending.Files(t.Context(), repo)
		testrepo.Check(t, err)
		testrepo.Check(t, Read(t.Context(), repo, files))
		var got []int
		for _, line := range files[0].Hunks[0] {
			if line.Untested {
				got = append(got, line.New)
			}
		}
		if !slices.Equal(got, want) || files[0].Untested != len(want) {
			t.Errorf("measured on %q, it marks %v, want %v", measured, got, want)
		}
	}
}
