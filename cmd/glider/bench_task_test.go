package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// settle stands in, untimed, for the agent's minutes. Without it git would read again every file that it has just written.
func settle() { time.Sleep(1100 * time.Millisecond) }

// gliderTask is one task from the queue to the branch.
func (w *workbench) gliderTask(file string) time.Duration {
	settle()
	return timed(func() {
		id := w.run("glider", "queue", "add", "--adapter", "shell", "--allow", file, "echo edit >> "+file)
		w.run("glider", "work", "--drain")
		w.run("glider", "merge", id)
	})
}

// plainTask is the same edit in a fresh worktree, with no gate and no sandbox.
func (w *workbench) plainTask(file, setup string) time.Duration {
	tree := filepath.Join(w.dir, "plain")
	settle()
	took := timed(func() {
		w.run("git", "worktree", "add", "-q", "-b", "plain", tree)
		w.run("sh", "-ec", "cd "+tree+"; "+setup+"echo edit >> "+file)
	})
	settle()
	defer w.run("git", "branch", "-q", "-d", "plain")
	return took + timed(func() {
		w.run("git", "-C", tree, "add", "-A")
		w.run("git", "-C", tree, "commit", "-qm", "Edit")
		w.run("git", "diff", "--name-status", "main", "plain")
		w.run("git", "worktree", "remove", "--force", tree)
		w.run("git", "merge", "-q", "plain")
	})
}

// compareTasks reports how many times faster than the plain recipe a warm task is, and what the first, cold one took.
func (w *workbench) compareTasks(rounds int, setup string) {
	n := 0
	next := func() string { n += 37; return benchFile(n) }
	cold := w.gliderTask(next())
	w.gliderTask(next())
	compare(w.b, rounds, func() time.Duration { return w.plainTask(next(), setup) }, func() time.Duration { return w.gliderTask(next()) })
	w.b.ReportMetric(cold.Seconds()*1000, "cold-ms")
}

// BenchmarkTask has the plain recipe as its subject and Glider as its reference.
func BenchmarkTask(b *testing.B) {
	for files, rounds := range map[int]int{5000: 21, 50000: 7} {
		b.Run(strconv.Itoa(files), func(b *testing.B) { newWorkbench(b, files).compareTasks(rounds, "") })
	}
}

// BenchmarkNodeModules adds a real `npm ci`, from a warm npm cache, to both sides. It needs the npm registry.
func BenchmarkNodeModules(b *testing.B) {
	w := newWorkbench(b, 5000, "npm", "node")
	w.check(os.MkdirAll(filepath.Join(w.repo, ".glider"), 0o777))
	for name, content := range map[string]string{
		"package.json":        `{"devDependencies": {"eslint": "9.20.0", "jest": "29.7.0", "typescript": "5.7.3"}}`,
		".gitignore":          "node_modules\n",
		".npmrc":              "audit=false\nfund=false\nignore-scripts=true\nupdate-notifier=false\n",
		".glider/config.yaml": "setup: [npm ci --prefer-offline]\n",
	} {
		w.check(os.WriteFile(filepath.Join(w.repo, name), []byte(content), 0o666))
	}
	// npm keeps the user's settings for their registry. The install fills the plain recipe's cache, and the cold task Glider's.
	for _, variable := range os.Environ() {
		if name := strings.ToLower(variable); strings.HasPrefix(name, "npm_config_") || strings.HasPrefix(name, "node_extra_ca_certs=") {
			w.env = append(w.env, variable)
		}
	}
	if home, err := os.UserHomeDir(); err == nil {
		w.env = append(w.env, "npm_config_userconfig="+filepath.Join(home, ".npmrc"))
	}
	w.env = append(w.env, "npm_config_cache="+filepath.Join(w.dir, "home", ".npm"))
	if output, err := w.command("npm", "install").CombinedOutput(); err != nil {
		b.Skipf("npm install: %v\n%s", err, output)
	}
	installed, _ := strconv.ParseFloat(w.sh("git add -A && git commit -qm Node && find node_modules -type f | wc -l && rm -r node_modules"), 64)
	w.compareTasks(3, "npm ci --prefer-offline; ")
	b.ReportMetric(installed, "installed-files")
}

// BenchmarkIdleWorker is the time from the start of `queue add` to the delegate's first act, against a bare `git status`.
func BenchmarkIdleWorker(b *testing.B) {
	w := newWorkbench(b, 5000)
	w.sh("mkfifo ~/open/started")
	worker := w.command("glider", "work")
	w.check(worker.Start())
	defer func() { w.check(worker.Process.Signal(os.Interrupt)); w.check(worker.Wait()) }()
	n := 0
	start := func() time.Duration {
		n++
		settle()
		var id string
		fifo, err := os.OpenFile(filepath.Join(w.dir, "home", "open", "started"), os.O_RDWR, 0)
		w.check(err)
		defer fifo.Close()
		took := timed(func() {
			id = w.run("glider", "queue", "add", "--adapter", "shell", "--allow", benchFile(n), fmt.Sprintf("echo > ~/open/started; echo edit >> %s", benchFile(n)))
			_, err := fifo.Read(make([]byte, 1))
			w.check(err)
		})
		w.sh("glider queue wait " + id + " && glider merge " + id)
		return took
	}
	start()
	start()
	compare(b, 9, start, func() time.Duration {
		return timed(func() { w.run("git", "--no-optional-locks", "status", "--short") })
	})
}

// BenchmarkStartUp compares `glider --version` with a Go program that does nothing.
func BenchmarkStartUp(b *testing.B) {
	w := newWorkbench(b, 1)
	source := filepath.Join(w.dir, "empty.go")
	w.check(os.WriteFile(source, []byte("package main\n\nfunc main() {}\n"), 0o666))
	w.build(source, "empty")
	compare(b, 301, func() time.Duration { return timed(func() { w.run("glider", "--version") }) }, func() time.Duration { return timed(func() { w.run("empty") }) })
}
