package hermetic

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"glider/internal/proc/sandbox"
)

// layOut writes the files, in which @ stands for the returned folder. It has the checkout @/repo and the worktree @/task.
func layOut(t *testing.T, files map[string]string) (Place, *strings.Replacer) {
	t.Helper()
	dir := sandbox.Resolved(t.TempDir())
	spell := strings.NewReplacer("@", dir)
	for name, content := range files {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(spell.Replace(content)), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink("repo", filepath.Join(dir, "alias")); err != nil {
		t.Fatal(err)
	}
	return Place{Worktree: dir + "/task", Checkouts: []string{dir + "/repo"}, Home: dir + "/home", Shared: []string{dir + "/repo/.state"}}, spell
}

func nothingTracked(string, ...string) ([]string, error) { return nil, nil }

func TestInheritMovesPathsIntoTheWorktree(t *testing.T) {
	place, spell := layOut(t, map[string]string{"repo/src/a": "", "task/src/a": "", "repo/key": "", "repo/.venv/pyvenv.cfg": ""})
	for written, want := range map[string]string{
		"A=@/repo":                         "@/task",
		"A=/usr/lib:@/repo/src/:@/other":   "/usr/lib:@/task/src:@/other",
		"A=@/alias/src":                    "@/task/src",
		"A=@/repository/src":               "@/repository/src",
		"A=/mnt@/repo/src -v":              "/mnt@/repo/src -v",
		"A=-I@/repo/src --load=@/repo/src": "-I@/task/src --load=@/task/src",
		"A=file://@/repo/src/a":            "file://@/task/src/a",
		"A=@/repo/dist/app":                "@/task/dist/app",
		"A=@/repo/key":                     "@/repo/key",
		"A=@/repo/.state/cli":              "@/repo/.state/cli",
		"VIRTUAL_ENV=@/repo/.venv":         "@/repo/.venv",
		"PATH=@/repo/.venv/bin:@/repo/bin": "@/task/.venv/bin:@/repo/.venv/bin:@/task/bin",
		"CARGO_TARGET_DIR=@/target":        "",
		"CARGO_TARGET_DIR=out":             "out",
	} {
		name, before, _ := strings.Cut(written, "=")
		env := place.Inherit([]string{spell.Replace(written)})
		if got := env.Get(name); got != spell.Replace(want) || (len(env.Notes) > 0) != (before != want) {
			t.Errorf("%s: got %s, with the notes %q", written, got, env.Notes)
		}
	}
}

func TestAHomeThatIsACheckoutHidesOnlyItsTrackedFiles(t *testing.T) {
	place, spell := layOut(t, map[string]string{"repo/.cargo/bin/cargo": ""})
	place.Home = place.Checkouts[0]
	env := place.Inherit([]string{spell.Replace("PATH=@/repo/.cargo/bin")})
	tracked := []string{spell.Replace("@/repo/.profile")}
	hidden, _, err := env.Reads(func(string, ...string) ([]string, error) { return tracked, nil })
	if err != nil || !slices.Equal(hidden, tracked) || len(env.Notes) > 0 {
		t.Errorf("got %q, %v, with the notes %q", hidden, err, env.Notes)
	}
}

func TestPythonInstallsOfACheckout(t *testing.T) {
	const site = "env/lib/python3.12/site-packages/"
	place, spell := layOut(t, map[string]string{
		"env/bin/python3":                          "",
		site + "shop.pth":                          "import hook\n@/repo/src\r\n@/elsewhere\n",
		site + "flat-1.dist-info/direct_url.json":  `{"url": "file://@/repo/flat", "dir_info": {"editable": true}}`,
		site + "copy-1.dist-info/direct_url.json":  `{"url": "file://@/repo", "dir_info": {}}`,
		site + "copy-1.dist-info/RECORD":           "copy/__init__.py,sha256=x,1\ncopy-1.dist-info/RECORD,,\n../../../bin/copy,,\n",
		site + "other-1.dist-info/direct_url.json": `{"url": "file://@/elsewhere", "dir_info": {}}`,
		site + "other-1.dist-info/RECORD":          "other.py,,\n",
	})
	env := place.Inherit([]string{spell.Replace("PATH=@/env/bin")})
	env.FollowEditables()
	if got := env.Get("PYTHONPATH"); got != spell.Replace("@/task/src:@/task/flat") {
		t.Errorf("PYTHONPATH is %s", got)
	}
	hidden, _, err := env.Reads(nothingTracked)
	if got := strings.Join(hidden, " "); err != nil || got != spell.Replace("@/repo @/"+site+"copy/__init__.py") {
		t.Errorf("hidden: %s, %v", got, err)
	}
}

func TestToolsThatIgnoreTMPDIRGetTheTempFolder(t *testing.T) {
	place, _ := layOut(t, nil)
	env := place.Inherit([]string{"CLAUDE_CODE_TMPDIR=/tmp", "JAVA_TOOL_OPTIONS=-Xmx1g"})
	env.SetTemp("/own")
	env.FitTools(place.Worktree, "/cache")
	for name, want := range map[string]string{"CLAUDE_CODE_TMPDIR": "/own", "JAVA_TOOL_OPTIONS": "-Xmx1g -Djava.io.tmpdir=/own"} {
		if got := env.Get(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}
