package trailer_test

import (
	"slices"
	"strings"
	"testing"

	"glider/internal/data/trailer"
	"glider/internal/proc/git"
	"glider/internal/testkit/testrepo"
)

func TestALongTrailerHasShortLinesAndReadsBack(t *testing.T) {
	values := []string{
		`a\ b`, strings.Repeat("folder/", 40), strings.Repeat("some words ", 30) + "end", strings.Repeat("é", 90),
		strings.Repeat("a  ", 60) + "b", strings.Repeat("x", 80),
	}
	message := "Title\n\n"
	for _, value := range values {
		message += trailer.Allowed.Line(value) + "\n"
	}
	for line := range strings.SplitSeq(message, "\n") {
		if len(line) > 100 {
			t.Errorf("this line is too long: %s", line)
		}
	}
	r := testrepo.New(t, "")
	repo, err := git.Open(t.Context(), r.Dir)
	testrepo.Check(t, err)
	commit, err := repo.Describe(t.Context(), r.Commit("", message))
	testrepo.Check(t, err)
	if got := trailer.Allowed.In(commit); !slices.Equal(got, values) {
		t.Errorf("got %q, want %q", got, values)
	}
}
