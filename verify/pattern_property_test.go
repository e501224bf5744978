package verify_test

import (
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"pgregory.net/rapid"

	"glider/internal/testkit/seeded"
	"glider/verify"
)

func joined(parts []string, least, most int) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), least, most), func(drawn []string) string {
		return strings.Join(drawn, "")
	})
}

var letters = []string{"a", "b", "\u00e9", "e\u0301", "["}

func drawPattern(t *rapid.T) verify.Pattern {
	name := joined(append([]string{"*", "?", "*"}, letters...), 1, 3).
		Filter(func(name string) bool { return !strings.Contains(name, "**") })
	segments := rapid.SliceOfN(rapid.OneOf(name, rapid.SampledFrom([]string{"**", "*", "a"})), 1, 3).Draw(t, "pattern")
	return verify.Pattern(strings.Join(segments, "/"))
}

// drawMatch fills in the wildcards, so that no case is spent on a path that does not match.
func drawMatch(t *rapid.T, p verify.Pattern) verify.Path {
	fillers := append([]string{"*", "?"}, letters...)
	var names []string
	for segment := range strings.SplitSeq(string(p)+"/**", "/") {
		if segment == "**" {
			names = append(names, rapid.SliceOfN(joined(fillers, 1, 2), 0, 2).Draw(t, "folders")...)
			continue
		}
		var name strings.Builder
		for _, r := range segment {
			switch r {
			case '*':
				name.WriteString(joined(fillers, 0, 2).Draw(t, "any"))
			case '?':
				name.WriteString(joined(fillers, 1, 1).Draw(t, "one"))
			default:
				name.WriteRune(r)
			}
		}
		if name.Len() == 0 {
			name.WriteString("a")
		}
		names = append(names, name.String())
	}
	if len(names) == 0 {
		return "a"
	}
	return verify.Path(strings.Join(names, "/"))
}

// drawWider turns parts of a path or a pattern into wildcards.
func drawWider(t *rapid.T, from string) verify.Pattern {
	segments := strings.Split(from, "/")
	segments = segments[:rapid.IntRange(1, len(segments)).Draw(t, "kept")]
	for i, segment := range segments {
		runes := []rune(segment)
		at := rapid.IntRange(0, len(runes)-1).Draw(t, "at")
		head, tail := string(runes[:at]), string(runes[at+1:])
		choices := []string{segment, "*", "**", head + "*", "*" + tail, head + "?" + tail}
		segments[i] = rapid.SampledFrom(choices).Draw(t, "segment")
	}
	return verify.Pattern(strings.Join(segments, "/"))
}

func TestPatternsThatShareAPathMayOverlap(t *testing.T) {
	seeded.Check(t, 3000, func(t *rapid.T) {
		a := drawPattern(t)
		file := drawMatch(t, a)
		if !a.Matches(file) || !a.Base().Contains(file) {
			t.Fatalf("%+q does not match %+q", a, file)
		}
		for _, b := range []verify.Pattern{drawPattern(t), drawWider(t, string(file))} {
			if b.Matches(file) && (!a.MayOverlap(b) || !b.MayOverlap(a)) {
				t.Fatalf("%+q and %+q both match %+q", a, b, file)
			}
		}
	})
}

func TestAPatternMatchesAllThatItCovers(t *testing.T) {
	seeded.Check(t, 3000, func(t *rapid.T) {
		narrow := drawPattern(t)
		file := drawMatch(t, narrow)
		for _, wide := range []verify.Pattern{drawPattern(t), drawWider(t, string(narrow))} {
			if wide.Covers(narrow) && !wide.Matches(file) {
				t.Fatalf("%+q covers %+q, but not %+q", wide, narrow, file)
			}
		}
		if !narrow.Covers(narrow) {
			t.Fatalf("%+q does not cover itself", narrow)
		}
	})
}

func TestMatchingAgreesWithDoublestar(t *testing.T) {
	plain := strings.NewReplacer("[", "c", "e\u0301", "\u00e9")
	seeded.Check(t, 2000, func(t *rapid.T) {
		p := plain.Replace(string(drawPattern(t)))
		file := plain.Replace(string(drawMatch(t, drawPattern(t))))
		// The library is asked about a file further down, where its ** has something to take.
		want := doublestar.MatchUnvalidated(p+"/**/end", file+"/end")
		if got := verify.Pattern(p).Matches(verify.Path(file)); got != want {
			t.Fatalf("%+q on %+q gave %v", p, file, got)
		}
	})
}

func TestNoGlobOpensAProtectedPath(t *testing.T) {
	builtIn := []verify.Pattern{".glider", ".Claude", ".github/workflows", ".gitmodules", "**/AGENTS.md", "**/.mcp.json"}
	seeded.Check(t, 2000, func(t *rapid.T) {
		own := drawPattern(t)
		file := drawMatch(t, rapid.SampledFrom(append([]verify.Pattern{own, own}, builtIn...)).Draw(t, "protected"))
		scope := verify.Scope{Allowed: []verify.Pattern{"**"}, Protected: []verify.Pattern{own}}
		for _, glob := range []verify.Pattern{drawWider(t, string(file)), verify.Pattern(file), verify.Pattern(file + "/**")} {
			if glob.IsGlob() {
				scope.Allowed = append(scope.Allowed, glob)
			}
		}
		if cause := causeOf(scope, verify.Change{Path: file, After: verify.File}, nil); cause != verify.ProtectedPath {
			t.Fatalf("%+q under %+q gave %q", file, scope.Allowed, cause)
		}
	})
}
