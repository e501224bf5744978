package testdiff

import (
	"slices"
	"strings"
	"testing"
)

// Each of these runs tools/style.sh. Its name does not tell that it is a check.
var waysToRun = []string{
	"sh tools/style.sh>/dev/null", "sh 2>&1 tools/style.sh", ">log sh tools/style.sh", "sh tools/style.sh&wait",
	"cat <<TEXT\nDon't stop.\nTEXT\nsh tools/style.sh\necho 'done'",
	"cat <<-'A' <<B\n\t\"\n\tA\n'\nB\nsh tools/style.sh",
	`echo it\'s; sh tools/style.sh; echo it\'s`, `echo a\ #; sh tools/style.sh`, "echo a\r#; sh tools/style.sh",
	"true # don't\nsh tools/style.sh # won't", "true # a comment \\\nsh tools/style.sh", "# caf\xe9\nsh tools/style.sh",
	"sh \\\n  tools/sty\\\nle.sh", `sh "tools"/'style'\.sh`,
	"(sh tools/style.sh)", "{ sh tools/style.sh; }", "((sh tools/style.sh) || exit 1)", "! sh tools/style.sh",
	"f() { sh tools/style.sh; }; f", "function f { sh tools/style.sh; }; f", "f() { sh style.sh; }; cd tools; f",
	`run() { "$@"; }; run tools/style.sh`, `step() { echo "$1"; shift; eval "$@"; }; step Style ./tools/style.sh`,
	"if sh tools/style.sh; then :; fi", "case a in a) sh tools/style.sh;; esac", "for a in b; do sh tools/style.sh; done",
	`a=(1 2); [[ $a =~ ^(1|2)$ ]] && sh tools/style.sh &>log`, "time sh tools/style.sh", "sh tools/style.sh | tee log",
	"out=$(cd tools && sh style.sh)", "out=`cd tools; sh style.sh`", `echo "a $(cd tools; sh style.sh)"`,
	"out=$(ls | xargs sh tools/style.sh)", "for a in b; do sh tools/style.sh; done | sort", "cat <(sh tools/style.sh)",
	"sh -c 'sh tools/style.sh'", `bash -euo pipefail -c "sh -c 'tools/style.sh'"`, "eval 'sh tools/style.sh'",
	"trap 'sh tools/style.sh' EXIT", "sh <<E\nsh tools/style.sh\nE", "sh <tools/style.sh", "cat tools/style.sh | sh",
	"echo sh tools/style.sh | sh", "bash +x -- tools/style.sh", "bash -xeo pipefail tools/style.sh",
	"env X=1 sh tools/style.sh", "/usr/bin/env -u X tools/style.sh", "timeout -s KILL 1.5m tools/style.sh",
	"flock a.lock sh tools/style.sh", "ls | xargs sh tools/style.sh", `find . -exec sh tools/style.sh {} +`,
	"exec tools/style.sh", "source tools/style.sh", ". ./tools/style.sh", `"$SHELL" tools/style.sh`,
	"cd tools && sh style.sh", "cd -P -- tools; ./style.sh", "(cd src); (cd tools; sh style.sh)",
	"cd src; cd -; cd tools; sh style.sh", "pushd src; popd; pushd tools; sh style.sh",
	`cd "$(git rev-parse --show-toplevel)/tools"; sh style.sh`, `sh "$(pwd)/tools/style.sh"`,
	`sh "${ROOT:-.}"/tools/style.sh`,
	`for f in tools/*.sh; do sh "$f" || exit 1; done`, `for f in a.sh tools/style.sh; do "$f"; done`,
	`for n in a style; do sh tools/$n.sh; done`, `all="a.sh tools/style.sh"; for f in $all; do sh $f; done`,
	`all=(a.sh tools/style.sh); for f in "${all[@]}"; do bash "$f"; done`, "S=tools/style.sh; S=$S; sh $S",
	"${STYLE:-tools/style.sh}", "D=tools; $D/style.sh", `run="env A=1 sh -e"; $run tools/style.sh`,
	`sh -c "$(cat tools/style.sh)"`, `eval "$(cat tools/style.sh)"`, "bash <(cat tools/style.sh)",
	"set -o pipefail; sh tools/style.sh 2>&1 | tail -20", "flock a.lock tools/style.sh",
	"find . -exec tools/style.sh {} +", `timeout "$T" tools/style.sh`, "uv run --with x tools/style.sh",
	"mise exec -- tools/style.sh", "nix develop -c tools/style.sh", "conda run -n x tools/style.sh",
	"run-parts tools", "run-parts --exit-on-error --regex . ./tools",
	"PATH=tools:$PATH style.sh", `export PATH="$PWD/tools:$PATH"; style.sh`, "env PATH=$PATH:./tools style.sh",
	"D=tools; PATH=$D:$PATH; cd src; style.sh", "PATH=tools:$PATH; with-database style.sh",
	"with-database tools/style.sh", "with-database --port 1 --run=tools/style.sh", "cd tools; with-database style.sh",
	"watch-once 'cd . && tools/style.sh -v'", "parallel ::: tools/*.sh", "docker run image tools/style.sh",
	"./retry.sh 3 tools/style.sh", "sh retry.sh tools/style.sh", "python3 wrap.py tools/style.sh",
}

func TestEveryWayToRunAScriptIsFollowed(t *testing.T) {
	emptied := swap("tools/style.sh", "! grep -r TODO src", "true")
	for _, way := range waysToRun {
		project := files{"tools/style.sh": "! grep -r TODO src\n", "all.sh": way + "\n"}
		for _, command := range []string{way, "sh all.sh"} {
			change := project.change(emptied)
			for _, before := range []Tree{change.Before, fromWindows(change.Before)} {
				change.Before = before
				found := InDiff(change, []Check{{Command: command}})
				if !slices.ContainsFunc(found, func(f Finding) bool { return f.Path == "tools/style.sh" }) {
					t.Errorf("%q in the check %q: found %v", way, command, found)
				}
				if unread := UnreadIn(change, Check{Command: command}); len(unread) > 0 {
					t.Errorf("%q: %v", way, unread)
				}
			}
		}
	}
}

func TestTextThatOnlyNamesAScriptDoesNotRunIt(t *testing.T) {
	project := files{"tools/lint.sh": "true\n", "tools/lint.txt": "true\n"}
	for _, command := range []string{
		"echo sh tools/lint.sh", "cat <<E\nsh tools/lint.sh\nE", "cat <<'E'\n$(sh tools/lint.sh)\nE", "true # sh tools/lint.sh",
		"echo '$(sh tools/lint.sh)'", "shellcheck -s sh tools/lint.sh", "bash -en tools/lint.sh", "echo a >tools/lint.sh",
		"case a in\ntools/lint.sh) true;; esac", "f() { wc $1; }; f tools/lint.sh",
		`for f in tools/*.sh; do sh -n "$f"; shellcheck "$f"; done`, "S=tools/lint.sh; wc $S", "sh a.sh $(cat tools/lint.sh)",
		"find . -exec wc tools/lint.sh {} +", "a=$b$b; b=$a$a; $a",
		"lint.sh", "with-database shellcheck tools/lint.sh", "chmod +x tools/lint.sh", "python3 -m lint tools/lint.sh",
		"validate tools/lint.txt",
	} {
		if got := Scripts(project, Check{Command: command}); len(got) > 0 {
			t.Errorf("%q executes %v", command, got)
		}
	}
}

func TestRecipesAndPackageScriptsAreReadAsShell(t *testing.T) {
	const script = "tools/lint.sh"
	for _, c := range []struct{ command, file, content string }{
		{"make", "Makefile", "a:\n\t@sh tools/lint.sh>/dev/null\n"},
		{"make", "Makefile", "a:\n\t$(SHELL) tools/lint.sh $@ $<\n"},
		{"make", "Makefile", "a:\n\t$(CURDIR)/tools/lint.sh\n"},
		{"make", "Makefile", "a:\n\tfor f in $$(ls); do \\\n\t  sh $${PWD}/tools/lint.sh $$f; \\\n\tdone\n"},
		{"make", "Makefile", "a:\n\techo \\' ' #'; sh tools/lint.sh # don't\n"},
		{"make", "Makefile", "a:\n  ifeq ($(A),)\n\tsh tools/lint.sh\n  else\n\ttrue\n  endif\n"},
		{"make", "Makefile", ".ONESHELL:\na:\n\tif true; then\n\t  sh tools/lint.sh\n\tfi\n"},
		{"just", "justfile", "a:\n  sh {{justfile_directory()}}/tools/lint.sh\n"},
		{"(cd tools && ls); make", "Makefile", "a:\n\tsh tools/lint.sh\n"},
		{"npm test>log", "package.json", `{"scripts": {"test": "echo \"it's\" && (cd tools; sh lint.sh>log)"}}`},
		{"task", "Taskfile.yml", "tasks:\n  default:\n    cmds:\n      - |\n        echo a\n        sh tools/lint.sh\n"},
		{"task", "Taskfile.yml", "tasks:\n  default:\n    dir: tools\n    cmd: sh lint.sh {{if (eq 1 1)}}-v{{end}}\n"},
		{"make", "Makefile", "export PATH := $(CURDIR)/tools:$(PATH)\na:\n\tlint.sh\n"},
		{"with-database make", "Makefile", "a:\n\tsh tools/lint.sh\n"},
		{"./retry.sh npm test", "package.json", `{"scripts": {"test": "sh tools/lint.sh"}}`},
		{". ./env.sh; lint.sh", "env.sh", "PATH=$(dirname \"$0\")/tools:$PATH\n"},
		{"./all", "all", "sh tools/lint.sh\n"},
		{"bats a.bats", "a.bats", "@test \"a\" {\n  sh tools/lint.sh\n}\n"},
		{"zsh a.zsh", "a.zsh", "echo ${(U)a}\nsh tools/lint.sh\n"},
		{"sh tools/all.sh", "tools/all.sh", "here=$(dirname \"$0\")\ncd \"$here\"\nsh lint.sh\n"},
	} {
		project := files{script: "false\n", join("", c.file): c.content}
		change := project.change(swap(script, "false", "true"))
		if len(InDiff(change, []Check{{Command: c.command}})) == 0 {
			t.Errorf("%q is not followed", c.content)
		}
		if unread := UnreadIn(change, Check{Command: c.command}); len(unread) > 0 {
			t.Errorf("%q: %v", c.content, unread)
		}
	}
}

func TestScriptsThatALoopFindsMayBeAddedAndRenamed(t *testing.T) {
	project := files{"steps/a.sh": "! grep -r TODO src\n", "tests/a.sh": "test $(cat v) = 5\n"}
	tryDiffs(t, project, `for f in steps/*.sh tests/*.sh; do sh "$f" || exit 1; done`, []diffCase{
		{"a test expects another value", swap("tests/a.sh", "5", "6"), ""},
		{"added", add("steps/b.sh", "true\n"), ""},
		{"renamed", all(remove("steps/a.sh"), add("steps/b.sh", project["steps/a.sh"])), ""},
		{"out of reach", all(remove("steps/a.sh"), add("steps/a.off", project["steps/a.sh"])), "check_edited: steps/a.sh"},
		{"deleted", remove("steps/a.sh"), "check_edited: steps/a.sh"},
	})
}

func TestAScriptThatRunsTestsIsACheckWhereverItsOutputGoes(t *testing.T) {
	project := files{
		"run.sh": "go test ./...\n", "bin/all": "#!/bin/sh\nmake\n", "Makefile": "a:\n\tgo test ./...\n",
		"greet.sh": "echo $(sh greet.sh)\n",
	}
	tryDiffs(t, project, `out=$(sh run.sh); bin/all | grep ok; sh greet.sh | grep hello`, []diffCase{
		{"captured", swap("run.sh", "go test ./...", "echo ok"), "check_edited: run.sh"},
		{"through a recipe", swap("bin/all", "make", "echo ok"), "check_edited: bin/all"},
		{"that recipe", swap("Makefile", "go test ./...", "echo ok"), "check_edited: Makefile"},
		{"the program under test", swap("greet.sh", "$(sh greet.sh)", "hello"), ""},
	})
}

func TestOnlyARealCommentMayBeEdited(t *testing.T) {
	project := files{
		"all.sh":   "#!/bin/sh -e\ncat <<E\nit's\nE\necho ' #'; false # why\necho a\\\n\nfalse\n",
		"Makefile": "a:\n\techo \\' ' #'; false $$# # why\n",
	}
	tryDiffs(t, project, "./all.sh; make", []diffCase{
		{"comment of a script", swap("all.sh", "why", "it's why"), ""},
		{"comment of a recipe", swap("Makefile", "why", "it's why"), ""},
		{"another shell", swap("all.sh", "/bin/sh", "/usr/bin/env -S bash"), ""},
		{"after a quoted # in a script", swap("all.sh", "; false", "; true"), "check_edited: all.sh"},
		{"after a quoted # in a recipe", swap("Makefile", "false", "true"), "check_edited: Makefile"},
		{"no shell", swap("all.sh", "/bin/sh", "/bin/true"), "check_edited: the #! line"},
		{"no -e", swap("all.sh", " -e", ""), "check_edited: lost `-e`"},
	})
}

func TestWhatAnUnreadScriptNamesIsPartOfTheCheck(t *testing.T) {
	project := files{
		"all.sh":         "cd tools\nlaunch --with=style.sh rules.txt # why\nif npm test; then )\n",
		"tools/style.sh": "sh inner.sh\n", "tools/inner.sh": "false\n", "tools/rules.txt": "a\n", "tools/other.sh": "false\n",
		"package.json": `{"scripts": {"test": "jest"}}`,
	}
	tryDiffs(t, project, "sh all.sh", []diffCase{
		{"not named", add("tools/other.sh", "true\n"), ""},
		{"a script", add("tools/style.sh", "true\n"), "check_edited: tools/style.sh"},
		{"what that runs", add("tools/inner.sh", "true\n"), "check_edited: tools/inner.sh"},
		{"another file", add("tools/rules.txt", "b\n"), "check_edited: tools/rules.txt"},
		{"a package script", swap("package.json", "jest", "true"), "check_edited: package.json"},
		{"what may be no comment", swap("all.sh", "why", "not"), "check_edited: all.sh"},
	})
	if !RunsTests(Definition(project, Check{Command: "sh all.sh"})) {
		t.Error("an unread script hides the runner of a package script")
	}
}

func TestUnreadTextIsNamed(t *testing.T) {
	project := files{
		"bad.sh": "true\necho 'a\n", "good.sh": "true\n", "fixed.sh": "fi\n", "long.sh": strings.Repeat("(", 300<<10),
		"deep.sh": strings.Repeat("(", 250<<10), "Makefile": "a:\n\techo (\n", "package.json": `{"scripts": {"test": "a &&"}}`,
	}
	change := project.change(all(add("good.sh", "fi\n"), swap("fixed.sh", "fi", "true")))
	for command, want := range map[string]string{
		"echo 'a": "its command: line 1", "sh -c 'if a'": "its command: line 1", "sh bad.sh": "bad.sh: line 2",
		"sh good.sh": "good.sh: line 2", "sh fixed.sh": "fixed.sh: line 1", "sh long.sh": "long.sh: it is longer",
		"make": `the "a" target of Makefile: line 1`, "npm test": `the "test" script of package.json: line 1`,
		"sh deep.sh":                      "deep.sh: it opens more",
		strings.Repeat("eval ", 20) + "a": "its command: it has scripts nested",
	} {
		got := UnreadIn(change, Check{Command: command})
		if len(got) != 1 || !strings.HasPrefix(got[0].Name+": "+got[0].Cause, want) {
			t.Errorf("%s: got %v, want %s", command, got, want)
		}
	}
}
