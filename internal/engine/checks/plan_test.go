package checks

import (
	"strings"
	"testing"

	"glider/internal/data/config"
	"glider/internal/engine/project"
	"glider/internal/rules/holds"
	"glider/internal/testkit/testrepo"
	"glider/queue"
	"glider/verify"
)

func TestStepsFor(t *testing.T) {
	web := config.Step{Run: "npm", Dir: "web", Paths: []config.Pattern{"web"}}
	settings := config.Config{Checks: []config.Step{{Run: "vet"}, web}}
	for name, c := range map[string]struct {
		request queue.Request
		changed []verify.Path
		want    string
	}{
		"by whole segments":      {queue.Request{}, []verify.Path{"website"}, "vet"},
		"in its paths":           {queue.Request{}, []verify.Path{"a", "web/a"}, "vet npm"},
		"no change":              {queue.Request{Checks: []string{"own"}}, nil, "own"},
		"a repeat":               {queue.Request{Checks: []string{"vet"}}, []verify.Path{"a"}, "vet"},
		"the same in two places": {queue.Request{Checks: []string{"npm"}}, []verify.Path{"web/a"}, "vet npm npm"},
		"a proof is a check":     {queue.Request{MustFailFirst: "proof"}, []verify.Path{"a"}, "vet proof"},
	} {
		if got := strings.Join(commandsOf(StepsFor(settings, c.request, c.changed)), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// A pass is reused by its key, so all that could change the outcome has to change the key.
func TestTheKeyOfAPlan(t *testing.T) {
	r := testrepo.New(t, "echo 0 > a")
	p, err := project.Open(t.Context(), r.Dir)
	testrepo.Check(t, err)
	start, result, other := r.Head(), r.Aside("echo 1 > a", "One"), r.Aside("echo 2 > a", "Two")
	key := func(vary func(*Plan)) string {
		terms := Plan{project: new(*p), change: Change{start, result, []verify.Path{"a"}}}
		terms.request.Checks = []string{"true"}
		vary(&terms)
		plan, err := New(t.Context(), terms.project, terms.request, terms.change)
		testrepo.Check(t, err)
		return plan.Key
	}
	usual := key(func(*Plan) {})
	if key(func(p *Plan) { p.change.To = r.Aside("echo 1 > a", "The same files") }) != usual {
		t.Error("the same trees have another key")
	}
	for name, vary := range map[string]func(*Plan){
		"the result":     func(p *Plan) { p.change.To = other },
		"the start":      func(p *Plan) { p.change.From = other },
		"a command":      func(p *Plan) { p.request.Checks = []string{"false"} },
		"a folder":       func(p *Plan) { p.project.Config.Checks = []config.Step{{Run: "true", Dir: "web"}} },
		"setup":          func(p *Plan) { p.project.Config.Setup = []config.Step{{Run: "true"}} },
		"a proof":        func(p *Plan) { p.request.MustFailFirst = "true" },
		"leave to relax": func(p *Plan) { p.request.MayChangeTests = true },
	} {
		if key(vary) == usual {
			t.Errorf("%s does not change the key", name)
		}
	}
}

func TestAWorkersReportMustBeOfTheseChecks(t *testing.T) {
	r := testrepo.New(t, `printf 'package a\nimport "testing"\nfunc TestA(t *testing.T) { t.Fail() }\n' > a_test.go`)
	p, err := project.Open(t.Context(), r.Dir)
	testrepo.Check(t, err)
	change := Change{r.Head(), r.Aside("rm a_test.go", "Drop the test"), []verify.Path{"a_test.go"}}
	plan, err := New(t.Context(), p, queue.Request{Checks: []string{"go vet", "go test"}}, change)
	testrepo.Check(t, err)
	right := []queue.CheckResult{{Command: "go vet"}, {Command: "go test"}}
	for _, results := range [][]queue.CheckResult{nil, right[:1], {right[0], {Command: "true"}}} {
		if _, fits, err := plan.Adopt(Outcome{Results: results}, nil); fits || err != nil {
			t.Errorf("%v: fits %t, %v", results, fits, err)
		}
	}
	outcome, fits, err := plan.Adopt(Outcome{Results: right}, nil)
	if !fits || err != nil || !strings.Contains(strings.Join(outcome.Weakened, "\n"), "a_test.go") {
		t.Errorf("the deleted test went unseen: %+v, fits %t, %v", outcome, fits, err)
	}
}

func TestRefusalAndBlame(t *testing.T) {
	type results = []queue.CheckResult
	good, broken := queue.CheckResult{Command: "good", Flaky: true}, queue.CheckResult{Command: "broken", ExitCode: 1}
	red := queue.CheckResult{Command: "red", ExitCode: 1, FailsOnBase: true}
	redder := queue.CheckResult{Command: "red", ExitCode: 1, FailsOnBase: true, Problem: "more fail"}
	const failed = queue.ReasonChecksFailed
	weakened, leave := []string{"a skip"}, queue.Request{MayChangeTests: true}
	for name, c := range map[string]struct {
		results   results
		weakened  []string
		request   queue.Request
		reason    queue.Reason
		names     string
		blameless bool
	}{
		"a flaky pass":        {results: results{good}},
		"exit 0, but wrote":   {results: results{{Problem: "wrote"}}, reason: failed, names: "wrote"},
		"a red start":         {results: results{red, good}, reason: failed, blameless: true},
		"a redder start":      {results: results{redder}, reason: failed, names: "more fail"},
		"red, and its own":    {results: results{red}, request: queue.Request{Checks: []string{"red"}}, reason: failed},
		"its breakage first":  {results: results{red, broken, red}, reason: failed, names: "`broken`"},
		"weakened":            {results: results{good}, weakened: weakened, reason: queue.ReasonWeakenedTests},
		"weakened with leave": {results: results{good}, weakened: weakened, request: leave},
		"leave waives none":   {results: results{broken}, weakened: weakened, request: leave, reason: failed},
	} {
		task := &queue.Task{Request: c.request}
		task.Evidence = queue.Evidence{CheckResults: c.results, WeakenedTests: c.weakened}
		first := append(holds.Of(task.Evidence, holds.GrantsOf(task)), queue.Hold{})[0]
		reason, detail := first.Reason, first.Detail
		task.Reason = reason
		if reason != c.reason || !strings.Contains(detail, c.names) || holds.IsBlameless(task) != c.blameless {
			t.Errorf("%s: got %q, %q, blameless %t", name, reason, detail, holds.IsBlameless(task))
		}
	}
}
