package main

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"glider/internal/front/report"
	"glider/internal/lib/durable"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/ops/ci"
)

func (a *app) ciCommand() *cli.Command {
	return &cli.Command{
		Name: "ci", Usage: "run read-only verifier agents over BASE...HEAD", ArgsUsage: "--base REV",
		Flags: []cli.Flag{
			textFlag("base", "the `REV` that the change would be merged into"),
			listFlag("agent", "a verifier's `NAME` (default: the config's verifiers)"),
			textFlag("adapter", "the `NAME` of the adapter that runs them"),
			textFlag("timeout", "stop each verifier after `DURATION`"),
			textFlag("config-from", "read the config and the agents from `REV`, not from the base"),
			switchFlag("accept-no-sandbox", "run models even if this machine has no sandbox; one that it has is still used"),
			switchFlag("comment", "keep one comment on the pull request up to date with the findings"),
			numberFlag("pr", "that request's `NUMBER` (default: the CI job's, or else the branch's)"),
			textFlag("junit", "also write a JUnit report to `FILE`"), jsonFlag(),
		},
		Description: `It needs no queue. Exits 3 if the change is refused, and 4 if a verifier could not run.
Under GitHub Actions it also writes annotations and a job summary.

Example:
   glider ci --base origin/main --agent verifier --junit glider.xml`,
		Action: a.ci,
	}
}

func (a *app) ci(c *cli.Context) error {
	timeout, err := duration(c, "timeout")
	if err := errors.Join(err, wantArgs(c, 0, 0)); err != nil {
		return err
	}
	if strings.TrimSpace(c.String("base")) == "" {
		return fault.New(fault.Usage, "--base is missing or empty").Next("glider ci --base origin/main")
	}
	ctx := interruptible(c)
	comment, err := a.planComment(ctx, c)
	if err != nil {
		return err
	}
	run, err := ci.Run(ctx, a.dir, ci.Options{
		Base: c.String("base"), Agents: c.StringSlice("agent"), Adapter: c.String("adapter"), Timeout: timeout,
		ConfigFrom: c.String("config-from"), AcceptsNoSandbox: c.Bool("accept-no-sandbox"),
	})
	if err != nil {
		return err
	}
	for _, warning := range run.Warnings {
		a.hints.Warn(warning)
	}
	err = errors.Join(a.printCI(c, run), a.writeCIFiles(c, run))
	if comment != nil {
		a.writeComment(ctx, comment, run)
	}
	if err != nil && run.Passed {
		return err
	}
	if err != nil {
		a.hints.Warn(err.Error())
	}
	return exitCode(run.ExitCode())
}

// planComment returns nil unless a comment is asked for.
func (a *app) planComment(ctx context.Context, c *cli.Context) (comment *ci.Comment, err error) {
	switch {
	case c.IsSet("pr") && (c.Int("pr") < 1 || !c.Bool("comment")):
		err = fault.New(fault.Usage, "--pr takes a pull request's number, and needs --comment").
			Next("glider ci --base origin/main --comment --pr 12")
	case c.Bool("comment"):
		comment, err = ci.PlanComment(ctx, a.dir, c.Int("pr"))
	}
	return comment, err
}

// writeComment only warns, as the exit code is the verdict's.
func (a *app) writeComment(ctx context.Context, comment *ci.Comment, run ci.Report) {
	address, err := comment.Write(ctx, run.Head, report.Comment(run))
	if err != nil {
		a.hints.Warn(strings.TrimSuffix("no comment was written: "+err.Error()+"; "+fault.NextStep(err), "; "))
		return
	}
	a.hints.Linef("the findings are on %s", text.Inline(address))
}

func (a *app) printCI(c *cli.Context, run ci.Report) error {
	switch onGitHub := os.Getenv("GITHUB_ACTIONS") == "true"; {
	case c.Bool("json"):
		if onGitHub {
			a.hints.Annotations(run)
		}
		return report.JSON(a.out, run, true)
	case onGitHub:
		a.out.WithoutWorkflowCommands(func() { a.out.CI(run) })
		a.out.Annotations(run)
	default:
		a.out.CI(run)
	}
	return nil
}

func (a *app) writeCIFiles(c *cli.Context, run ci.Report) error {
	if c.IsSet("junit") {
		content, err := report.JUnit(run)
		if err := errors.Join(err, durable.Write(a.file(c.String("junit")), content)); err != nil {
			return err
		}
	}
	path := os.Getenv("GITHUB_STEP_SUMMARY")
	if path == "" {
		return nil
	}
	summary, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(report.Summary(summary, run), summary.Close())
}
