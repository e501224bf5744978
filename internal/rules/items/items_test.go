package items

import (
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"glider/internal/testkit/seeded"
	"glider/verify"
)

func TestMatch(t *testing.T) {
	files := []verify.Path{"pkg/a/a.go", "pkg/b/c/c.go", "pkg/doc.go", "app/[id]/{x}.js", "app/i/x.js", ".github/x.go"}
	for glob, want := range map[string]string{
		"pkg/*": "pkg/a pkg/b pkg/doc.go", "./pkg/*/": "pkg/a pkg/b", "*": "app pkg", ".*": ".github",
		"**/?.go": "pkg/a/a.go pkg/b/c/c.go", "pkg/b/**": "pkg/b/c pkg/b/c/c.go", ".github/*": ".github/x.go",
		"app/[id]/*": "app/[id]/{x}.js", "app/*/{x}.js": "app/[id]/{x}.js", "none/*": "",
	} {
		if got := strings.Join(Match(glob, files), " "); got != want {
			t.Errorf("%s matches %q, want %q", glob, got, want)
		}
	}
}

func TestAnItemNeverWidensAPath(t *testing.T) {
	for _, item := range []string{"*", "a?", ".", "./", "..", "a/../b", "/", "a ", "./ a"} {
		if got, err := InPath("pkg/{}", item); err == nil {
			t.Errorf("%q gave %q", item, got)
		}
	}
	if got, err := InPath("{}/{{}}.go", "./a b/"); got != "a b/{}.go" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

var awkward = []string{
	"plain", "2", "a b", "it's", `"q"`, "$(echo ran)", "`echo ran`", "a\necho ran", `back\`, "*", "$HOME", "~", "#", "{}",
	"'; echo ran; '", `"; echo ran; "`, "é", "a=b", "!x",
}

func TestAnItemStaysTextInAScript(t *testing.T) {
	for script, want := range map[string]string{
		`printf '[%s]' {}`:                                         "[ITEM]",
		`printf '[%s]' '{}' "x {} y" ./{}/z`:                       "[ITEM][x ITEM y][./ITEM/z]",
		`printf '[%s]' "it's {}" '"{}' \'{} "\"{}"`:                `[it's ITEM]["ITEM]['ITEM]["ITEM]`,
		"# don't\nprintf '[%s]' {}#'{}' {{}}":                      "[ITEM#ITEM][{}]",
		`v=1; x=$(printf %s {}); printf %s "${v}{}$x"`:             "1ITEMITEM",
		`export item={}; sh -c 'printf %s "$item"'`:                "ITEM",
		`printf %s {}>&1`:                                          "ITEM",
		"case a in a) printf %s {};; esac; : # \\\nprintf %s '{}'": "ITEMITEM",
		`f() { printf %s {}; }; (f) | cat; : pkg/eval/{}`:          "ITEM",
		"printf %s a\\ #'{}'; printf %s \\\n {} # it's":            "a #ITEMITEM",
	} {
		for _, item := range awkward {
			filled, err := InScript(script, item)
			if err != nil {
				t.Fatalf("%s with %q: %v", script, item, err)
			}
			got, err := exec.Command("sh", "-c", filled).CombinedOutput()
			if want := strings.ReplaceAll(want, "ITEM", item); string(got) != want || err != nil {
				t.Errorf("%s printed %q, want %q (%v)", filled, got, want, err)
			}
		}
	}
}

func TestWhereQuotingMayNotHoldOnlyAPlainItemGoes(t *testing.T) {
	for _, script := range []string{
		"echo `cat {}`", `echo "$(cat "{}")"`, "cat <<EOF\n{}\nEOF", `echo ${x:-{} }`, `echo $(( {} ))`, `true # {}`,
		`sh -c 'cat {}'`, `bash -e -c "cat {}"`, `eval cat {}`, `echo cat {} | sh`, `echo $'{}'`, `echo $(a)#' {}'`,
		`echo cat {} | env bash -e`, `$SHELL -c 'cat {}'`, `su -c 'echo {} | sh'`, `sh <<< "cat {}"`, `a[{}]=1`, `let a={}`,
		"case a in a) b;; # a\n # b\n # {}\nesac", "true # \\\n# {}", "x=$(true # {}\n)",
	} {
		if got, err := InScript(script, "a b"); err == nil {
			t.Errorf("got %s", got)
		}
		if got, err := InScript(script, "pkg/a"); got != strings.ReplaceAll(script, "{}", "pkg/a") {
			t.Errorf("got %s, %v", got, err)
		}
	}
}

func TestWhatWouldChangeAnItemsMeaningIsRefused(t *testing.T) {
	for script, item := range map[string]string{
		"echo ${}": "a", `echo "$dir{}"`: "a", `echo \{}`: "a", "rm {}": "-rf", `rm "{}"`: "-rf", "cat <<E\n{}\nE": "E",
		"cat <<-EOF\n\tEO{}\nEOF": "F",
	} {
		if got, err := InScript(script, item); err == nil {
			t.Errorf("got %s", got)
		}
	}
	if got, err := InScript("rm ./{} -- {}", "-rf"); got != "rm ./-rf -- -rf" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestNoItemGoesIntoAScriptThatDoesNotParse(t *testing.T) {
	for _, script := range []string{"echo {} 'a", "if true; then cat {}", "cat {} )", "cat {} <<E"} {
		got, err := InScript(script, "a")
		if err == nil || !strings.Contains(err.Error(), "cannot be read as a shell script") {
			t.Errorf("%s: got %q, %v", script, got, err)
		}
	}
	if got, err := InScript("echo {{}} 'a", "a"); got != "echo {} 'a" || err != nil {
		t.Errorf("with no place for the item: got %q, %v", got, err)
	}
}

// Whatever the script, an item that is accepted is printed just as a plain word would be.
func TestAnAcceptedItemActsAsAPlainWord(t *testing.T) {
	parts := []string{"{}", "{}", " ", "'", `"`, `'{}'`, `"{}"`, `\\`, `\'`, `\"`, "#", "${v}", "\\\n", "\r", "é", "\nprintf '[%s]' "}
	run := func(script, item string) (string, bool) {
		filled, err := InScript(script, item)
		if err != nil {
			return "", false
		}
		out, _ := exec.Command("sh", "-c", filled).CombinedOutput()
		return string(out), true
	}
	seeded.Check(t, 200, func(t *rapid.T) {
		script := "printf '[%s]' " + strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 1, 8).Draw(t, "parts"), "")
		item := rapid.SampledFrom(awkward).Draw(t, "item")
		got, accepted := run(script, item)
		if !accepted {
			return
		}
		plain, _ := run(script, "ITEM")
		if want := strings.ReplaceAll(plain, "ITEM", item); got != want {
			t.Fatalf("%q printed %q, want %q", script, got, want)
		}
	})
}
