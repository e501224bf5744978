package report

import (
	"slices"

	"glider/internal/engine/tasks"
	"glider/internal/lib/text"
	"glider/queue"
)

// Plan draws a plan's graph. A task hangs under the last of those that it comes after, and names the others.
func (p Printer) Plan(view tasks.PlanView) {
	children, place := map[string][]tasks.PlanTask{}, map[string]int{}
	for i, task := range view.Tasks {
		parent := ""
		for _, name := range task.After {
			if place[name] > place[parent] {
				parent = name
			}
		}
		children[parent], place[task.Name] = append(children[parent], task), i+1
	}
	var rows [][]string
	var draw func(parent, indent string)
	draw = func(parent, indent string) {
		for i, task := range children[parent] {
			branch, below := "├─ ", "│  "
			if parent == "" {
				branch, below = "", ""
			} else if i == len(children[parent])-1 {
				branch, below = "└─ ", "   "
			}
			name := p.paint(faint, indent+branch) + text.Inline(task.Name)
			others := slices.DeleteFunc(slices.Clone(task.After), func(name string) bool { return name == parent })
			if len(others) > 0 {
				name += p.paint(faint, " (also after "+text.List(others)+")")
			}
			rows = append(rows, []string{name, p.planState(task), string(task.ID), task.Title})
			draw(task.Name, indent+below)
		}
	}
	draw("", "")
	p.table([]string{"PLAN " + text.Inline(view.Name), "STATE", "ID", "TASK"}, rows)
}

func (p Printer) planState(task tasks.PlanTask) string {
	state := p.state(&queue.Task{State: task.State, Reason: task.Reason})
	switch {
	case task.State == "":
		return p.paint(yellow, string(task.Change))
	case task.Change == tasks.IsUnchanged:
		return state
	}
	return state + ", " + p.paint(yellow, string(task.Change))
}
