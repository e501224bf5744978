package hooks

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"glider/internal/lib/fault"
	"glider/internal/testkit/testrepo"
)

var check = testrepo.Check

// newRepo puts a glider on PATH that only leaves a sign, or else the hooks would run this test binary.
func newRepo(t *testing.T, script string) *testrepo.Repo {
	t.Helper()
	return testrepo.New(t, `printf '#!/bin/sh\necho "$3" >> ~/ran\n' > "$PATH/glider"; chmod +x "$PATH/glider"
		`+script)
}

func TestAnEarlierHookRunsFirstAndComesBack(t *testing.T) {
	r := newRepo(t, "")
	r.Sh(`mkdir .git/hooks; cd .git/hooks
		printf '#!/bin/sh\necho "my ${0##*/}" >> ~/ran\n' > pre-commit; chmod +x pre-commit`)
	commit := func() string { return r.Sh(": > ~/ran; git commit -qm Next --allow-empty; cat ~/ran") }
	isMissing := func(h Hook) bool { return !h.Installed }
	for range 2 {
		setup, err := Install(t.Context(), r.Dir)
		if err != nil || len(setup.Hooks) != 4 || slices.ContainsFunc(setup.Hooks, isMissing) {
			t.Fatalf("got %+v, %v", setup, err)
		}
	}
	if got, want := commit(), "my pre-commit\npre-commit\nprepare-commit-msg"; got != want {
		t.Errorf("installed: ran %q, want %q", got, want)
	}
	_, err := Uninstall(t.Context(), r.Dir)
	check(t, err)
	if ran, left := commit(), r.Sh("echo .git/hooks*/*"); ran != "my pre-commit" || left != ".git/hooks/pre-commit" {
		t.Errorf("uninstalled: ran %q, and left %q", ran, left)
	}
}

func TestNeitherOfTheUsersHooksIsWrittenOver(t *testing.T) {
	r := newRepo(t, "")
	r.Sh("mkdir .git/hooks; cd .git/hooks; echo new > pre-push; echo old > pre-push.before-glider")
	for name, edit := range map[string]func(context.Context, string) (Setup, error){"install": Install, "uninstall": Uninstall} {
		_, err := edit(t.Context(), r.Dir)
		if got := r.Sh("cat .git/hooks/*"); fault.CodeOf(err) != fault.Usage || got != "new\nold" {
			t.Errorf("%s: got %v, and the hooks hold %q", name, err, got)
		}
	}
}

func TestAManagersHooksAreLeftToIt(t *testing.T) {
	r := newRepo(t, "")
	for config, want := range map[string]string{
		".husky": "husky", ".lefthook.toml": "lefthook", ".pre-commit-config.yaml": "pre-commit",
	} {
		r.Sh(": > $1", config)
		setup, err := Install(t.Context(), r.Dir)
		if err != nil || setup.Manager != want || !strings.Contains(setup.Lines, "glider") {
			t.Errorf("%s: got %+v, %v", config, setup, err)
		}
		r.Sh("test ! -e .git/hooks; rm $1", config)
	}
}

func TestPromptHooksKeepTheOtherSettings(t *testing.T) {
	const mine = `{"model":"opus","hooks":{"Stop":[{"hooks":[{"type":"command","command":"say done"}]}]}}`
	r := newRepo(t, "mkdir .claude; echo '"+mine+"' > .claude/settings.json")
	for _, cli := range []string{"claude", "Claude", "codex", "gemini", "cursor-agent"} {
		if setup, err := InstallFront(t.Context(), r.Dir, cli); err != nil || !setup.Installed {
			t.Errorf("%s: got %+v, %v", cli, setup, err)
		}
	}
	if got := r.Sh("cat .claude/settings.json"); strings.Count(got, "glider hooks run") != 2 {
		t.Errorf("want each hook once in %s", got)
	}
	for _, f := range fronts {
		_, err := UninstallFront(t.Context(), r.Dir, f.name)
		check(t, err)
	}
	got := r.Sh("cat .claude/settings.json; git ls-files --others --directory")
	if squeeze := strings.NewReplacer(" ", "", "\n", "").Replace; squeeze(got) != squeeze(mine) {
		t.Errorf("what is left is %s", got)
	}
}

func TestPrePushReadsGitsLines(t *testing.T) {
	r := newRepo(t, "")
	start, none := r.Head(), strings.Repeat("0", 40)
	unproven := r.Aside("echo a > a", "Snapshot of task t1, attempt 1\n\nGlider-Task: t1")
	line := func(local string, commit any, remote string) string {
		return fmt.Sprintln(local, commit, remote, none)
	}
	for input, want := range map[string]fault.Code{
		"":                                      fault.OK,
		line("(delete)", none, "refs/heads/a"):  fault.OK,
		line("x", unproven, "refs/glider/a"):    fault.OK,
		line(":/a b", unproven, "refs/heads/a"): fault.Refused,
		line("main", start, "refs/heads/main") + line("refs/glider/a", unproven, "refs/heads/a"): fault.Refused,
	} {
		if err := Run(t.Context(), r.Dir, prePush, nil, strings.NewReader(input)); fault.CodeOf(err) != want {
			t.Errorf("%q: got %v, want the code %d", input, err, want)
		}
	}
}
