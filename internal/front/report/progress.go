package report

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"glider/internal/engine/tasks"
	"glider/internal/lib/terminal"
	"glider/internal/ops/board"
	"glider/queue"
)

// Progress shows what a worker does: a live line for each running task on a terminal, and plain lines in a pipe.
type Progress struct {
	// OnFinished, if set, is called for each task in the place of printing its outcome.
	OnFinished func(*queue.Task)
	// Count is how many tasks have finished.
	Count int

	out     Printer
	mutex   sync.Mutex
	running []liveTask
	drawn   int
	stop    chan struct{}

	// While an interactive CLI has the terminal, whatever would be printed is held back.
	yielded  bool
	heldBack []func()
	unshare  func()
}

type liveTask struct {
	task queue.Task
	log  string
}

// NewProgress starts a display, which Close ends.
func NewProgress(out Printer) *Progress {
	p := &Progress{out: out, stop: make(chan struct{})}
	p.unshare = terminal.Share(p)
	if out.terminal != nil {
		go func() {
			for tick := time.Tick(120 * time.Millisecond); ; {
				select {
				case <-tick:
					p.above(func() {})
				case <-p.stop:
					return
				}
			}
		}()
	}
	return p
}

// Close ends the display.
func (p *Progress) Close() {
	close(p.stop)
	p.unshare()
	p.above(func() { p.running = nil })
}

// Started adds a task's line.
func (p *Progress) Started(task queue.Task, log string) {
	p.above(func() {
		p.running = append(p.running, liveTask{task, log})
		if p.out.terminal == nil {
			p.out.Linef("%s started%s: %s", task.ID, onMachine(&task), task.Title())
		}
	})
}

// Finished replaces a task's line with its outcome.
func (p *Progress) Finished(task *queue.Task) {
	p.above(func() {
		p.Count++
		p.running = slices.DeleteFunc(p.running, func(live liveTask) bool { return live.task.ID == task.ID })
		if p.OnFinished != nil {
			p.OnFinished(task)
			return
		}
		p.out.Outcome(task)
		if task.State != queue.Queued {
			p.out.Steps(tasks.NextSteps(task)[0])
		}
	})
}

// Notice prints a message that stays.
func (p *Progress) Notice(message string) { p.above(func() { p.out.Linef("%s", message) }) }

// above runs print with the live lines out of the way, then draws them again.
func (p *Progress) above(print func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.yielded {
		p.heldBack = append(p.heldBack, print)
		return
	}
	if p.drawn > 0 {
		fmt.Fprint(p.out, "\r"+ansi.CursorUp(p.drawn)+ansi.EraseScreenBelow)
	}
	print()
	if p.yielded {
		p.drawn = 0
		return
	}
	columns, rows := p.out.size()
	p.drawn = max(0, min(len(p.running), rows-1))
	var lines strings.Builder
	for _, live := range p.running[:p.drawn] {
		spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
		elapsed := time.Since(live.task.StartedAt)
		line := fmt.Sprintf("%s %s %s %s %s",
			p.out.paint(cyan, string(spinner[int(elapsed.Abs()/(120*time.Millisecond))%len(spinner)])),
			p.out.paint(bold, string(live.task.ID)), who(&live.task)+onMachine(&live.task), elapsed.Round(time.Second),
			p.out.paint(faint, board.Activity(live.log)))
		lines.WriteString(ansi.Truncate(line, columns-1, "…") + "\n")
	}
	fmt.Fprint(p.out, lines.String())
}
