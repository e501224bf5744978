package main

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"glider/internal/engine/merge"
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
			textFlag("message", "the commit's `MESSAGE`", "m"), signoffFlag(),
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

func signoffFlag() cli.Flag { return switchFlag("signoff", "add your Signed-off-by to each commit") }

func (a *app) merge(c *cli.Context) error {
	options := merge.Options{
		Message: c.String("message"), Into: queue.Branch(c.String("into")), NewBranch: queue.Branch(c.String("branch")),
		Stage: c.Bool("stage"), InScopeOnly: c.Bool("in-scope-only"), SkipChecks: c.Bool("skip-checks"),
		Waiver: c.String("reason"), OneByOne: c.Bool("one-by-one"), Signoff: c.Bool("signoff"),
		Progress: a.voice().Progress,
	}
	if err := cmp.Or(options.Validate(), atMostOne(c, "only", "in-scope-only")); err != nil {
		return err
	}
	client, selection, err := a.openToMerge(c)
	if err != nil {
		return err
	}
	if c.IsSet("only") {
		options.Only = client.RepoPaths(append(c.StringSlice("only"), c.Args().Tail()...)...)
	}
	results, err := client.Merge(interruptible(c), selection,
		ops.MergeOptions{Options: options, Best: c.Bool("best")}, a.tellingLandings(c))
	return a.conclude(c, client, results, err)
}

func (a *app) openToMerge(c *cli.Context) (*ops.Client, ops.Selection, error) {
	if !c.IsSet("only") {
		return a.openSelection(c, c.Bool("all"))
	}
	if err := cmp.Or(atMostOne(c, "only", "all", "batch"), wantArgs(c, 1, anyNumber)); err != nil {
		return nil, ops.Selection{}, err
	}
	client, err := a.open(c)
	// The arguments after the id are more paths.
	return client, ops.Selection{IDs: []string{c.Args().First()}}, err
}

func (a *app) tellingLandings(c *cli.Context) ops.Listener {
	const tooManyForHints = 10
	selected := 0
	return ops.Listener{
		Selected: func(ids []queue.ID) {
			selected = len(ids)
			if selected == 0 {
				a.hints.Linef("no task is ready")
				a.hints.Next("glider queue list")
			}
		},
		Decided: func(outcome ops.Outcome) {
			a.tellLanding(c, outcome)
			if selected < tooManyForHints {
				a.hints.Steps(outcome.Next...)
			}
		},
	}
}

func (a *app) tellLanding(c *cli.Context, outcome ops.Outcome) {
	if outcome.IsRepeat {
		return
	}
	if outcome.Err != nil {
		a.fail(outcome.Err)
		return
	}
	if !c.Bool("json") {
		a.out.Landed(outcome.Landing)
	}
	for _, notice := range outcome.Notices {
		a.hints.Warn(string(outcome.ID) + ": " + notice)
	}
	if rest := outcome.Landing.Rest; rest != "" {
		a.hints.Linef("the rest is kept; `git cherry-pick -n %s` brings it in, unchecked", rest)
	}
}
