package main

import (
	"github.com/urfave/cli/v2"

	"glider/internal/data/config"
	"glider/internal/front/report"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/ops/scaffold"
	"glider/internal/rules/toolchain"
)

func (a *app) initCommand() *cli.Command {
	return &cli.Command{
		Name: "init", Usage: "write a config and starter agents",
		Flags: []cli.Flag{
			listFlag("ci", "also write a workflow that runs verifiers on `SERVICE`: github or gitlab"),
			listFlag("front", "also register the MCP server with `CLI`: claude, codex, gemini or cursor"),
			switchFlag("rules", "only print rules on delegating, for AGENTS.md"), jsonFlag(),
		},
		Description: `It finds the setup and checks of each project, at the top and in subfolders: Go, Node, Bun,
Deno, Python, conda, Rust, Maven, Gradle, CMake, Meson, Ruby, PHP, Elixir, .NET and Make.
It overwrites nothing, and keeps a CLI's other settings. Glider also works without it.

Examples:
   glider init
   glider init --ci github
   glider init --front claude --front codex
   glider init --rules >> AGENTS.md`,
		Action: a.initialise,
	}
}

func (a *app) initialise(c *cli.Context) error {
	if err := wantArgs(c, 0, 0); err != nil {
		return err
	}
	if c.Bool("rules") {
		return a.printRules(c)
	}
	client, err := a.openAsIs(c)
	if err != nil {
		return err
	}
	done, err := client.Init(c.Context, c.StringSlice("ci"), c.StringSlice("front"))
	if err != nil {
		return err
	}
	files, others := done.Files, []string{
		"guard commits and pushes too: glider hooks install", "verify pull requests: glider init --ci github (or gitlab)",
		"let your coding agent delegate: glider init --front claude (or codex, gemini, cursor)",
	}
	if len(done.Registered) > 0 {
		others = append(done.Registered, "teach it when to delegate: glider init --rules >> AGENTS.md")
	}
	if c.Bool("json") {
		return report.JSON(a.out, files, true)
	}
	for _, file := range files {
		a.out.Linef("%s %s", map[bool]string{true: "wrote", false: "kept "}[file.Written],
			report.ShortPath(client.Root, file.Path))
	}
	a.printSuggested(done.Suggested, files[0].Written, len(client.Config.Checks) > 0)
	for _, step := range others {
		a.hints.Linef("also: %s", step)
	}
	a.hints.Next("see that the checks pass, and that they notice broken code: glider check")
	return nil
}

// printSuggested says what init found, unless the project already had a config with checks of its own.
func (a *app) printSuggested(suggested []toolchain.Suggestion, written, hadChecks bool) {
	if hadChecks && !written {
		return
	}
	for _, suggestion := range suggested {
		where := ""
		if suggestion.Dir != "" {
			where = " in " + text.Inline(suggestion.Dir)
		}
		a.out.Linef("found %s%s", suggestion.Name, where)
		for _, step := range suggestion.Setup {
			a.out.Linef("      setup: %s", step)
		}
		for _, check := range suggestion.Checks {
			a.out.Linef("      check: %s", check.Run)
		}
	}
	switch {
	case len(suggested) == 0:
		a.out.Linef("found no tests that Glider knows how to run. Add your test command to %s:", config.File)
		a.out.Linef("      checks: [./run-tests.sh]")
	case !written:
		a.hints.Warn(config.File + " was kept and has no checks; add these commands under `setup` and `checks`")
	}
}

func (a *app) printRules(c *cli.Context) error {
	if c.IsSet("front") || c.IsSet("ci") || c.Bool("json") {
		return fault.New(fault.Usage, "--rules only prints, so it goes with no other flag").
			Next("glider init --rules >> AGENTS.md")
	}
	rules, err := scaffold.Rules()
	if err == nil {
		_, err = a.out.Write(rules)
	}
	return err
}
