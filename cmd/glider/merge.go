package main

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"glider/internal/engine/merge"
	"glider/internal/engine/tasks"
	"glider/internal/lib/fault"
	"glider/internal/ops"
	"glider/queue"
)

func (a *app) mergeCommand() *cli.Command {
	return &cli.Command{
		Name: "merge", Usage: "land each task as one commit", ArgsUsage: "ID... | ID --only PATH... | --all",
		Flags: []cli.Flag{
			switchFlag("all", "land every ready task, in dependency order"),
			batchFlag(),
			switchFlag("one-by-one", "check every commit, and not only the last"),
			switchFlag("best", "land the best candidate of each task's best-of run"),
			textFlag("message", "the commit's `MESSAGE`", "m"),
			textFlag("into", "land on `BRANCH`, not on the task's target"),
			textFlag("branch", "land on a `NEW` branch, made from the task's target"),
			switchFlag("stage", "only stage the change, for you to commit"),
			listFlag("only", "land only the changes at `PATH`, checked again; the rest stays under a ref"),
			switchFlag("in-scope-only", "drop the changes that are out of scope, and check the rest"),
			switchFlag("skip-checks", "land although checks fail; needs --reason, and never waives scope"),
			textFlag("reason", "`TEXT` that says why checks are skipped, kept in a trailer"), jsonFlag(),
		},
		Description: `If the branch has moved, scope and checks are proven again on the merged files.
Several tasks are stacked and checked together. One that cannot land is set aside, and gives the exit code.

Examples:
   glider merge k7fq -m "Cover the retry path"
   glider merge k7fq --only src/retry.go docs
   glider merge --all --branch nightly`,
		Action: a.merge,
	}
}

func (a *app) merge(c *cli.Context) error {
	options := merge.Options{
		Message: c.String("message"), Into: queue.Branch(c.String("into")), NewBranch: queue.Branch(c.String("branch")),
		Stage: c.Bool("stage"), InScopeOnly: c.Bool("in-scope-only"), SkipChecks: c.Bool("skip-checks"),
		Waiver: c.String("reason"), OneByOne: c.Bool("one-by-one"),
		Progress: a.voice().Progress,
	}
	if err := cmp.Or(options.Validate(), atMostOne(c, "only", "in-scope-only")); err != nil {
		return err
	}
	client, ids, err := a.openToMerge(c)
	if err != nil {
		return err
	}
	if c.IsSet("only") {
		options.Only = client.RepoPaths(append(c.StringSlice("only"), c.Args().Tail()...)...)
	}
	if len(ids) == 0 {
		a.hints.Linef("no task is ready")
		a.hints.Next("glider queue list")
	}
	if c.Bool("best") {
		for i, id := range ids {
			if task, err := client.Get(id); err == nil {
				ids[i] = client.Best(c.Context, task).ID
			}
		}
	}
	code, last := fault.OK, ""
	client.MergeAll(interruptible(c), ids, options, func(outcome merge.Outcome) {
		switch {
		case outcome.Err == nil && c.Bool("json"):
		case outcome.Err == nil:
			a.out.Landed(outcome.Result)
		case outcome.Err.Error() == last: // what stopped a whole train is said once
			return
		default:
			last = outcome.Err.Error()
			code = firstFailure(code, a.fail(outcome.Err))
			return
		}
		for _, warning := range outcome.Warnings {
			a.hints.Warn(string(outcome.ID) + ": " + warning)
		}
		a.tellOfRest(outcome.Result)
		if len(ids) < 10 {
			a.hints.Steps(tasks.NextSteps(outcome.Task)...)
		}
	})
	return a.finish(c, client, client.InOrder(ids), code)
}

func (a *app) openToMerge(c *cli.Context) (*ops.Client, []queue.ID, error) {
	if c.IsSet("only") {
		// The arguments after the id are more paths.
		if err := cmp.Or(atMostOne(c, "only", "all", "batch"), wantArgs(c, 1, anyNumber)); err != nil {
			return nil, nil, err
		}
		client, task, err := a.openFirst(c)
		if err != nil {
			return nil, nil, err
		}
		return client, []queue.ID{task.ID}, nil
	}
	// Of a batch, only the tasks that are ready can be meant.
	if c.IsSet("batch") {
		_ = c.Set("all", "true") // it is a switch
	}
	return a.openBatchOrIDs(c, (*ops.Client).InBatch, "all", (*ops.Client).Ready)
}

func (a *app) tellOfRest(result merge.Result) {
	if result.Rest != "" {
		a.hints.Linef("the rest is kept; `git cherry-pick -n %s` brings it in, unchecked", result.Rest)
	}
}
