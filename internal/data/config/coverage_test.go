package config

import (
	"strings"
	"testing"
)

func TestTheCoverageOfAStep(t *testing.T) {
	for written, want := range map[string]string{
		" Off ": "", "../out/*.info": "", "../../a": "outside the repository", "/tmp/a": "outside the repository",
		"true": "name the report", "No": "`coverage: off`",
	} {
		step := Step{Run: "a", Dir: "web", Coverage: written}
		step.tidy()
		err := step.validate()
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", written, err, want)
		}
	}
}
