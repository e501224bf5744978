package shell

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"glider/internal/testkit/seeded"
)

func show(script Script) string {
	var all []string
	for _, c := range script.Commands {
		all = append(all, strings.Join(c.Words, ","))
	}
	return strings.Join(all, " ; ")
}

func TestCommands(t *testing.T) {
	for source, want := range map[string]string{
		`A=1 a "b c" d\ e 'f\' "\g\"" >h 2>&1`:           `a,b c,d e,f\,\g"`,
		"a $(b `c`) <(d) \"$e${f:-$(g)}\"":               "a,${_},${_},${e}${f} ; b,${_} ; c ; d ; g",
		`. "$(dirname -- "$0")/a" "${BASH_SOURCE%/*}/b"`: ".,${0%/*}/a,${0%/*}/b ; dirname,--,${0}",
		"\uFEFFa \\\r\n b\r\nc\r\n":                      "a,b ; c",
		"a # b \\\n# c \\\nd":                            "a ; d",
		"a <<E\nb's $(c)\nE\nd":                          "a ; c ; d",
		"export a=$(b); f() { c; }; [[ $(d) ]]":          "b ; c ; d",
	} {
		script, err := Read(source)
		if got := show(script); got != want || err != nil {
			t.Errorf("%q: got %q and %v, want %q", source, got, err, want)
		}
	}
}

func TestPipesAndSubstitutions(t *testing.T) {
	script, err := Read(`{ a; b; } | c | d; x=$(e); f -z "$x"`)
	if err != nil || show(script) != "a ; b ; c ; d ; e ; f,-z,${x}" {
		t.Fatalf("got %q, %v", show(script), err)
	}
	c := script.Commands
	if want := (Output{Reader: c[2]}); *c[0].Output != want || c[1].Output != c[0].Output {
		t.Errorf("the group writes to %+v", c[0].Output)
	}
	if *c[2].Output != (Output{Writer: c[2], Reader: c[3]}) || c[3].Output != nil {
		t.Errorf("the pipeline ends in %+v and %+v", c[2].Output, c[3].Output)
	}
	if c[4].Output.Use.Variable != "x" || !slices.Equal(script.Uses["x"], []Use{{Command: c[5], After: "-z"}}) {
		t.Errorf("x is set by %+v, and used by %+v", c[4].Output.Use, script.Uses)
	}
}

func TestAScriptThatDoesNotParseIsGuessedAt(t *testing.T) {
	script, err := Read("a 'b c' | d\nif e \"f\"; then )\ng 'h")
	if got, want := show(script), "a,b c ; d ; e,f ; g,h"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if err == nil || !strings.HasPrefix(err.Error(), "line 2: ") {
		t.Errorf("the error is %v", err)
	}
}

func TestNames(t *testing.T) {
	for source, want := range map[string][]string{
		`"my dir/a.sh"<b --list=c # d`: {"my dir/a.sh", "b", "c"},
		`X=a sh -c 'b;c' $(pwd)/e # d`: {"a", "b", "c", "/e"},
		`a 'b;c`:                       {"a", "b", "c"},
	} {
		got := Names(source)
		if slices.Contains(got, "d") || slices.ContainsFunc(want, func(w string) bool { return !slices.Contains(got, w) }) {
			t.Errorf("%s names %q, want %q", source, got, want)
		}
	}
}

func TestAnyTextGivesAScriptThatParses(t *testing.T) {
	parts := strings.Split("a, ,\n,;,|,&,(,),{ ,},',\",`,\\,#,$,${,$(,$((,((,)),[[ , ]],[,],=,<,<<,>,if ,then ,fi,"+
		"for ,in ,do ,done,case ,esac,function ,f(),time ,coproc ,let ,export ,@test ,sh -c ,\r,\xff,\x00,:,/,!", ",")
	seeded.Check(t, 2000, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 1, 12).Draw(t, "parts"), "")
		script, _ := Read(source)
		script.Within()
		Names(source)
		_, _, _ = Places(source, []int{len(source) / 2})
		if _, err := Read(script.Text); err != nil {
			t.Fatalf("%q gives %q: %v", source, script.Text, err)
		}
	})
}
