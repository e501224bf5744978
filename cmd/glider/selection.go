package main

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"glider/internal/lib/fault"
	"glider/internal/ops"
	"glider/queue"
)

// batchFlag is --batch as a filter.
func batchFlag() cli.Flag { return textFlag("batch", "take only the tasks of the batch `NAME`") }

// openSelection opens the project, and reads which tasks the command is for: its arguments, or --batch.
// all is true if a flag such as --all takes the place of the arguments.
func (a *app) openSelection(c *cli.Context, all bool) (*ops.Client, ops.Selection, error) {
	selection := ops.Selection{IDs: c.Args().Slice(), Batch: c.String("batch"), All: all}
	if err := checkSelection(c, all); err != nil {
		return nil, selection, err
	}
	client, err := a.open(c)
	if err != nil {
		return nil, selection, err
	}
	return client, selection, mustNameBatch(c, client)
}

func checkSelection(c *cli.Context, all bool) error {
	switch {
	case c.IsSet("batch") && c.NArg() > 0:
		return fault.New(fault.Usage, "--batch and ids cannot go together").Next("leave one of them out")
	case c.IsSet("batch") || all:
		return wantArgs(c, 0, 0)
	}
	return wantArgs(c, 1, anyNumber)
}

// mustNameBatch refuses an empty --batch, as from a variable that is not set, which must not stand for the whole queue.
func mustNameBatch(c *cli.Context, client *ops.Client) error {
	if !c.IsSet("batch") || c.String("batch") != "" {
		return nil
	}
	_, err := client.BatchTasks("")
	return err
}

// telling prints what becomes of each task, or else the line for a selection that has none.
func (a *app) telling(c *cli.Context, ifNone string) ops.Listener {
	return ops.Listener{
		Selected: func(ids []queue.ID) {
			if len(ids) == 0 {
				a.hints.Linef("%s", ifNone)
			}
		},
		Decided: func(outcome ops.Outcome) {
			if outcome.Err != nil {
				a.fail(outcome.Err)
				return
			}
			a.tellChanged(c, outcome.Task, outcome.Next)
			for _, notice := range outcome.Notices {
				a.hints.Warn(string(outcome.ID) + ": " + notice)
			}
		},
	}
}

// conclude ends a command that took a selection.
func (a *app) conclude(c *cli.Context, client *ops.Client, results ops.Results, err error) error {
	if err != nil && len(results.IDs) == 0 {
		return err
	}
	a.tellParked(results.Parked)
	return cmp.Or(err, a.finish(c, client, results.IDs, results.Code))
}
