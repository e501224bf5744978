package verify_test

import (
	"slices"
	"strings"
	"testing"

	"glider/verify"
)

func TestPatternMatches(t *testing.T) {
	for pattern, files := range map[verify.Pattern][2][]verify.Path{
		"*.go":        {{"a.go", ".go", "a.go/x", "*.go"}, {"pkg/a.go", "a.GO", "*"}},
		"pkg/*":       {{"pkg/a", "pkg/a/x.go"}, {"pkg", "pkgs/a"}},
		"pkg/**":      {{"pkg", "pkg/a/x.go"}, {"pkgs"}},
		"a/**/b":      {{"a/b", "a/x/y/b/c"}, {"a/xb", "x/a/b", "a/**"}},
		"app/[id]/*":  {{"app/[id]/x"}, {"app/i/x"}},
		"*.[ch]":      {{"a.[ch]"}, {"a.c"}},
		"*.{a,b}":     {{"x.{a,b}"}, {"x.a"}},
		"caf?":        {{"caf\u00e9", "cafe\u0301"}, {"caf", "caf/e", "cafes"}},
		"*e\u0301/?x": {{"caf\u00e9/ax", "cafe\u0301/ax"}, {"cafe/ax"}},
	} {
		for _, file := range slices.Concat(files[0], files[1]) {
			if want := slices.Contains(files[0], file); pattern.Matches(file) != want {
				t.Errorf("%+q matches %+q: want %v", pattern, file, want)
			}
		}
	}
}

func TestEverydayProofsAreFound(t *testing.T) {
	for _, apart := range [][2]verify.Pattern{
		{"src/*.go", "src/*.md"}, {"a/**", "b/**"}, {"*/a", "*/b"}, {"?", "??"}, {"a*", "b*"}, {"*.go", "docs"},
	} {
		if apart[0].MayOverlap(apart[1]) || apart[1].MayOverlap(apart[0]) {
			t.Errorf("%q overlap", apart)
		}
	}
	for _, nested := range [][2]verify.Pattern{
		{"src", "src/**/*.go"}, {"src/**", "src"}, {"**/*.go", "a/*/**/*_test.go"}, {"pkg/*", "pkg/**/*.go"},
		{"**", "."}, {"a*", "a?b"},
	} {
		if !nested[0].Covers(nested[1]) {
			t.Errorf("%s does not cover %s", nested[0], nested[1])
		}
	}
}

func TestGlobsInAScope(t *testing.T) {
	for _, test := range []struct {
		allowed verify.Pattern
		changed verify.Path
		after   verify.Kind
		want    verify.Cause
	}{
		{"**", "src/a.go", verify.File, ""},
		{"**", "src/A.KEY", verify.File, verify.DeniedPath},
		{"**", "CAFE\u0301", verify.File, verify.DeniedPath},
		{"**/*.md", "a/AGENTS.md", verify.File, verify.ProtectedPath},
		{".github/workflows/*", ".github/workflows/ci.yml", verify.File, verify.ProtectedPath},
		{"db", "db/a/1.SQL", verify.File, verify.ProtectedPath},
		{"db", "db/notes", verify.File, ""},
		{"db", "db/link", verify.Symlink, verify.ProtectedPath},
		{"db/link", "db/link", verify.Symlink, ""},
		{"db/**/*.sql", "db/1.sql", verify.File, verify.ProtectedPath},
		{"db/1.sql", "db/1.sql", verify.File, ""},
		{"db/*.sql", "db/*.sql", verify.File, verify.ProtectedPath},
		{"src/a.go", "src/*", verify.File, verify.OutsideScope},
	} {
		scope := verify.Scope{
			Allowed: []verify.Pattern{test.allowed}, Denied: []verify.Pattern{"**/*.key", "caf?"},
			Protected: []verify.Pattern{"db/**/*.sql"},
		}
		links := map[verify.Path]string{"db/link": "a"}
		if got := causeOf(scope, verify.Change{Path: test.changed, After: test.after}, links); got != test.want {
			t.Errorf("allowing %s, a change to %s gave %q, want %q", test.allowed, test.changed, got, test.want)
		}
	}
}

func TestParsePattern(t *testing.T) {
	if got, err := verify.ParsePattern(" ./src//**/*.go/ "); got != "src/**/*.go" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	for written, want := range map[string]string{
		"**.go": "inside a name", "../*": "leaves", "/*": "leaves", `a\*`: "backslash", "**/.git": "git's own",
		strings.Repeat("*a", 129): "limit of 256",
	} {
		if _, err := verify.ParsePattern(written); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", written, err, want)
		}
	}
}

// With backtracking, this would never end.
func TestTheWorstPatternsAreQuick(t *testing.T) {
	file := verify.Path(strings.Repeat(strings.Repeat("a", 200)+"/", 60) + "a")
	for _, part := range []string{"*a", "**/*a/"} {
		p := verify.Pattern(strings.Repeat(part, 255/len(part)) + "b")
		if p.Matches(file) || p.Covers(p[:len(p)-1]+"c") || !p.MayOverlap(p) {
			t.Errorf("%s is misjudged", p)
		}
	}
}
