package main

import (
	"context"
	"os"

	"github.com/urfave/cli/v2"

	"glider/hooks"
	"glider/internal/front/report"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
)

func frontFlag() cli.Flag {
	return &cli.StringFlag{Name: "front", Usage: "the prompt hooks of `CLI`: claude, codex, gemini or cursor"}
}

type frontAction func(ctx context.Context, dir, cli string) (hooks.FrontSetup, error)

func (a *app) withFrontHooks(c *cli.Context, do frontAction) error {
	setup, err := do(c.Context, a.dir, c.String("front"))
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return report.JSON(a.out, setup, true)
	}
	if !setup.Installed {
		a.out.Linef("%s: not installed in %s", setup.Front, text.Inline(setup.File))
		if c.Command.Name == "status" {
			a.hints.Next("glider hooks install --front " + setup.Front)
		}
		return nil
	}
	a.out.Linef("%s: installed in %s", setup.Front, text.Inline(setup.File))
	if !setup.Verified {
		a.hints.Warn("these hooks are unverified: they follow the documentation of " + setup.Front +
			", and have not been run with it")
	}
	if c.Command.Name == "install" {
		a.hints.Next(setup.Advice + "; then end a message with /codex or /claude")
	}
	return nil
}

// runFrontHook never exits 2, which a coding CLI takes as an order to block the message.
func (a *app) runFrontHook(c *cli.Context) error {
	err := hooks.RunFront(interruptible(c), a.dir, c.String("front"), c.Args().First(), os.Stdin, os.Stdout)
	if err != nil {
		a.fail(err)
		return exitCode(fault.Other)
	}
	return nil
}
