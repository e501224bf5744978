package ops

import (
	"context"
	"os"
	"slices"

	"glider/internal/engine/tasks"
	"glider/internal/rules/planfile"
	"glider/queue"
)

// ApplyPlan queues what is new or changed in a plan, all or none. from says who sends its tasks.
func (c *Client) ApplyPlan(
	ctx context.Context, plan planfile.Plan, from tasks.Draft, dryRun bool,
) (tasks.Applied, error) {
	return tasks.ApplyPlan(ctx, c.p, plan, from, dryRun)
}

// ShowPlan returns the graph of the plan in file, or if there is no such file, of the applied plan of that name.
func (c *Client) ShowPlan(file, name string) (tasks.PlanView, error) {
	if info, err := os.Stat(file); err != nil || info.IsDir() {
		return tasks.QueuedPlan(c.p, name)
	}
	plan, err := tasks.ReadPlan(file)
	if err != nil {
		return tasks.PlanView{}, err
	}
	return tasks.ComparePlan(c.p, plan)
}

// Plans returns the name of every plan that has been applied.
func (c *Client) Plans() ([]string, error) {
	listing, err := c.p.Store.AllShared()
	return tasks.Batches(slices.DeleteFunc(listing.Tasks, func(task *queue.Task) bool { return task.Name == "" })), err
}
