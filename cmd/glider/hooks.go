package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"glider/hooks"
	"glider/internal/front/report"
)

func (a *app) hooksCommand() *cli.Command {
	return &cli.Command{
		Name: "hooks", Usage: "guard commits and pushes made with git itself; with --front, delegate by a trailing /codex",
		Subcommands: []*cli.Command{{
			Name: "install", Usage: "add the git hooks or a coding CLI's, and keep those that are there",
			Flags: []cli.Flag{frontFlag(), jsonFlag()},
			Description: "Under husky, lefthook or pre-commit it prints the lines for that manager.\n\nExamples:\n" +
				"   glider hooks install\n   glider hooks install --front claude",
			Action: a.withHooks(hooks.Install, hooks.InstallFront),
		}, {
			Name: "uninstall", Usage: "remove the hooks, and put back those that were there",
			Flags:       []cli.Flag{frontFlag(), jsonFlag()},
			Description: "Example:\n   glider hooks uninstall", Action: a.withHooks(hooks.Uninstall, hooks.UninstallFront),
		}, {
			Name: "status", Usage: "say which hooks are installed", Flags: []cli.Flag{frontFlag(), jsonFlag()},
			Description: "Example:\n   glider hooks status", Action: a.withHooks(hooks.Status, hooks.FrontStatus),
		}, {
			Name: "run", Usage: "run one hook, as git, a hook manager or a coding CLI does", ArgsUsage: "NAME [ARGUMENT...]",
			Flags:       []cli.Flag{frontFlag()},
			Description: "Example:\n   glider hooks run pre-commit",
			Action: func(c *cli.Context) error {
				if err := wantArgs(c, 1, anyNumber); err != nil {
					return err
				}
				if c.IsSet("front") {
					return a.runFrontHook(c)
				}
				return hooks.Run(c.Context, a.dir, c.Args().First(), c.Args().Tail(), os.Stdin)
			},
		}},
	}
}

type hooksAction func(ctx context.Context, dir string) (hooks.Setup, error)

func (a *app) withHooks(do hooksAction, doFront frontAction) cli.ActionFunc {
	return func(c *cli.Context) error {
		if err := wantArgs(c, 0, 0); err != nil {
			return err
		}
		if c.IsSet("front") {
			return a.withFrontHooks(c, doFront)
		}
		setup, err := do(c.Context, a.dir)
		if err != nil {
			return err
		}
		if c.Bool("json") {
			return report.JSON(a.out, setup, true)
		}
		missing := slices.ContainsFunc(setup.Hooks, func(hook hooks.Hook) bool { return !hook.Installed })
		if c.Command.Name == "install" && missing {
			a.hints.Linef("%s manages the hooks here, so nothing was installed; %s:", setup.Manager, setup.Advice)
			fmt.Fprint(a.out, setup.Lines)
			return nil
		}
		a.out.Hooks(setup)
		if c.Command.Name == "status" && missing {
			a.hints.Next("glider hooks install")
		} else if c.Command.Name == "uninstall" && setup.Manager != "" {
			a.hints.Next("remove any `glider hooks run` lines from the config of " + setup.Manager)
		}
		return nil
	}
}
