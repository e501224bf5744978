// Package testrepo gives a test a real git repository, an empty home and a PATH that has no agent CLI.
package testrepo

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"glider/queue"
)

// Repo is a checkout of the branch main, which has one commit to begin with.
type Repo struct {
	Dir string
	t   *testing.T
}

var programs = []string{
	"git", "sh", "cat", "chmod", "cp", "cut", "grep", "head", "ln", "ls", "mkdir", "mv", "rm", "sed", "sleep",
	"sort", "tail",
	"touch", "wc",
}

// New commits what script writes. It replaces the environment of the process, so the test cannot be parallel.
func New(t *testing.T, script string) *Repo {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	Check(t, err)
	r, bin, home := &Repo{filepath.Join(top, "repo"), t}, filepath.Join(top, "bin"), filepath.Join(top, "home")
	for _, folder := range []string{r.Dir, bin, home} {
		Check(t, os.Mkdir(folder, 0o777))
	}
	for _, program := range programs {
		path, err := exec.LookPath(program)
		Check(t, err)
		Check(t, os.Symlink(path, filepath.Join(bin, program)))
	}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); name != "TMPDIR" && name != "" {
			t.Setenv(name, "") // so that it comes back when the test ends
			Check(t, os.Unsetenv(name))
		}
	}
	t.Setenv("PATH", bin)
	t.Setenv("HOME", home)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_CEILING_DIRECTORIES", top)
	const config = "[user]\nname = Test\nemail = test@localhost\n[maintenance]\nauto = false\n"
	Check(t, os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(config), 0o666))
	Check(t, OpenFolder(home))
	r.Commit("git init -q -b main --template=\n"+script, "Start")
	return r
}

// UserConfig opens ~/open to tasks, and nothing else. A test and its tasks leave each other notes there.
const UserConfig = "sandbox: {writable: [~/open]}\n"

// OpenFolder gives a home folder ~/open, and the UserConfig if it has no config yet.
func OpenFolder(home string) error {
	file := filepath.Join(home, ".config", "glider", "config.yaml")
	err := errors.Join(os.MkdirAll(filepath.Join(home, "open"), 0o777), os.MkdirAll(filepath.Dir(file), 0o777))
	if _, missing := os.Stat(file); err != nil || missing == nil {
		return err
	}
	return os.WriteFile(file, []byte(UserConfig), 0o666)
}

// Sh runs a script in the checkout, and returns what it printed, trimmed.
func (r *Repo) Sh(script string, args ...string) string {
	r.t.Helper()
	var complaints strings.Builder
	cmd := exec.Command("sh", append([]string{"-ec", script, "sh"}, args...)...)
	cmd.Dir, cmd.Stderr = r.Dir, &complaints
	output, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("%s: %v\n%s", script, err, &complaints)
	}
	return strings.TrimSpace(string(output))
}

// Commit runs a script, and commits all that it changed.
func (r *Repo) Commit(script, message string) queue.Commit {
	r.t.Helper()
	return queue.Commit(r.Sh(script+"\ngit add -A; git commit -qn --allow-empty -m \"$1\"; git rev-parse HEAD", message))
}

// Aside is Commit for a child of main that no branch has, as a task's result is.
func (r *Repo) Aside(script, message string) queue.Commit {
	r.t.Helper()
	defer r.Sh("git checkout -q main")
	return r.Commit("git checkout -q --detach\n"+script, message)
}

// Head is the commit that is checked out.
func (r *Repo) Head() queue.Commit {
	r.t.Helper()
	return queue.Commit(r.Sh("git rev-parse HEAD"))
}

// Check ends the test on an error.
func Check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// SkipIfShort is called by each rig that runs real processes or a whole forge, so that no test has to.
func SkipIfShort(t interface{ Skip(...any) }) {
	if testing.Short() {
		t.Skip("-short leaves out the slow tests")
	}
}
