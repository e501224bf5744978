package runner

import (
	"slices"
	"testing"

	"glider/internal/engine/project"
	"glider/internal/testkit/testrepo"
	"glider/verify"
)

// A key that stays the same lets a task be checked on what an earlier setup left.
func TestWhatMakesSetupRunAgain(t *testing.T) {
	r := testrepo.New(t, `mkdir .glider web; echo 0 > web/app.js; echo .env > .gitignore; echo 0 > .env
		cat > .glider/config.yaml <<-END
		setup: [{run: "sh 'my setup.sh' --from=list;true", dir: web, paths: [web]}]
		copy: [.env]
		END`)
	p, err := project.Open(t.Context(), r.Dir)
	testrepo.Check(t, err)
	key := func(script string, reach verify.Pattern) string {
		inputs, err := Gather(t.Context(), p, r.Commit(script, "Change"), []verify.Pattern{reach})
		testrepo.Check(t, err)
		return inputs.SetupKey
	}
	last := key("", "web")
	for _, c := range []struct {
		script string
		reach  verify.Pattern
		again  bool
	}{
		{"echo 1 > web/app.js", "web", false},
		{"", "web/app.js", false},
		{"", ".", false},
		{"echo {} > web/package-lock.json", "web", true},
		{"echo true > 'web/my setup.sh'", "web", true},
		{"chmod +x 'web/my setup.sh'", "web", true},
		{"mkdir web/list; echo a > web/list/a", "web", true},
		{"echo longer > .env", "web", true},
		{"", "website", true},
		{"rm web/package-lock.json", "website", false},
	} {
		now := key(c.script, c.reach)
		if (now != last) != c.again {
			t.Errorf("%q for a task in %s: want a new key: %t", c.script, c.reach, c.again)
		}
		last = now
	}
}

func TestNamedPaths(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	for command, want := range map[string]string{
		"lint ~/rules":             "/home/me/rules",
		"lint --rules=$HOME/rules": "/home/me/rules",
		`lint "${HOME}/my rules"`:  "/home/me/my rules",
		"lint</etc/rules&&true":    "/etc/rules",
		"lint /etc/rules # don't":  "/etc/rules",
	} {
		if got := namedPaths(command); !slices.Contains(got, want) {
			t.Errorf("%s: got %q, want %q among them", command, got, want)
		}
	}
}

func TestCause(t *testing.T) {
	for output, want := range map[string]string{
		"ok\r\nTypeError: x is null\r\nfatal: later\r\n": "TypeError: x is null",
		"ok a\n--- FAIL: TestB\nFAIL\n":                  "--- FAIL: TestB",
		"FAIL\nthe port is taken\n\n":                    "the port is taken",
		"built failover.go\nkilled":                      "killed",
		"":                                               "",
	} {
		if got := Cause(output); got != want {
			t.Errorf("%q: got %q, want %q", output, got, want)
		}
	}
}
