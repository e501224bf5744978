package fault

import (
	"errors"
	"fmt"
	"testing"

	"glider/internal/lib/advice"
)

func TestBlameKeepsTheErrorAndItsFirstField(t *testing.T) {
	bad := New(Usage, "%s is wrong", advice.Checks).Next("fix it")
	blamed := Blame(advice.Title, fmt.Errorf("item: %w", Blame(advice.Checks, bad)))
	got := fmt.Sprint(string(FieldOf(blamed)), "|", blamed, "|", NextStep(blamed), "|", CodeOf(blamed))
	if want := "checks|item: --check is wrong|fix it|2"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	for _, other := range []error{nil, errors.New("plain"), New(Conflict, "busy")} {
		if got := Blame(advice.Title, other); !errors.Is(got, other) || FieldOf(got) != "" {
			t.Errorf("%v became %v, about %q", other, got, FieldOf(got))
		}
	}
}
