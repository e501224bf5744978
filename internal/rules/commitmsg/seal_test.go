package commitmsg_test

import (
	"testing"

	"glider/internal/rules/commitmsg"
)

func TestSealKeepsExactlyGlidersTrailers(t *testing.T) {
	const own = "Glider-Task: t\nGlider-Checks-Skipped: a\n b\n"
	for edited, want := range map[string]string{
		"Title\n":                                     "Title\n\n" + own,
		"Title\n\n" + own + "Change-Id: 1\n":          "Title\n\n" + own + "Change-Id: 1\n",
		"Title\n\n" + own + " more\nA: 1":             "Title\n\nA: 1\n" + own,
		"Title\nGlider-Task: u\n\n" + own:             "Title\n\n" + own,
		"Title\n\n" + own + "\n\nAfterword":           "Title\n\nAfterword\n\n" + own,
		"Title\n\nglider-secret : accepted\n":         "Title\n\n" + own,
		"Title\n\n  Glider-Task: u\n---\n":            "Title\n\n>   Glider-Task: u\n> ---\n\n" + own,
		"Title\n# ------------ >8 ------------\ndiff": "Title\n\n" + own,
		own: "",
	} {
		if got := commitmsg.Seal(edited, "Before\n\n"+own); got != want {
			t.Errorf("%q gives %q, want %q", edited, got, want)
		}
	}
}
