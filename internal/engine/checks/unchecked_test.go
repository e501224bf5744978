package checks

import (
	"fmt"
	"testing"

	"glider/internal/data/config"
	"glider/internal/engine/project"
	"glider/internal/testkit/testrepo"
	"glider/queue"
	"glider/verify"
)

func TestUncheckedPaths(t *testing.T) {
	r := testrepo.New(t, "echo 0 > top")
	p, err := project.Open(t.Context(), r.Dir)
	testrepo.Check(t, err)
	result := r.Aside("mkdir api web website; touch api/a.go web/a.ts website/a; ln -s api link", "Add")
	change := Change{r.Head(), result, []verify.Path{"api/a.go", "link", "web/a.ts", "website/a"}}
	type steps = []config.Step
	web := config.Step{Run: "a", Paths: []config.Pattern{"web"}}
	for name, c := range map[string]struct {
		checks steps
		own    []string
		want   string
	}{
		"no check":           {want: "[api/a.go link web/a.ts website/a]"},
		"no check that runs": {steps{{Run: "a", Paths: []config.Pattern{"docs"}}}, nil, "[api/a.go link web/a.ts website/a]"},
		"a plain check":      {steps{web, {Run: "b"}}, nil, "[]"},
		"the top as folder":  {steps{{Run: "a", Dir: "."}}, nil, "[]"},
		"paths":              {steps{web}, nil, "[api/a.go link website/a]"},
		"only a folder":      {steps{{Run: "a", Dir: "web"}}, nil, "[api/a.go link website/a]"},
		"paths over folder":  {steps{{Run: "a", Dir: "web", Paths: []config.Pattern{"api"}}}, nil, "[link web/a.ts website/a]"},
		"through a symlink":  {steps{{Run: "a", Paths: []config.Pattern{"**/*.go"}}}, nil, "[web/a.ts website/a]"},
		"its own check":      {nil, []string{"own"}, "[]"},
		"its own, repeated":  {steps{web}, []string{"a"}, "[]"},
	} {
		p.Config.Checks = c.checks
		plan, err := Outline(t.Context(), p, queue.Request{Checks: c.own}, change)
		testrepo.Check(t, err)
		if got := fmt.Sprint(plan.unchecked()); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
