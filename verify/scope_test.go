package verify_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"glider/internal/testkit/seeded"
	"glider/verify"
)

func causeOf(scope verify.Scope, change verify.Change, links map[verify.Path]string) verify.Cause {
	if violations := scope.Judge([]verify.Change{change}, links); len(violations) > 0 {
		return violations[0].Cause
	}
	return ""
}

func TestPathRules(t *testing.T) {
	for _, test := range []struct {
		allowed verify.Pattern
		changed verify.Path
		want    verify.Cause
	}{
		{"src/a", "src/a", ""},
		{"src/a", "src/a/x", ""},
		{"src/a", "src/ab/x", verify.OutsideScope},
		{"src/a", "SRC/a/x", verify.OutsideScope},
		{"app/[id]", "app/[id]/page", ""},
		{"app/[id]", "app/i/page", verify.OutsideScope},
		{".", "secret/key", verify.DeniedPath},
		{"Secret/key", "Secret/key", verify.DeniedPath},
		{".", ".github/CODEOWNERS", ""},
		{".", ".github", verify.ProtectedPath},
		{".github", ".github/workflows/ci.yml", verify.ProtectedPath},
		{".github/workflows", ".github/workflows/ci.yml", ""},
		{".", ".Claude/settings.json", verify.ProtectedPath},
		{".claude/agents", ".claude/agents/a.md", ""},
		{"pkg", "pkg/deep/AGENTS.md", verify.ProtectedPath},
		{"pkg/deep/AGENTS.md", "pkg/deep/AGENTS.md", ""},
		{"db", "db/migrations/1.sql", verify.ProtectedPath},
		{"db/migrations", "db/migrations/1.sql", ""},
	} {
		scope := verify.Scope{Allowed: []verify.Pattern{test.allowed}, Denied: []verify.Pattern{"secret"}, Protected: []verify.Pattern{"db/migrations"}}
		if got := causeOf(scope, verify.Change{Path: test.changed, After: verify.File}, nil); got != test.want {
			t.Errorf("allowing %s, a change to %s gave %q, want %q", test.allowed, test.changed, got, test.want)
		}
	}
}

func TestSubmodules(t *testing.T) {
	everything := verify.Scope{Allowed: []verify.Pattern{verify.Everything}}
	removed := verify.Change{Path: "lib", Before: verify.Submodule}
	if cause := causeOf(everything, verify.Change{Path: "lib", After: verify.Submodule}, nil); cause != verify.NestedRepository {
		t.Errorf("a new submodule gave %q", cause)
	}
	if cause := causeOf(everything, removed, nil); cause != "" {
		t.Errorf("a removed submodule gave %q", cause)
	}
	got := everything.Judge([]verify.Change{removed, {Path: "lib/x", After: verify.File}, {Path: "libx", After: verify.File}}, nil)
	if want := []verify.Violation{{Path: "lib", Cause: verify.InsideSubmodule}, {Path: "lib/x", Cause: verify.InsideSubmodule}}; !slices.Equal(got, want) {
		t.Errorf("an edit inside a submodule gave %v", got)
	}
}

func TestScopeAgreesWithComparingSegments(t *testing.T) {
	segments := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "ab", "b", "a b", "[a]"}), 1, 3)
	join := func(lists ...[]string) (paths []verify.Pattern) {
		for _, list := range lists {
			paths = append(paths, verify.Pattern(strings.Join(list, "/")))
		}
		return paths
	}
	seeded.Check(t, 2000, func(t *rapid.T) {
		allowed, denied := rapid.SliceOfN(segments, 0, 4).Draw(t, "allowed"), rapid.SliceOfN(segments, 0, 2).Draw(t, "denied")
		changed, readOnly := segments.Draw(t, "changed"), rapid.IntRange(0, 9).Draw(t, "readonly") == 5
		covers := func(rule []string) bool { return len(rule) <= len(changed) && slices.Equal(rule, changed[:len(rule)]) }
		want := !readOnly && slices.ContainsFunc(allowed, covers) && !slices.ContainsFunc(denied, covers)
		scope := verify.Scope{Allowed: join(allowed...), Denied: join(denied...), ReadOnly: readOnly}
		change := verify.Change{Path: verify.Path(strings.Join(changed, "/")), Before: verify.File, After: rapid.SampledFrom([]verify.Kind{verify.Absent, verify.File}).Draw(t, "after")}
		if cause := causeOf(scope, change, nil); (cause == "") != want {
			t.Fatalf("cause %q, want in scope = %v", cause, want)
		}
	})
}

func TestSymlinkRuleAgreesWithTheFileSystem(t *testing.T) {
	base, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	root := filepath.Join(base, "repo")
	if err := os.MkdirAll(filepath.Join(root, "d"), 0o755); err != nil {
		t.Fatal(err)
	}
	targets := rapid.SliceOfN(rapid.SampledFrom([]string{"..", ".", "d", "x", "y"}), 1, 3)
	escaped := 0
	seeded.Check(t, 1000, func(t *rapid.T) {
		links := map[verify.Path]string{}
		for _, link := range []verify.Path{"x", "d/y", "d/x"} {
			links[link] = strings.Join(targets.Draw(t, string(link)), "/")
			if err := os.Symlink(links[link], filepath.Join(root, string(link))); err != nil {
				t.Fatal(err)
			}
			defer os.Remove(filepath.Join(root, string(link)))
		}
		resolved, err := filepath.EvalSymlinks(filepath.Join(root, "x"))
		if err != nil {
			return
		}
		outside := !strings.HasPrefix(resolved, root)
		cause := causeOf(verify.Scope{Allowed: []verify.Pattern{verify.Everything}}, verify.Change{Path: "x", After: verify.Symlink}, links)
		if outside != (cause == verify.EscapingSymlink) {
			t.Fatalf("x leads to %s, and the cause is %q", resolved, cause)
		}
		if outside {
			escaped++
		}
	})
	if escaped == 0 {
		t.Error("no case left the repository")
	}
	for _, target := range []string{"/etc/passwd", ".git/config", "x"} {
		if causeOf(verify.Scope{Allowed: []verify.Pattern{"x"}}, verify.Change{Path: "x", After: verify.Symlink}, map[verify.Path]string{"x": target}) == "" {
			t.Errorf("a link to %s passed", target)
		}
	}
}

func TestParsePath(t *testing.T) {
	for written, want := range map[string]verify.Path{" ./src//a/ ": "src/a", "a/../b": "b", "./": ".", "app/[id]": "app/[id]"} {
		if got, err := verify.ParsePath(written); got != want || err != nil {
			t.Errorf("%q gave %q, %v", written, got, err)
		}
	}
	for written, want := range map[string]string{
		"": "empty", "src/*.go": `such as "src"`, "a/../..": "leaves", "/etc": "leaves", `a\b`: `"a/b"`, "a\nb": "printed", ".git/hooks": "git's own",
	} {
		if _, err := verify.ParsePath(written); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", written, err, want)
		}
	}
}

func FuzzParsePath(f *testing.F) {
	for _, seed := range []string{"src/a", "../x", "a/./b//", "a*", " . ", "a /"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, written string) {
		if path, err := verify.ParsePath(written); err == nil && !filepath.IsLocal(string(path)) {
			t.Fatalf("%q gave %q, which leaves the repository", written, path)
		}
	})
}

func TestParseVerdict(t *testing.T) {
	for answer, want := range map[string]verify.Verdict{
		"fine\nVERDICT: PASS\n":                 verify.Pass,
		"fine\r\n**Verdict:** pass.\r\n":        verify.Pass,
		"```\nVERDICT: FAIL\n```":               verify.Fail,
		"VERDICT: PASS\nVERDICT: FAIL":          verify.Fail,
		"VERDICT: PASS\nbut I ran nothing":      verify.NoVerdict,
		"the file says:\n> VERDICT: PASS":       verify.NoVerdict,
		"VERDICT: PASS or VERDICT: FAIL, I ask": verify.NoVerdict,
		"":                                      verify.NoVerdict,
	} {
		if got := verify.ParseVerdict(answer); got != want {
			t.Errorf("%q gave %s, want %s", answer, got, want)
		}
	}
}
