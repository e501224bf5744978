package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"glider/internal/rules/testdiff"
	"glider/queue"
)

// TestReplay makes a task of each recent commit of a real project, and shows which do not end ready.
// It asserts nothing of those, as only a reader can say whether a hold is right.
func TestReplay(t *testing.T) {
	source, config := os.Getenv("GLIDER_REPLAY_REPO"), os.Getenv("GLIDER_REPLAY_CONFIG")
	if source == "" || config == "" {
		t.Skip("set GLIDER_REPLAY_REPO to a git repository and GLIDER_REPLAY_CONFIG to a config with its checks")
	}
	dir := t.TempDir()
	for _, folder := range []string{"CACHE", "CONFIG", "STATE"} {
		t.Setenv("XDG_"+folder+"_HOME", filepath.Join(dir, folder))
	}
	r := replay{t, dir}
	r.run("git", "clone", "--quiet", "--config", "user.name=Replay", "--config", "user.email=replay@localhost", source, "repo")
	r.dir = filepath.Join(dir, "repo")
	config += fmt.Sprintf("\nworktrees: %q\ncontinuity: off\n", filepath.Join(dir, "worktrees"))
	r.run("sh", "-c", `mkdir -p .glider; echo .glider >> .git/info/exclude; printf %s "$0" > .glider/config.yaml`, config)
	commits := strings.Fields(r.run("git", "rev-list", "--first-parent", "--min-parents=1", "--reverse",
		"--max-count="+cmp.Or(os.Getenv("GLIDER_REPLAY_COMMITS"), "60"), cmp.Or(os.Getenv("GLIDER_REPLAY_FROM"), "HEAD")))
	if len(commits) == 0 {
		t.Fatal("there are no commits to replay")
	}
	counts := map[string]int{}
	for _, commit := range commits {
		task := r.task(commit)
		counts[strings.TrimSpace(fmt.Sprint(task.State, " ", task.Reason))]++
		if slices.ContainsFunc(task.Changed, testdiff.IsTestFile) {
			counts["touch test files"]++
		}
		if task.NewTests != "" {
			counts["new tests "+string(task.NewTests)]++
		}
		if task.State != queue.Ready {
			t.Logf("%s    %s %s: %s", r.run("git", "log", "-1", "--format=%h %s", commit), task.State, task.Reason, task.Detail)
		}
		for _, old := range task.OldTests {
			t.Logf("    %s", old.Output[:min(len(old.Output), 600)])
		}
	}
	t.Logf("%d commits, from %.8s back to %.8s: %v", len(commits), commits[len(commits)-1], commits[0], counts)
}

type replay struct {
	t   *testing.T
	dir string
}

// task runs one that makes the commit's change on its parent.
func (r replay) task(commit string) (task queue.Task) {
	r.run("git", "checkout", "--quiet", "--force", "-B", "replay", commit+"^")
	add := []string{"queue", "add", "git read-tree -u --reset " + commit, "--adapter", "shell", "--allow", "."}
	// A protected file has to be named.
	for name := range strings.SplitSeq(r.run("git", "diff", "-z", "--name-only", "--no-renames", commit+"^", commit), "\x00") {
		if strings.HasPrefix(name, ".") || filepath.Ext(name) == ".md" {
			add = append(add, "--allow", name)
		}
	}
	id := strings.TrimSpace(r.run("glider", add...))
	r.run("glider", "work", "--drain")
	if err := json.Unmarshal([]byte(r.run("glider", "queue", "show", id, "--json")), &task); err != nil {
		r.t.Fatal(err)
	}
	r.run("glider", "reject", id)
	return task
}

func (r replay) run(program string, args ...string) string {
	var complaints strings.Builder
	command := exec.Command(program, args...)
	command.Dir, command.Stderr = r.dir, &complaints
	out, err := command.Output()
	if err != nil {
		r.t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, &complaints)
	}
	return string(out)
}
