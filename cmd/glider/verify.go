package main

import (
	"github.com/urfave/cli/v2"

	"glider/internal/engine/tasks"
	"glider/internal/front/report"
	"glider/internal/lib/fault"
	"glider/internal/ops/guard"
)

func (a *app) verifyCommand() *cli.Command {
	return &cli.Command{
		Name: "verify", Usage: "run the gate by itself, on a task, the index or a range of commits",
		ArgsUsage: "ID | --staged | --range A..B",
		Flags: []cli.Flag{
			switchFlag("staged", "judge the index, as the pre-commit hook does"),
			textFlag("range", "judge each commit in `A..B` by the scope that its trailers record"),
			listFlag("allow", "give a change that has no task a scope: a `PATH` or glob that it may touch"),
			listFlag("deny", "with --allow: a `PATH` or glob that it may not"),
			listFlag("check", "with --allow: a `COMMAND` to run on top of the config's checks"),
			switchFlag("may-change-tests", "with --allow: accept a change that weakens the tests"),
			switchFlag("scope-only", "with --allow: run no checks, and compare no tests"), jsonFlag(),
		},
		Description: `A task takes in the edits from its review worktree, and becomes ready if it now passes.

Examples:
   glider verify k7fq
   glider verify --staged --allow docs
   glider verify --range origin/main..HEAD`,
		Action: func(c *cli.Context) error {
			hasTerms := c.IsSet("allow") || c.IsSet("deny") || c.IsSet("check") || c.IsSet("scope-only") ||
				c.IsSet("may-change-tests")
			switch {
			case c.Bool("staged") && c.IsSet("range"):
				return fault.New(fault.Usage, "--staged and --range cannot go together").Next("leave one of them out")
			case c.Bool("staged") || c.IsSet("range"):
				if hasTerms && !c.IsSet("allow") {
					return fault.New(fault.Usage, "--deny, --check, --may-change-tests and --scope-only need --allow").
						Next("add --allow PATH")
				}
				return a.verifyChange(c)
			case hasTerms:
				return fault.New(fault.Usage, "a task has its own scope and checks").
					Next("widen it with `glider queue allow ID --path PATH`, or add --staged or --range")
			}
			return a.verifyTask(c)
		},
	}
}

func (a *app) verifyTask(c *cli.Context) error {
	client, task, err := a.openTask(c)
	if err != nil {
		return err
	}
	changed, err := client.Verify(interruptible(c), task.ID)
	if err := a.changedOne(c, client, changed, err); err != nil {
		return err
	}
	return exitCode(tasks.ExitCode(changed.Task))
}

func (a *app) verifyChange(c *cli.Context) error {
	if err := wantArgs(c, 0, 0); err != nil {
		return err
	}
	client, err := a.openAsIs(c)
	if err != nil {
		return err
	}
	terms := guard.Terms{ScopeOnly: c.Bool("scope-only")}
	terms.Checks, terms.MayChangeTests = c.StringSlice("check"), c.Bool("may-change-tests")
	terms.AllowedPaths = client.RepoPatterns(c.StringSlice("allow")...)
	terms.DeniedPaths = client.RepoPatterns(c.StringSlice("deny")...)
	var verdict guard.Verdict
	if c.Bool("staged") {
		verdict, err = client.VerifyStaged(interruptible(c), terms)
	} else {
		verdict, err = client.VerifyRange(interruptible(c), c.String("range"), terms)
	}
	if err != nil {
		return err
	}
	if !c.Bool("json") {
		a.out.Verdict(verdict)
	} else if err := report.JSON(a.out, verdict, true); err != nil {
		return err
	}
	if !verdict.Passed {
		return exitCode(fault.Refused)
	}
	return nil
}
