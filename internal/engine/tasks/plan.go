package tasks

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/engine/project"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/rules/planfile"
	"glider/queue"
)

// ReadPlan reads and checks a plan file, whose name is the plan's unless it gives another.
func ReadPlan(path string) (planfile.Plan, error) {
	content, err := text.ReadFile(path, MaxTaskFile)
	if err != nil {
		return planfile.Plan{}, fault.New(fault.Usage, "the plan cannot be read: %w", err).Next("name a YAML file")
	}
	return ParsePlan(content, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
}

// ParsePlan is ReadPlan for text. fallbackName may be "".
func ParsePlan(content, fallbackName string) (planfile.Plan, error) {
	plan, err := planfile.Parse(content)
	if err != nil {
		return plan, fault.New(fault.Usage, "%s: %w", strings.TrimSpace("the plan "+fallbackName), err).
			Next("fix that%s", advice.Either{Shell: "; `glider plan apply --help` shows the format"})
	}
	written := cmp.Or(plan.Name, strings.Join(strings.Fields(fallbackName), "-"))
	if plan.Name, err = cleanBatch(written); err != nil {
		return plan, fault.New(fault.Usage, "the plan needs a name, and %q is none", text.Headline(written, 80)).
			Next("write `name:` at its top, with %s", text.NameRule)
	}
	return plan, nil
}

// Difference is how a plan's task compares with the queue.
type Difference string

// The differences. A task also counts as changed if one that it builds on is queued again, and it cannot follow that.
const (
	IsNew       Difference = "new"
	IsChanged   Difference = "changed"
	IsUnchanged Difference = "unchanged"
)

// PlanTask is one task of a plan, and what the queue has under its name.
type PlanTask struct {
	Name   string     `json:"name"`
	Title  string     `json:"title"`
	After  []string   `json:"after"`
	Change Difference `json:"change"`
	// ID and State are "" if it has never been queued.
	ID     queue.ID     `json:"id"`
	State  queue.State  `json:"state"`
	Reason queue.Reason `json:"reason"`
}

// PlanView is a plan's graph. Each task follows those that it comes after.
type PlanView struct {
	Name  string     `json:"name"`
	Tasks []PlanTask `json:"tasks"`
}

// versions holds the tasks that a plan has queued under each name, oldest first.
type versions map[string][]*queue.Task

func versionsOf(p *project.Project, plan string) (versions, error) {
	listing, err := p.Store.AllShared()
	if err != nil {
		return nil, err
	}
	// It may be one of the plan's, which would then be queued twice.
	if len(listing.Damaged) > 0 {
		return nil, listing.Damaged[0]
	}
	all := versions{}
	for _, task := range listing.Tasks {
		if task.Batch == plan && task.Name != "" {
			all[task.Name] = append(all[task.Name], task)
		}
	}
	return all, nil
}

// current returns the latest version, or nil. Of a best-of run it is the candidate that got furthest.
func (v versions) current(name string) *queue.Task {
	if len(v[name]) == 0 {
		return nil
	}
	last := v.latest(name)
	for _, state := range []queue.State{queue.Merged, queue.Staged, queue.Ready, queue.Running, queue.Queued} {
		i := slices.IndexFunc(v[name], func(task *queue.Task) bool { return task.State == state && isSameRun(task, last) })
		if i >= 0 {
			return v[name][i]
		}
	}
	return last
}

// latest returns the version that was queued last, or an earlier one that `queue restore` has brought back since.
func (v versions) latest(name string) *queue.Task {
	last := v[name][len(v[name])-1]
	for _, task := range v[name] {
		hasLandedSince := task.State == queue.Merged && task.FinishedAt.After(last.CreatedAt)
		if !isSameRun(task, last) && (hasLandedSince || !task.State.Closed()) && isDropped(last) {
			return task
		}
	}
	return last
}

// isDropped reports whether the task is closed, and its change is on no branch.
func isDropped(task *queue.Task) bool { return task.State.Closed() && task.State != queue.Merged }

func (t *PlanTask) standsAs(task *queue.Task) {
	t.ID, t.State, t.Reason = task.ID, task.State, task.Reason
}

func (v versions) compare(plan planfile.Plan) PlanView {
	view, keptIDs := PlanView{Name: plan.Name}, map[string]queue.ID{}
	for _, entry := range plan.Tasks {
		one := PlanTask{
			Name: entry.Name, Title: (&queue.Task{Request: entry.Request}).Title(),
			After: append([]string{}, entry.After...), Change: IsNew,
		}
		if task := v.current(entry.Name); task != nil {
			one.standsAs(task)
			one.Change = IsChanged
			isStale := slices.ContainsFunc(entry.After, func(name string) bool {
				return !slices.Contains(task.After, keptIDs[name])
			})
			if task.Digest == entry.Digest() && !isReplaced(task) && (!isStale || task.State.Closed() || canFollow(task)) {
				one.Change, keptIDs[entry.Name] = IsUnchanged, task.ID
			}
		}
		view.Tasks = append(view.Tasks, one)
	}
	return view
}

// ComparePlan says what applying the plan would queue.
func ComparePlan(p *project.Project, plan planfile.Plan) (PlanView, error) {
	queued, err := versionsOf(p, plan.Name)
	return queued.compare(plan), err
}

// QueuedPlan returns the graph of a plan that has been applied, from the queue alone.
func QueuedPlan(p *project.Project, name string) (PlanView, error) {
	listing, err := p.Store.AllShared()
	if err != nil {
		return PlanView{}, err
	}
	named := slices.DeleteFunc(listing.Tasks, func(task *queue.Task) bool { return task.Name == "" })
	members, err := OfBatch(named, name)
	if err != nil {
		return PlanView{}, fault.New(fault.Usage, "there is no plan or file %q%s",
			text.Clip(name, 200), text.DidYouMean(name, Batches(named))).
			Next("name a plan's file, or a plan that has been applied")
	}
	queued, names := versions{}, map[queue.ID]string{}
	for _, task := range members {
		queued[task.Name], names[task.ID] = append(queued[task.Name], task), task.Name
	}
	view, placed := PlanView{Name: members[0].Batch}, map[string]bool{}
	var place func(name string)
	place = func(name string) {
		if placed[name] {
			return
		}
		placed[name] = true
		task := queued.current(name)
		one := PlanTask{Name: name, Title: task.Title(), After: []string{}, Change: IsUnchanged}
		one.standsAs(task)
		for _, id := range task.After {
			if names[id] != "" {
				place(names[id])
				one.After = append(one.After, names[id])
			}
		}
		view.Tasks = append(view.Tasks, one)
	}
	for _, task := range members {
		place(task.Name)
	}
	return view, nil
}
