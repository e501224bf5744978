package main

import (
	"cmp"
	"slices"

	"github.com/urfave/cli/v2"

	"glider/internal/engine/tasks"
	"glider/internal/lib/fault"
	"glider/internal/ops"
	"glider/queue"
)

// batchFlag is --batch as a filter.
func batchFlag() cli.Flag { return textFlag("batch", "take only the tasks of the batch `NAME`") }

// openBatchOrIDs is openIDs for a command that also takes --batch in the place of ids.
// inBatch picks those of the batch's tasks that the command applies to.
func (a *app) openBatchOrIDs(
	c *cli.Context, inBatch func(*ops.Client, string) ([]queue.ID, error), allFlag string, all selection,
) (*ops.Client, []queue.ID, error) {
	if !c.IsSet("batch") {
		return a.openIDs(c, allFlag, all)
	}
	if c.NArg() > 0 {
		return nil, nil, fault.New(fault.Usage, "--batch and ids cannot go together").Next("leave one of them out")
	}
	client, err := a.open(c)
	if err != nil {
		return nil, nil, err
	}
	ids, err := inBatch(client, c.String("batch"))
	if err != nil || !c.Bool(allFlag) {
		return client, ids, err
	}
	picked, err := all(client, c.Context)
	return client, slices.DeleteFunc(ids, func(id queue.ID) bool { return !slices.Contains(picked, id) }), err
}

// changeEach is each for a change that may reach other tasks. For a batch, those are looked for only once.
func (a *app) changeEach(
	c *cli.Context, client *ops.Client, ids []queue.ID, change func(queue.ID) (tasks.Changed, error),
) (failure error) {
	changeAll := func() {
		failure = a.each(c, client, ids, func(id queue.ID) error {
			changed, err := change(id)
			return a.changed(c, client, changed, err)
		})
	}
	if c.NArg() > 0 {
		changeAll()
		return failure
	}
	parked, err := client.ChangeMany(changeAll)
	for _, task := range parked {
		a.hints.Outcome(task)
	}
	return cmp.Or(err, failure)
}
