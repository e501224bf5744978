package main

import (
	"github.com/kballard/go-shellquote"
	"github.com/urfave/cli/v2"

	"glider/internal/front/report"
	"glider/internal/lib/fault"
)

func (a *app) checkCommand() *cli.Command {
	return &cli.Command{
		Name: "check", Usage: "test the gate itself, with no model", Flags: []cli.Flag{jsonFlag()},
		Description: `It runs setup and the checks on the branch's tip, as for a task, and then on a copy with source files broken
on purpose. Exits 3 if the tip is red or no check noticed.

Example:
   glider check`,
		Action: a.check,
	}
}

func (a *app) check(c *cli.Context) error {
	if err := wantArgs(c, 0, 0); err != nil {
		return err
	}
	client, err := a.open(c)
	if err != nil {
		return err
	}
	trial, err := client.Check(interruptible(c), func(stage string) { a.hints.Linef("%s", stage) })
	if err != nil {
		return err
	}
	if c.Bool("json") {
		err = report.JSON(a.out, trial, true)
	} else {
		a.out.Trial(trial)
	}
	switch {
	case err != nil:
		return err
	case trial.Passed:
		a.hints.Next(`glider queue add AGENT "PROMPT" --allow PATH`)
		return nil
	case len(client.Config.Checks) == 0:
		a.hints.Next("add a check, then: glider check")
	default:
		a.hints.Next("fix that, then: glider check", "read the whole output: "+shellquote.Join("less", trial.Log))
	}
	return exitCode(fault.Refused)
}
