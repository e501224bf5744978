//go:build soak && linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glider/queue"
)

// The authors of a task's file.
const (
	byTask     = "task"
	byReviewer = "reviewer"
)

// soakTask writes one file. All that is expected of it follows from its number and the seed.
type soakTask struct {
	id, path string
	// A reviewed task gets a review worktree, and an edited one gets an edit there as well.
	reviewed, edited, checked bool

	seen   *queue.Task
	seenIn os.FileInfo
	// prunesBefore is how many prunes were over when it was queued, and so cannot have hurt it.
	prunesBefore                    int64
	ran, visited, approved, givenUp bool
	setbacks, reruns                int
}

func newSoakTask(number int) *soakTask {
	random := seededRandom(fmt.Sprint("task ", number))
	path := fmt.Sprintf("out/%d/%d%s", number%100, number, soakKinds[random.IntN(len(soakKinds))])
	return &soakTask{
		path: path, seen: &queue.Task{State: queue.Queued},
		reviewed: number%20 == 7, edited: number%40 == 7, checked: random.IntN(10) == 0,
	}
}

// landing is what has to be on the branch in the end.
func (task *soakTask) landing() []byte {
	if task.edited {
		return seededContent(task.path, byReviewer)
	}
	return seededContent(task.path, byTask)
}

// fillWindow queues tasks in bursts, so that the workers are busy together.
func (s *soak) fillWindow() {
	if len(s.open) > soakWindow-soakBatch {
		return
	}
	for range min(soakBatch, *soakTasks-len(s.all)) {
		if !s.queueTask(newSoakTask(len(s.all))) {
			return
		}
	}
}

func (s *soak) queueTask(task *soakTask) bool {
	source := filepath.Join(s.dir, "home", "open", task.path)
	s.write(source, seededContent(task.path, byTask))
	script := fmt.Sprintf("echo $GLIDER_TASK >> ~/open/runs; mkdir -p %s; cp ~/open/%[2]s %[2]s",
		filepath.Dir(task.path), task.path)
	cmd := s.command("glider", "queue", "add", "--adapter", "shell", "--allow", task.path, script)
	if task.checked {
		cmd.Args = append(cmd.Args, "--check", "test -s "+task.path)
	}
	var stderr strings.Builder
	cmd.Stderr, task.prunesBefore = &stderr, s.prunesEnded.Load()
	id, err := cmd.Output()
	if err != nil {
		s.commandSetback("queue add", stderr.String())
		return false
	}
	task.id = strings.TrimSpace(string(id))
	s.all, s.open = append(s.all, task), append(s.open, task)
	return true
}

// refresh reads the task's own file, as a listing costs more the longer the queue is.
func (s *soak) refresh(task *soakTask) {
	file := s.inRepo(".glider/queue/tasks/" + task.id + ".md")
	info, err := os.Stat(file)
	if err == nil && os.SameFile(info, task.seenIn) && info.ModTime().Equal(task.seenIn.ModTime()) {
		return
	}
	content, readErr := os.ReadFile(file)
	seen, err := queue.Decode(content)
	if err != nil {
		s.fault("unreadable task", "%s: %v, %v", task.id, readErr, err)
		task.givenUp = true
		return
	}
	task.seen, task.seenIn = seen, info
}

func (s *soak) tendTasks() {
	for _, task := range s.open {
		s.refresh(task)
		// What the running merge leaves behind is dealt with once its output is there.
		if !slices.Contains(s.batch, task) {
			s.tend(task)
		}
	}
	s.open = slices.DeleteFunc(s.open, func(task *soakTask) bool {
		if task.seen.State != queue.Merged {
			return task.givenUp
		}
		s.count(tasksLanded)
		s.count(tasksLanded + " with a " + filepath.Ext(task.path) + " file")
		died := func(event queue.Event) bool { return strings.Contains(event.Text, "worker died") }
		if slices.ContainsFunc(task.seen.Events, died) {
			s.count("tasks reaped")
		}
		return true
	})
}

func (s *soak) tend(task *soakTask) {
	seen := task.seen
	if seen.State != queue.Queued && !task.ran {
		task.ran = true
		s.count(tasksRun)
	}
	task.approved = task.approved && seen.State == queue.Ready
	switch {
	case task.givenUp || seen.State.InProgress() || seen.State == queue.Merged:
	case seen.State == queue.Ready:
		// An edit is made once for each result, as making it again would cover up its loss.
		task.visited = task.visited || task.reviewed && s.review(task)
		task.approved = task.visited || !task.reviewed
	case seen.State == queue.Orphaned:
		s.reap(task)
	case seen.Reason == queue.ReasonInterrupted && len(seen.Changed) == 0:
		// Had its delegate run, the count of runs would show that.
		s.count("tasks retried as their delegate had not started")
		output, err := s.try("glider", "queue", "retry", task.id)
		if err != nil {
			s.setback(task, "queue retry: "+output)
		}
	default:
		s.setback(task, "")
	}
}

func (s *soak) reap(task *soakTask) {
	output, err := s.try("glider", "queue", "reap", task.id)
	s.refresh(task)
	if err != nil && task.seen.State == queue.Orphaned && !strings.Contains(output, "still running") {
		s.setback(task, "queue reap: "+output)
	}
}

func (s *soak) describeOpen() string {
	var lines []string
	for _, task := range s.open {
		lines = append(lines, task.describe())
	}
	return strings.Join(lines, "\n")
}

func (task *soakTask) describe() string {
	return fmt.Sprintf("task %s (%s) is %s %s: %s",
		task.id, task.path, task.seen.State, task.seen.Reason, task.seen.Detail)
}
