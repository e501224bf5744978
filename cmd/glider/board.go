package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"

	"github.com/urfave/cli/v2"

	"glider/internal/front/report"
	"glider/internal/lib/fault"
	"glider/internal/ops"
	"glider/internal/ops/board"
	"glider/queue"
)

func (a *app) boardCommand() *cli.Command {
	return &cli.Command{
		Name: "board", Usage: "show the tasks by state, those that need you first",
		Flags: []cli.Flag{
			listFlag("state", "show only tasks in `STATE`"),
			textFlag("agent", "show only the tasks of one `AGENT` or adapter"),
			batchFlag(),
			textFlag("since", "show only what has happened in the last `TIME`, such as 8h, and its cost"),
			switchFlag("by-agent", "group the tasks by agent"),
			switchFlag("all", "show every task, also older finished ones and those of batches"),
			switchFlag("watch", "redraw on every change, until q or Ctrl-C", "w"),
			switchFlag("json", "print JSON; with --watch, a line for each change"),
		},
		Description: "Examples:\n   glider board --watch\n   glider board --by-agent\n   glider board --batch tests\n" +
			"   glider board --state ready --agent test-writer",
		Action: a.board,
	}
}

func (a *app) board(c *cli.Context) error {
	states, err := stateFilter(c)
	if err != nil {
		return err
	}
	if err := wantArgs(c, 0, 0); err != nil {
		return err
	}
	client, err := a.open(c)
	if err != nil {
		return err
	}
	filter, view := board.Filter{States: states, Agent: c.String("agent"), All: c.Bool("all")}, report.ByState
	filter.Batch, filter.Fold = c.String("batch"), !c.Bool("json")
	if err := mustNameBatch(c, client); err != nil {
		return err
	}
	if err := (*queue.Duration)(&filter.Since).UnmarshalText([]byte(c.String("since"))); err != nil {
		return fault.New(fault.Usage, "--since: %w", err)
	}
	if c.Bool("by-agent") {
		view = report.ByAgent
	}
	if c.Bool("watch") {
		return a.watchBoard(c, client, filter, view)
	}
	b, err := client.Board(c.Context, filter)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return report.JSON(a.out, b, true)
	}
	err = a.out.Board(b, view)
	if len(b.Groups) == 0 && (len(states) > 0 || c.IsSet("agent") || c.IsSet("since")) {
		a.hints.Next("glider board")
	} else if len(b.Groups) == 0 {
		a.hints.Next("glider queue add --help")
	}
	return err
}

func (a *app) watchBoard(c *cli.Context, client *ops.Client, filter board.Filter, view report.BoardView) error {
	ctx, quit := context.WithCancel(interruptible(c))
	defer quit()
	if !c.Bool("json") {
		if screen := a.out.OpenBoardScreen(view, os.Stdin, quit); screen != nil {
			defer screen.Close()
			return client.WatchBoard(ctx, filter, screen.Show)
		}
	}
	var last *board.Board
	err := client.WatchBoard(ctx, filter, func(b board.Board) error {
		previous := last
		switch last = &b; {
		case previous != nil && b.SameAs(*previous):
			return nil
		case c.Bool("json"):
			return report.JSON(a.out, b, false)
		case previous != nil:
			fmt.Fprint(a.out, "\n---\n")
		}
		return a.out.Board(b, view)
	})
	if errors.Is(err, syscall.EPIPE) {
		return nil // the reader has seen enough
	}
	return err
}
