package report

import (
	"cmp"
	"fmt"
	"strings"

	"glider/internal/engine/cluster"
	"glider/internal/lib/text"
	"glider/queue"
)

// Workers prints one row for each cluster worker.
func (p Printer) Workers(workers []cluster.Sighting) {
	var rows [][]string
	for _, worker := range workers {
		var held []string
		running := 0
		for _, task := range worker.Tasks {
			if task.Running {
				running, held = running+1, append(held, string(task.ID))
			} else {
				held = append(held, string(task.ID)+" (to deliver)")
			}
		}
		sandbox := map[bool]string{true: "yes", false: p.paint(yellow, "no")}[worker.Sandbox]
		rows = append(rows, []string{
			text.Headline(worker.Name, 64), fmt.Sprintf("%d/%d", running, worker.Jobs), cell(worker.Adapters),
			cell(worker.Labels), sandbox, cell(held),
		})
	}
	p.table([]string{"WORKER", "JOBS", "ADAPTERS", "LABELS", "SANDBOX", "TASKS"}, rows)
}

func cell[S ~string](values []S) string {
	var words []string
	for _, value := range values {
		words = append(words, text.Headline(string(value), 64))
	}
	return cmp.Or(strings.Join(words, ","), "-")
}

// Returned prints what became of a task that a cluster worker ran. The primary has the last word on it.
func (p Printer) Returned(task *queue.Task) {
	fmt.Fprintf(p, "%s ended as %s, and goes back to its primary\n", p.paint(bold, string(task.ID)), p.state(task))
}
