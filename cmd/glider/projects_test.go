//go:build clis

package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"glider/internal/lib/durable"
)

// TestProjects runs small projects through the gate on the real toolchains, which `task test:projects` installs.
// Besides the commands of TestScripts, its stories have:
//
//	uses TOOLCHAIN       put go, node, python, rust, java, ruby or cmake on PATH, set up to work with no network
//	uses application     the same for Python, Node, PostgreSQL, Redis, husky and commitlint together
//	commit               commit everything in the checkout
//	try NAME PATH...     run a task, $ID, that writes the files of $WORK/NAME and may change those paths
//
// The condition [junit] holds where JUnit is installed.
func TestProjects(t *testing.T) {
	installed, err := filepath.Abs("../../.tools/projects")
	if err != nil {
		t.Fatal(err)
	}
	params := scriptParams("testdata/projects", "bash")
	isolated := params.Setup
	// An ordinary project needs no setting, so these have no user config.
	params.Setup = func(env *testscript.Env) error {
		return errors.Join(isolated(env), os.Remove(filepath.Join(env.WorkDir, "home/.config/glider/config.yaml")))
	}
	usual := params.Condition
	params.Condition = func(name string) (bool, error) {
		if name != "junit" {
			return usual(name)
		}
		return durable.Exists(filepath.Join(installed, "junit")), nil
	}
	params.Cmds["uses"] = positive(func(ts *testscript.TestScript, args []string) {
		toolchainSetups[args[0]](ts, installed)
	})
	params.Cmds["commit"] = positive(cmdCommit)
	params.Cmds["try"] = positive(cmdTry)
	testscript.Run(t, params)
}

func cmdCommit(ts *testscript.TestScript, _ []string) {
	ts.Check(ts.Exec("sh", "-c", "git add -A && git commit -qm 'Set up'"))
}

func cmdTry(ts *testscript.TestScript, args []string) {
	add := []string{"ID", scriptThatWrites(ts, filepath.Join(ts.Getenv("WORK"), args[0]))}
	for _, path := range args[1:] {
		add = append(add, "--allow", path)
	}
	cmdTask(ts, add)
	// The story asserts the task's state, which says more than the worker's exit code.
	_ = ts.Exec("glider", "work", "--drain")
}

// scriptThatWrites holds a folder's files itself, as a task cannot read them where they are.
func scriptThatWrites(ts *testscript.TestScript, folder string) string {
	script := "set -e\n"
	ts.Check(fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			script += fmt.Sprintf("mkdir -p %s; cat > %s <<'END'\n%sEND\n",
				filepath.Dir(path), path, ts.ReadFile(filepath.Join(folder, path)))
		}
		return err
	}))
	return script
}

var toolchainSetups = map[string]func(ts *testscript.TestScript, installed string){
	"go": useGo, "node": useNode, "python": usePython, "rust": useRust, "java": useJava,
	"ruby": useRuby, "cmake": useCMake, "application": useApplication,
}

func useGo(ts *testscript.TestScript, _ string) {
	link(ts, "go")
	setAll(ts, "GOTOOLCHAIN=local", "GOPROXY=off", "CGO_ENABLED=0")
}

func useNode(ts *testscript.TestScript, installed string) {
	link(ts, "node", "npm")
	for _, program := range []string{"pnpm", "jest", "mocha"} {
		link(ts, filepath.Join(installed, "npm/node_modules/.bin", program))
	}
	setAll(ts, "npm_config_offline=true", "npm_config_update_notifier=false", "npm_config_audit=false")
}

func usePython(ts *testscript.TestScript, installed string) {
	link(ts, filepath.Join(installed, "conda/bin/python3"), filepath.Join(installed, "conda/bin/uv"))
	wheels := filepath.Join(installed, "conda/wheels")
	setAll(ts, "PIP_NO_INDEX=1", "PIP_FIND_LINKS="+wheels, "PIP_DISABLE_PIP_VERSION_CHECK=1")
	settings := filepath.Join(ts.Getenv("HOME"), ".config/uv/uv.toml")
	ts.Check(os.MkdirAll(filepath.Dir(settings), 0o777))
	ts.Check(os.WriteFile(settings, []byte("offline = true\nno-index = true\nfind-links = ['"+wheels+"']\n"), 0o666))
}

func useRust(ts *testscript.TestScript, installed string) {
	link(ts, "cc", "ld")
	// The programs of rustup are only stand-ins, which look for the real ones in the home folder.
	sysroot := outputOf(ts, installedOr(filepath.Join(installed, "rust/bin/rustc")), "--print", "sysroot")
	setAll(ts, "PATH="+ts.Getenv("PATH")+":"+filepath.Join(sysroot, "bin"), "CARGO_NET_OFFLINE=true")
}

func useJava(ts *testscript.TestScript, installed string) {
	for _, program := range []string{"java", "javac"} {
		link(ts, installedOr(filepath.Join(installed, "jdk/bin", program)))
	}
	ts.Setenv("CLASSPATH", filepath.Join(installed, "junit/usr/share/java/*"))
}

func useRuby(ts *testscript.TestScript, installed string) {
	link(ts, filepath.Join(installed, "native/bin/ruby"))
}

func useCMake(ts *testscript.TestScript, installed string) {
	link(ts, "cc", "ld", "as", "ar", "ranlib")
	for _, program := range []string{"cmake", "ctest", "make"} {
		link(ts, filepath.Join(installed, "native/bin", program))
	}
}

func useApplication(ts *testscript.TestScript, installed string) {
	modules := filepath.Join(installed, "application/npm/node_modules")
	link(ts, "id", "node", filepath.Join(modules, ".bin/husky"), filepath.Join(modules, ".bin/commitlint"))
	// Root runs PostgreSQL as another user, who cannot enter the story's own folder.
	temp, err := os.MkdirTemp("/tmp", "application")
	ts.Check(err)
	ts.Defer(func() { _ = os.RemoveAll(temp) })
	ts.Check(os.Chmod(temp, 0o711))
	if os.Geteuid() == 0 {
		link(ts, "chown", "setpriv")
	}
	setAll(ts, "PATH="+ts.Getenv("PATH")+":"+filepath.Join(installed, "application/conda/bin"),
		"NODE_PATH="+modules, "TMPDIR="+temp)
}

// installedOr returns a program that was installed because the machine lacks it, or else its bare name.
func installedOr(program string) string {
	_, err := os.Stat(program)
	if err != nil {
		return filepath.Base(program)
	}
	return program
}

// link puts programs on the story's PATH.
func link(ts *testscript.TestScript, programs ...string) {
	for _, program := range programs {
		path, err := exec.LookPath(program)
		ts.Check(err)
		ts.Check(os.Symlink(path, filepath.Join(ts.Getenv("WORK"), "bin", filepath.Base(program))))
	}
}

func setAll(ts *testscript.TestScript, variables ...string) {
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		ts.Setenv(name, value)
	}
}

// outputOf runs a program in the developer's own environment.
func outputOf(ts *testscript.TestScript, program string, args ...string) string {
	output, err := exec.Command(program, args...).Output()
	ts.Check(err)
	return strings.TrimSpace(string(output))
}
