package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"glider/hooks"
	"glider/internal/report"
)

func (a *app) hooksCommand() *cli.Command {
	return &cli.Command{
		Name: "hooks", Usage: "keep the gate shut when a task is committed, merged or pushed with git itself",
		Subcommands: []*cli.Command{{
			Name: "install", Usage: "add the git hooks, and keep those that are there", Flags: []cli.Flag{jsonFlag()},
			Description: "Under husky, lefthook or pre-commit it prints the lines for that manager.\n\nExample:\n   glider hooks install",
			Action:      a.withHooks(hooks.Install),
		}, {
			Name: "uninstall", Usage: "remove the hooks, and put back those that were there", Flags: []cli.Flag{jsonFlag()},
			Description: "Example:\n   glider hooks uninstall", Action: a.withHooks(hooks.Uninstall),
		}, {
			Name: "status", Usage: "say which hooks are installed", Flags: []cli.Flag{jsonFlag()},
			Description: "Example:\n   glider hooks status", Action: a.withHooks(hooks.Status),
		}, {
			Name: "run", Usage: "run one hook, as git or a hook manager does", ArgsUsage: "NAME [ARGUMENT...]",
			Description: "Example:\n   glider hooks run pre-commit",
			Action: func(c *cli.Context) error {
				if err := wantArgs(c, 1, anyNumber); err != nil {
					return err
				}
				return hooks.Run(c.Context, a.dir, c.Args().First(), c.Args().Tail(), os.Stdin)
			},
		}},
	}
}

func (a *app) withHooks(do func(dir string) (hooks.Setup, error)) cli.ActionFunc {
	return func(c *cli.Context) error {
		if err := wantArgs(c, 0, 0); err != nil {
			return err
		}
		setup, err := do(a.dir)
		if err != nil {
			return err
		} else if c.Bool("json") {
			return report.JSON(a.out, setup, true)
		}
		missing := slices.ContainsFunc(setup.Hooks, func(hook hooks.Hook) bool { return !hook.Installed })
		if c.Command.Name == "install" && missing {
			a.hints.Linef("%s manages the hooks here, so nothing was installed; %s:", setup.Manager, setup.Advice)
			fmt.Fprint(a.out, setup.Lines)
			return nil
		}
		if a.out.Hooks(setup); c.Command.Name == "status" && missing {
			a.hints.Next("glider hooks install")
		} else if c.Command.Name == "uninstall" && setup.Manager != "" {
			a.hints.Next("remove any `glider hooks run` lines from the config of " + setup.Manager)
		}
		return nil
	}
}
