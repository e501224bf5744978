package main

import (
	"github.com/urfave/cli/v2"

	"glider/internal/fault"
	"glider/internal/project"
	"glider/internal/report"
	"glider/internal/scaffold"
)

func (a *app) initCommand() *cli.Command {
	return &cli.Command{
		Name: "init", Usage: "write a config and starter agents",
		Flags: []cli.Flag{
			listFlag("ci", "also write a workflow that runs verifiers on `SERVICE`: github or gitlab"),
			listFlag("front", "also register the MCP server with `CLI`: claude, codex, gemini or cursor"),
			switchFlag("rules", "only print rules on delegating, for AGENTS.md"), jsonFlag(),
		},
		Description: `It overwrites nothing, and keeps a CLI's other settings. Glider also works without it.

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
	} else if c.Bool("rules") {
		return a.printRules(c)
	}
	p, err := project.Open(a.dir)
	if err != nil {
		return err
	}
	registrations, err := scaffold.PlanRegistrations(p, c.StringSlice("front"))
	if err != nil {
		return err
	}
	files, err := scaffold.Init(p, c.StringSlice("ci"))
	if err != nil {
		return err
	}
	next := []string{
		`look over the checks in .glider/config.yaml, then: glider queue add test-writer "PROMPT" --allow PATH`,
		"guard commits and pushes too: glider hooks install", "verify pull requests: glider init --ci github (or gitlab)",
		"let your coding agent delegate: glider init --front claude (or codex, gemini, cursor)",
	}
	if len(registrations) > 0 {
		next = []string{"teach it when to delegate: glider init --rules >> AGENTS.md"}
	}
	for _, registration := range registrations {
		file, err := registration.Save()
		if err != nil {
			return err
		}
		files, next = append(files, file), append([]string{registration.Next}, next...)
	}
	if c.Bool("json") {
		return report.JSON(a.out, files, true)
	}
	for _, file := range files {
		a.out.Linef("%s %s", map[bool]string{true: "wrote", false: "kept "}[file.Written], report.ShortPath(p.Root, file.Path))
	}
	a.hints.Next(next...)
	return nil
}

func (a *app) printRules(c *cli.Context) error {
	if c.IsSet("front") || c.IsSet("ci") || c.Bool("json") {
		return fault.New(fault.Usage, "--rules only prints, so it goes with no other flag").Next("glider init --rules >> AGENTS.md")
	}
	rules, err := scaffold.Rules()
	if err == nil {
		_, err = a.out.Write(rules)
	}
	return err
}
