package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"glider/internal/engine/tasks"
	"glider/internal/front/report"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/queue"
)

func (a *app) listCommand() *cli.Command {
	return &cli.Command{
		Name: "list", Aliases: []string{"ls"}, Usage: "list all tasks, oldest first",
		Flags:       []cli.Flag{listFlag("state", "list only tasks in `STATE`"), batchFlag(), jsonFlag()},
		Description: "Example:\n   glider queue list --state ready --json",
		Action:      a.list,
	}
}

func (a *app) list(c *cli.Context) error {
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
	listing, err := client.All()
	if err != nil {
		return err
	}
	if c.IsSet("batch") {
		if listing.Tasks, err = tasks.OfBatch(listing.Tasks, c.String("batch")); err != nil {
			return err
		}
	}
	for _, damage := range listing.Damaged {
		a.hints.Warn(damage.Error())
	}
	unlisted := client.Unlisted()
	if unlisted.Waiting > 0 {
		a.hints.Linef("not listed until `glider work` takes them in: %s", text.Count(unlisted.Waiting, "dropped file"))
	}
	if len(unlisted.Aside) > 0 {
		a.hints.Warn("set aside in " + unlisted.Folder + ": " + text.List(unlisted.Aside))
	}
	shown := slices.DeleteFunc(listing.Tasks, func(task *queue.Task) bool {
		return len(states) > 0 && !slices.Contains(states, task.State)
	})
	switch {
	case c.Bool("json"):
		client.Rank(c.Context, shown...)
		return report.JSON(a.out, shown, true)
	case len(shown) == 0:
		a.hints.Linef("no tasks")
		a.hints.Next("glider queue add --help")
	default:
		a.out.Tasks(shown)
	}
	return nil
}

func stateFilter(c *cli.Context) ([]queue.State, error) {
	var states []queue.State
	for _, typed := range c.StringSlice("state") {
		state := queue.State(strings.ToLower(strings.TrimSpace(typed)))
		if !slices.Contains(queue.States(), state) {
			return nil, fault.New(fault.Usage, "unknown state %q%s", typed, text.DidYouMean(typed, queue.States())).
				Next("use one of %v", queue.States())
		}
		states = append(states, state)
	}
	return states, nil
}
