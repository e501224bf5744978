package testdiff

import (
	"testing"

	"glider/verify"
)

func TestAddsTests(t *testing.T) {
	project := files{
		"a_test.go":      "package a\nfunc TestA(t *testing.T) { check(t, 1) }\n",
		"spec/a_spec.rb": "it('adds') { expect(1 + 1).to eq 2 }\n",
	}
	for name, c := range map[string]struct {
		edit edit
		want bool
	}{
		"a test":                   {add("a_test.go", "func TestB(t *testing.T) { other(t) }\n"), true},
		"an inline test":           {add("src/a.rs", "#[test]\nfn adds() {}\n"), true},
		"a file that is not read":  {add("spec/b_spec.rb", "it('works') {}\n"), true},
		"a file that is in layout": {add("qa/b.lua", "check()\n"), true},
		"a helper":                 {add("a_test.go", "func check(t *testing.T, n int) {}\n"), false},
		"an edit":                  {swap("a_test.go", "1", "2"), false},
		"moves":                    {all(move("a_test.go", "b_test.go"), move("spec/a_spec.rb", "spec/b_spec.rb")), false},
		"code":                     {add("lib/a.rb", "def a; end\n"), false},
	} {
		change := project.change(c.edit)
		change.Layout.Paths = []verify.Pattern{"qa/**"}
		if got := AddsTests(change); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
