package main

import (
	"github.com/urfave/cli/v2"

	"glider/internal/project"
	"glider/internal/report"
	"glider/internal/scaffold"
)

func (a *app) initCommand() *cli.Command {
	return &cli.Command{
		Name: "init", Usage: "write a config and starter agents",
		Flags:       []cli.Flag{listFlag("ci", "also write a workflow that runs verifiers on `SERVICE`: github or gitlab"), jsonFlag()},
		Description: "It overwrites nothing. Glider also works without it.\n\nExamples:\n   glider init\n   glider init --ci github",
		Action: func(c *cli.Context) error {
			if err := wantArgs(c, 0, 0); err != nil {
				return err
			}
			p, err := project.Open(a.dir)
			if err != nil {
				return err
			}
			files, err := scaffold.Init(p, c.StringSlice("ci"))
			if err != nil {
				return err
			} else if c.Bool("json") {
				return report.JSON(a.out, files, true)
			}
			for _, file := range files {
				a.out.Linef("%s %s", map[bool]string{true: "wrote", false: "kept "}[file.Written], report.ShortPath(p.Root, file.Path))
			}
			a.hints.Next(`look over the checks in .glider/config.yaml, then: glider queue add test-writer "PROMPT" --allow PATH`,
				"guard commits and pushes too: glider hooks install", "verify pull requests: glider init --ci github (or gitlab)")
			return nil
		},
	}
}
