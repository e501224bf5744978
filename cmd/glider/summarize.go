package main

import (
	"github.com/urfave/cli/v2"

	"glider/internal/engine/continuity"
)

func (a *app) summarizeCommand() *cli.Command {
	return &cli.Command{
		Name: continuity.SummarizeCommand, Hidden: true, Usage: "summarise the older half of the continuity record",
		Action: func(c *cli.Context) error {
			client, err := a.openAsIs(c)
			if err != nil {
				return err
			}
			return client.Summarize(interruptible(c))
		},
	}
}
