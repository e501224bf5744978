package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"glider/internal/lib/fault"
	"glider/queue"
)

// Every crash happens around a user who has staged, unstaged and untracked work.
const userAtWork = `mkdir folder; for file in edited deleted folder/inner staged unstaged; do echo old > $file; done
git add .; git commit -qm Start; git branch other
echo mine > staged; git add staged; echo mine > unstaged; echo mine > untracked`

const (
	// The delegate edits, deletes, adds, and puts a file in the place of a folder.
	delegateScript = `echo ran >> ~/open/runs; echo new > edited; rm -r deleted folder; echo new > folder; mkdir added; echo new > added/file`
	delegateChange = "added/file deleted edited folder folder/inner"
	addTask        = `id=$(glider queue add --adapter shell --allow . --check 'grep -q new edited' '` + delegateScript + `');`
	finishTask     = addTask + `glider work --drain;`
)

// crash is a command to cut short at each of its writes in turn.
type crash struct {
	// setup prints the command's arguments.
	name, setup string
	// prepare sees the machine before the command. What it returns recovers as a user would, and checks what is left.
	prepare func(*machine) func(cutShort)
}

// cutShort is how a command ended.
type cutShort struct {
	killed, failed bool
	output         string
}

var crashes = []crash{
	{"add", `echo queue add --adapter shell --read-only --with-uncommitted --context staged ls`, recoverAdd},
	{"batch", `seq 3 > ~/items; echo queue add --adapter shell --read-only --with-uncommitted --context staged --each-line ~/items --title {} ls`, recoverBatch},
	{"plan", `plan() { echo "{defaults: {adapter: shell, readonly: true}, tasks: [{name: a, prompt: echo $1}, {name: b, prompt: ls, after: a}]}" > ~/p.yaml; }
		plan old; glider plan apply ~/p.yaml >&2; plan new; echo plan apply ~/p.yaml`, recoverPlan},
	{"drop", `mkdir -p .glider/queue/new; cd .glider/queue/new; echo '*' > ../.gitignore; echo '*' > ../../.gitignore
		printf '%s\n' --- 'adapter: shell' 'readonly: true' --- 'echo ran >> ~/open/runs' > good.md
		printf '%s\n' --- 'unknown: key' --- > bad.md; touch -t 200001010000 *.md; echo work --drain`, recoverDrop},
	{"work", addTask + `echo work --drain`, recoverWork},
	{"reap", addTask + `n=0; until test -e ~/open/runs; do
			glider queue reap >&2; glider queue retry $id >&2 || true; KILL_AT=$((n += 1)) glider work --drain || true
		done; echo queue reap`, recoverWork},
	{"merge", finishTask + `echo moved > moved; git add moved; git commit -qm Moved moved; echo merge $id`, recoverLanding(queue.Ready, queue.Merged)},
	{"merge-elsewhere", finishTask + `echo merge $id --into other`, recoverLanding(queue.Ready, queue.Merged)},
	{"merge-in-scope", `id=$(glider queue add --adapter shell --allow . --deny stray '` + delegateScript + `; echo x > stray')
		glider work --drain; echo merge $id --in-scope-only`, recoverPartialMerge},
	{"train", finishTask + `for file in second third; do glider queue add --adapter shell --allow $file "echo > $file" >&2; done
		glider work --drain; echo merge --all`, recoverTrain},
	{"restack", `first=$(glider queue add --adapter shell --allow first 'echo old > first')
		glider queue add --adapter shell --allow . --after $first '` + delegateScript + `' >&2
		glider work --drain; echo new > "$(glider review $first --worktree)/first"; glider verify $first >&2
		echo work --drain`, recoverRestack},
	{"restore", finishTask + `glider queue reply $id 'echo later > edited' >&2; glider work --drain
		echo queue restore $id --attempt 1`, recoverRestore},
	{"reopen", finishTask + `glider queue add --adapter shell --allow later --after $id 'echo > later' >&2; glider work --drain
		glider queue reply $id 'echo oops > edited' >&2; glider queue cancel $id >&2; echo queue restore $id`, recoverReopen},
	{"merge-then-work", finishTask + `echo merge $id`, recoverAfterMoreWork},
	{"rollback", finishTask + `n=0; until git diff --cached --name-only | grep -q edited; do
			glider queue list >&2; KILL_AT=$((n += 1)) glider merge $id >&2 || true
		done; echo queue list`, recoverRollback},
	{"stage", finishTask + `echo merge $id --stage`, recoverLanding(queue.Ready, queue.Staged)},
	{"undo", finishTask + `glider merge $id >&2; echo undo $id`, recoverLanding(queue.Merged, queue.Undone)},
	{"gc", finishTask + `echo reviewed > "$(glider review $id --worktree)/edited"
		closed=$(glider queue add --adapter shell --allow x 'echo x > x'); glider work --drain; glider review $closed --worktree >&2; glider reject $closed >&2
		abandoned=$(glider queue add --adapter shell --allow y 'echo abandoned > y; touch ~/open/started; until test -e ~/open/go; do sleep 0.05; done')
		glider work & until test -e ~/open/started; do sleep 0.05; done; kill -9 $!; wait
		glider queue abandon $abandoned --reason stuck --may-still-write >&2; touch ~/open/go
		while glider gc --dry-run | grep -q 'a task is using it'; do sleep 0.05; done; echo gc`, recoverGC},
}

func TestKilledAtEachWrite(t *testing.T) {
	t.Parallel()
	crashAtEachWrite(t, "KILL_AT")
}

func TestDiskFullAtEachWrite(t *testing.T) {
	t.Parallel()
	crashAtEachWrite(t, "FAIL_AT")
}

func TestInterruptedAtEachWrite(t *testing.T) {
	t.Parallel()
	crashAtEachWrite(t, "INTERRUPT_AT", "work", "merge", "merge-in-scope")
}

// crashAtEachWrite takes the names of the crashes to try, or none for all.
func crashAtEachWrite(t *testing.T, variable string, only ...string) {
	t.Helper()
	for _, c := range crashes {
		// A merge that fails clears up before the user can work on.
		if variable == "FAIL_AT" && c.name == "merge-then-work" || len(only) > 0 && !slices.Contains(only, c.name) {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t)
			m.sh(userAtWork)
			args := strings.Fields(m.sh(c.setup))
			restore := m.save()
			m.env = append(m.env, "COMMAND="+strings.Join(args, " "))
			check := c.prepare(m)
			n, ended := 1, cutShort{}
			defer func() { t.Logf("the last run had %s=%d, and printed:\n%s", variable, n, ended.output) }()
			for ; ; n += crashStride() {
				restore()
				cmd := m.command("glider", args...)
				cmd.Env = append(cmd.Env, fmt.Sprintf("%s=%d", variable, n))
				output, err := cmd.CombinedOutput()
				ended = cutShort{killed: cmd.ProcessState.ExitCode() < 0, failed: cmd.ProcessState.ExitCode() > 0, output: string(output)}
				gotThrough := !ended.killed && !strings.Contains(ended.output, "failpoint: ")
				if gotThrough && (err != nil || n == 1) {
					t.Fatalf("the command failed by itself, or wrote nothing: %v", err)
				}
				if variable == "INTERRUPT_AT" && ended.failed && cmd.ProcessState.ExitCode() != int(fault.Interrupted) {
					t.Fatal("the exit code is not that of an interruption")
				}
				if variable == "FAIL_AT" && ended.failed && !strings.Contains(ended.output, "no space left on device") {
					t.Fatal("the error does not name its cause")
				}
				check(ended)
				m.expect("the user's work", m.sh(`glider doctor >&2; git show :staged :unstaged; cat staged unstaged untracked; ls .git | grep lock || true`), "mine\nold\nmine\nmine\nmine")
				// Once a dropped task has started, the writes are those of any other.
				if gotThrough || c.name == "drop" && strings.Contains(ended.output, "started: ") {
					return
				}
			}
		})
	}
}

var everyWrite = flag.Bool("every-write", false, "crash at every write, not at every seventh")

// crashStride keeps `go test ./...` quick. `task test:crash` leaves out no write.
func crashStride() int {
	if *everyWrite {
		return 1
	}
	return 7
}

func recoverAdd(m *machine) func(cutShort) {
	const status = "git status --porcelain"
	before := m.sh(status)
	return func(ended cutShort) {
		m.expect("the status", m.sh(status), before)
		queued := len(m.tasks())
		if queued > 1 || ended.failed && queued != 0 || !ended.failed && !ended.killed && queued != 1 {
			m.t.Fatalf("%d tasks were queued", queued)
		} else if queued == 0 {
			m.sh("glider $COMMAND")
			return
		}
		m.glider("work", "--drain")
		if task := m.onlyTask(); task.State != queue.Done || !strings.Contains(task.Answer, "untracked") {
			m.t.Fatalf("the task is %s (%s), and saw %q", task.State, task.Detail, task.Answer)
		}
	}
}

// The task has one of its two results, with that result's own verdict, and the other is still there.
func recoverRestore(m *machine) func(cutShort) {
	return func(ended cutShort) {
		task := m.onlyTask()
		got := fmt.Sprint(task.Number, " ", task.State, " ", m.sh("git show "+string(task.Result)+":edited"))
		if got != "2 failed later" || !ended.killed && !ended.failed {
			m.expect("the task", got, "3 ready new")
		}
		m.sh("glider $COMMAND")
		m.expect("the later result", m.sh("glider review "+string(task.ID)+" --attempt 2 --patch edited | tail -1"), "+later")
	}
}

// A task that is still closed can be restored again, and a worker frees its dependent if nothing else has.
func recoverReopen(m *machine) func(cutShort) {
	return func(cutShort) {
		if m.tasks()[0].State == queue.Cancelled {
			m.sh("glider $COMMAND")
		}
		m.glider("work", "--drain")
		for _, task := range m.tasks() {
			m.expect("the task", fmt.Sprint(task.State, " ", m.sh("git show "+string(task.Result)+":edited")), "ready new")
		}
	}
}

// A worker runs all of a batch or none of it, and the next batch or gc clears away what a crash left.
func recoverBatch(m *machine) func(cutShort) {
	return func(ended cutShort) {
		queued := len(m.tasks())
		if queued != 0 && queued != 3 || ended.failed && queued != 0 || !ended.failed && !ended.killed && queued != 3 {
			m.t.Fatalf("%d tasks were queued", queued)
		}
		if queued == 0 {
			m.expect("what a worker starts", m.sh("glider work --drain 2>&1 | grep -c started || true"), "0")
			m.sh("glider $COMMAND")
		}
		m.expect("the tasks' files", m.sh("ls .glider/queue/tasks/*.md | wc -l"), "3")
		m.glider("work", "--drain")
		for _, task := range m.tasks() {
			if task.State != queue.Done || !strings.Contains(task.Answer, "untracked") {
				m.t.Fatalf("the task is %s (%s), and saw %q", task.State, task.Detail, task.Answer)
			}
		}
	}
}

// Applying a changed plan again completes it, and leaves one version of each task to run.
func recoverPlan(m *machine) func(cutShort) {
	return func(cutShort) {
		m.sh("glider $COMMAND; glider work --drain")
		var states []string
		for _, task := range m.tasks() {
			states = append(states, task.Name, string(task.State))
		}
		m.expect("the tasks", strings.Join(states, " "), "a rejected b done a done")
		if all := m.tasks(); len(all) == 3 {
			m.expect("what b comes after", string(all[1].After[0]), string(all[2].ID))
		}
	}
}

// finish takes the only task to its end, as the hints say. It retries only an attempt whose delegate never ran.
func (m *machine) finish() queue.Task {
	m.t.Helper()
	for range 5 {
		m.glider("work", "--drain")
		switch task := m.onlyTask(); {
		case task.State == queue.Ready || task.State == queue.Done:
			m.expect("the delegate's runs", strings.Join(m.runs(), " "), "ran")
			return task
		case task.State == queue.Orphaned:
			m.glider("queue", "reap")
		case len(m.runs()) == 0:
			m.glider("queue", "retry", string(task.ID))
		default:
			m.glider("verify", string(task.ID))
		}
	}
	m.t.Fatalf("the task does not finish: %+v", m.onlyTask())
	return queue.Task{}
}

func recoverDrop(m *machine) func(cutShort) {
	return func(cutShort) {
		m.finish()
		m.expect("the dropped files", m.sh("cd .glider/queue; find new intake invalid -type f | sort"), "invalid/bad.md\ninvalid/bad.md.error")
	}
}

func recoverWork(m *machine) func(cutShort) {
	return func(cutShort) {
		m.glider("doctor")
		m.expect("the result", m.sh("git diff --name-only --no-renames HEAD refs/glider/tasks/"+string(m.finish().ID)+" | xargs"), delegateChange)
	}
}

// checkoutState describes the branches, the index and the files, but not the hashes of commits, which differ from run to run.
const checkoutState = `git log --format='%T %s' main; git log --format='%T %s' other; git ls-files --stage
find . -name .git -prune -o -name .glider -prune -o -print | sort; grep -r . --exclude-dir=.git --exclude-dir=.glider . | sort`

// recoverRestack follows the hints, and wants the work on the new start with no second run of its delegate.
func recoverRestack(m *machine) func(cutShort) {
	return func(cutShort) {
		m.sh("glider queue reap; glider work --drain")
		task := m.tasks()[1]
		if task.State != queue.Ready {
			m.glider("verify", string(task.ID))
		}
		m.expect("the delegate's runs", strings.Join(m.runs(), " "), "ran")
		m.expect("the files", m.sh("glider merge --all >&2; cat first edited added/file"), "new\nnew\nnew")
	}
}

// recoverTrain wants all of the tasks on the branch or none, and the queue to say the same.
func recoverTrain(m *machine) func(cutShort) {
	before := m.sh(checkoutState)
	after := m.sh("glider $COMMAND >&2;" + checkoutState)
	return func(ended cutShort) {
		want := map[string]queue.State{"1": queue.Ready, "4": queue.Merged}[m.sh("git rev-list --count main")]
		for _, task := range m.tasks() {
			if task.State != want {
				m.t.Fatalf("a task is %s, where the branch says %q", task.State, want)
			}
		}
		if want == queue.Ready && (ended.killed || ended.failed) {
			m.expect("the checkout once rolled back", m.sh(checkoutState), before)
			m.sh("glider $COMMAND")
		}
		m.expect("the checkout once landed", m.sh(checkoutState), after)
	}
}

func recoverLanding(from, to queue.State) func(*machine) func(cutShort) {
	return func(m *machine) func(cutShort) {
		before := m.sh(checkoutState)
		after := m.sh("glider $COMMAND >&2;" + checkoutState)
		if before == after {
			m.t.Fatal("the command changes nothing")
		}
		return func(ended cutShort) {
			// A command that lives to give its error has cleared up, or says that it landed.
			if ended.failed && !strings.Contains(ended.output, "has landed") {
				m.expect("the checkout after an error", m.sh("test ! -e .git/index.lock;"+checkoutState), before)
			}
			switch state := m.onlyTask().State; {
			case state == from && (ended.killed || ended.failed):
				m.expect("the checkout once rolled back", m.sh(checkoutState), before)
				m.sh("glider $COMMAND")
			case state != to:
				m.t.Fatalf("the task is %s", state)
			}
			m.expect("the checkout once landed", m.sh(checkoutState), after)
		}
	}
}

// The user does not notice the crash: they delete the lock as git suggests, edit one of the task's files, and commit that.
func recoverAfterMoreWork(m *machine) func(cutShort) {
	return func(cutShort) {
		m.sh("rm -f .git/index.lock; echo committed > edited; git commit -qm Mine edited; echo uncommitted >> edited")
		want := "deleted edited folder/inner staged unstaged"
		if m.onlyTask().State == queue.Merged {
			want = "added/file edited folder staged unstaged"
		}
		m.expect("the commit", m.sh("git ls-tree -r --name-only HEAD | xargs"), want)
		m.expect("the user's edits", m.sh("git show HEAD:edited; cat edited"), "committed\ncommitted\nuncommitted")
		m.expect("the status", m.sh("git status --porcelain | xargs"), "M edited M staged M unstaged ?? untracked")
	}
}

func recoverRollback(m *machine) func(cutShort) {
	return func(cutShort) {
		m.expect("the state", string(m.onlyTask().State), string(queue.Ready))
		m.expect("the status", m.sh("git status --porcelain | xargs"), "M staged M unstaged ?? untracked")
	}
}

func recoverGC(m *machine) func(cutShort) {
	tasks := m.tasks()
	reviewed, abandoned := string(tasks[0].ID), string(tasks[2].ID)
	return func(cutShort) {
		m.sh("glider doctor; glider gc")
		m.expect("the abandoned work", m.run("git", "show", "refs/glider/tasks/"+abandoned+":y"), "abandoned")
		m.expect("the worktrees", m.sh("git worktree list | wc -l"), "2")
		edited, _ := os.ReadFile(filepath.Join(m.glider("review", reviewed, "--worktree"), "edited"))
		m.expect("the reviewer's edit", string(edited), "reviewed\n")
	}
}

// The task is either whole and unmerged, or merged with just the part that landed.
func recoverPartialMerge(m *machine) func(cutShort) {
	return func(cutShort) {
		if task := m.onlyTask(); task.State != queue.Merged {
			m.expect("the task", fmt.Sprint(task.State, task.Changed), "violation["+delegateChange+" stray]")
			m.sh("glider $COMMAND")
		}
		task := m.onlyTask()
		m.expect("the task", fmt.Sprint(task.State, task.Changed), "merged["+delegateChange+"]")
		m.expect("the branch against the result", m.sh("git diff --name-only HEAD "+string(task.Result)), "")
	}
}
