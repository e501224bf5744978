package main

import (
	"errors"
	"strings"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"glider/internal/data/events"
	"glider/internal/front/report"
)

func (a *app) eventsCommand() *cli.Command {
	return &cli.Command{
		Name: "events", Usage: "list the changes of state, oldest first",
		Flags: []cli.Flag{
			switchFlag("follow", "go on as they happen, until Ctrl-C", "f"),
			textFlag("since", "start after the event with that `CURSOR`"),
			switchFlag("json", "print a JSON object on each line"),
		},
		Description: "Examples:\n   glider events --follow\n   glider events --json --since \"$cursor\"",
		Action:      a.events,
	}
}

func (a *app) events(c *cli.Context) error {
	if err := wantArgs(c, 0, 0); err != nil {
		return err
	}
	client, err := a.open(c)
	if err != nil {
		return err
	}
	since := events.Cursor(strings.TrimSpace(c.String("since")))
	err = client.Events(interruptible(c), since, c.Bool("follow"), func(event events.Event) error {
		if c.Bool("json") {
			return report.JSON(a.out, event, false)
		}
		a.out.Linef("%s  %s  %s", event.Cursor, event.At.Local().Format(time.DateTime), event.Summary())
		return nil
	})
	if errors.Is(err, syscall.EPIPE) {
		return nil // the reader has seen enough
	}
	return err
}
