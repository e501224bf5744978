package review

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"glider/internal/engine/project"
	"glider/internal/testkit/testrepo"
	"glider/queue"
)

var check = testrepo.Check

// withAttempts stores a task that has had these attempts, each a start and a result.
func withAttempts(t *testing.T, r *testrepo.Repo, attempts ...[2]queue.Commit) (*project.Project, *queue.Task) {
	t.Helper()
	p, err := project.Open(t.Context(), r.Dir)
	check(t, err)
	check(t, p.Store.Create(&queue.Task{
		ID: "task", State: queue.Ready, Request: queue.Request{Prompt: "Go"}, Attempt: queue.Attempt{Number: 1},
	}))
	owned, err := p.Store.Own("task")
	check(t, err)
	defer owned.Release()
	for _, attempt := range attempts {
		check(t, owned.Archive())
		owned.StartedAt, owned.Start, owned.Result = time.Now(), attempt[0], attempt[1]
	}
	return p, owned.Task
}

// changedLines is the diff without its context, with a star on each generated file.
func changedLines(t *testing.T, p *project.Project, pending Pending) string {
	t.Helper()
	files, err := pending.Files(t.Context(), p.Repo)
	check(t, err)
	check(t, Read(t.Context(), p.Repo, files))
	var lines []string
	for _, file := range files {
		lines = append(lines, string(file.Path)+map[bool]string{true: "*"}[file.Generated])
		for _, hunk := range file.Hunks {
			for _, line := range hunk {
				if line.Sign != ' ' {
					lines = append(lines, fmt.Sprintf("%c%.7s", line.Sign, strings.TrimSpace(written(line))))
				}
			}
		}
	}
	return strings.Join(lines, " ")
}

func TestSinceLeavesOutWhatANewStartBroughtIn(t *testing.T) {
	r := testrepo.New(t, `printf '%s\n' 1 2 3 4 5 > a; echo log > NEWS; echo b > b
		mkdir .glider; echo 'shared: [{path: NEWS, merge: union}]' > .glider/config.yaml`)
	first := [2]queue.Commit{r.Head(), r.Aside(`printf '%s\n' one 2 3 4 5 > a; echo mine >> NEWS; echo mine > b`, "One")}
	start := r.Commit(`printf '%s\n' 1 2 3 4 five > a; echo theirs >> NEWS; echo theirs > b; echo c > c`, "Move on")
	second := r.Aside(`printf '%s\n' one 2 three 4 five > a; echo mine >> NEWS; echo theirs > b`, "Two")
	p, task := withAttempts(t, r, first, [2]queue.Commit{start, second})

	since, err := Since(t.Context(), p, task, asItStands(task), 1)
	check(t, err)
	if got, want := changedLines(t, p, since), "a -3 +three b -<<<<<<< -======= -mine ->>>>>>>"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if !strings.Contains(since.Notice, "conflicts with the new start in b,") {
		t.Errorf("the notice is %q", since.Notice)
	}
	if _, err := Since(t.Context(), p, task, asItStands(task), 3); err == nil {
		t.Error("an attempt that never was is taken")
	}
}

func TestOnlyTheStartSaysWhatIsGenerated(t *testing.T) {
	r := testrepo.New(t, `printf '%s\n' '*.pb linguist-generated' 'yarn.lock -linguist-generated' > .gitattributes
		echo moved > main.go`)
	first := r.Aside(`mkdir src; echo '* linguist-generated' > src/.gitattributes`, "Hide")
	second := r.Aside(`mkdir src; echo '* linguist-generated' > src/.gitattributes
		: > src/hidden; : > a.pb; : > go.sum; : > yarn.lock; git mv main.go main.pb`, "Write")
	p, task := withAttempts(t, r, [2]queue.Commit{r.Head(), first}, [2]queue.Commit{r.Head(), second})

	since, err := Since(t.Context(), p, task, asItStands(task), 1)
	check(t, err)
	if got, want := changedLines(t, p, since), "main.pb src/hidden yarn.lock a.pb* go.sum*"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
