package main

import (
	"cmp"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"glider/internal/engine/publish"
	"glider/internal/front/report"
	"glider/internal/lib/fault"
	"glider/internal/ops"
	"glider/queue"
)

func (a *app) prCommand() *cli.Command {
	return &cli.Command{
		Name: "pr", Usage: "open pull requests, and send their comments and failed CI back to the delegates",
		Subcommands: []*cli.Command{a.prOpenCommand(), a.prSyncCommand()},
	}
}

func (a *app) prOpenCommand() *cli.Command {
	return &cli.Command{
		Name: "open", Usage: "push ready tasks, open their pull requests, and print the addresses",
		ArgsUsage: "ID... | --batch NAME",
		Flags: []cli.Flag{
			textFlag("batch", "put the ready tasks of the batch `NAME` into one request"),
			switchFlag("separate", "give each task of the batch its own request"),
			switchFlag("draft", "open it as a draft"), signoffFlag(),
			listFlag("reviewer", "ask `USER` for a review"), listFlag("label", "put `LABEL` on the request"),
			textFlag("base", "merge into `BRANCH`, not into the task's target"),
			textFlag("branch", "push to the `NEW` branch, not to glider/ID"),
			textFlag("remote", "the `REMOTE` whose repository gets the request"),
			textFlag("push-remote", "the `REMOTE` that gets the branch, such as your fork"),
			switchFlag("dry-run", "show the request, and push nothing"), jsonFlag(),
		},
		Description: `Only the task's own change is pushed. It is put on the remote's branch, and proven there first.
A task that comes after another is stacked on that one's request. Running it again opens nothing twice.

Examples:
   glider pr open k7fq --reviewer ada --label bot
   glider pr open --batch tests --draft`,
		Action: a.prOpen,
	}
}

func (a *app) prOpen(c *cli.Context) error {
	options := publish.Options{
		Batch: strings.TrimSpace(c.String("batch")), Separate: c.Bool("separate"), Draft: c.Bool("draft"),
		DryRun: c.Bool("dry-run"), Reviewers: names(c, "reviewer", "@"), Labels: names(c, "label", ""),
		Base: queue.Branch(c.String("base")), Branch: queue.Branch(c.String("branch")),
		Remote: c.String("remote"), Push: c.String("push-remote"), Signoff: c.Bool("signoff"),
	}
	if options.Batch == "" {
		if err := wantArgs(c, 1, anyNumber); err != nil {
			return err
		}
	}
	client, ids, err := a.openNamed(c)
	if err != nil {
		return err
	}
	listener := &requestListener{app: a, isJSON: c.Bool("json"), printsAddress: true}
	if _, err := client.OpenRequests(interruptible(c), ids, options, listener.ops()); err != nil {
		return err
	}
	if options.DryRun {
		a.hints.Linef("nothing was pushed")
		if c.Bool("json") {
			return cmp.Or[error](report.JSON(a.out, append([]*publish.Preview{}, listener.previews...), true),
				exitCode(listener.code))
		}
	} else if listener.code == fault.OK {
		defer a.hints.Next("glider pr sync --watch")
	}
	return a.finish(c, client, listener.tasks, listener.code)
}

func (a *app) prSyncCommand() *cli.Command {
	return &cli.Command{
		Name: "sync", Usage: "send new comments and failed CI to the delegates, and push what passes the gate",
		ArgsUsage: "[ID...]",
		Flags: []cli.Flag{
			switchFlag("watch", "go on until every request is merged or closed"),
			textFlag("interval", "with --watch, look every `DURATION` (default: 30s)"),
			&cli.IntFlag{Name: "rounds", Usage: "send a task back at most `N` times in all", Value: publish.DefaultRounds},
			signoffFlag(), jsonFlag(),
		},
		Description: `It runs the delegates' turns itself. Only comments of people who may write to the repository are sent.
A commit that a person has pushed is built on. A merged request makes its tasks merged, and a closed one rejected.

Examples:
   glider pr sync --watch
   glider pr sync k7fq --rounds 5`,
		Action: a.prSync,
	}
}

func (a *app) prSync(c *cli.Context) error {
	interval, err := duration(c, "interval")
	if err != nil {
		return err
	}
	options := ops.SyncOptions{Rounds: c.Int("rounds"), Signoff: c.Bool("signoff")}
	switch {
	case options.Rounds < 0:
		return fault.New(fault.Usage, "--rounds is below 0").Next("pass 0 to have comments only shown")
	case c.Bool("watch"):
		options.Watch = cmp.Or(time.Duration(interval), 30*time.Second)
	case interval != 0:
		return fault.New(fault.Usage, "--interval is for --watch").Next("add --watch, or leave it out")
	}
	client, ids, err := a.openNamed(c)
	if err != nil {
		return err
	}
	progress := report.NewProgress(a.hints)
	progress.OnFinished = a.hints.Outcome
	listener := &requestListener{app: a, isJSON: c.Bool("json")}
	last, err := client.FollowRequests(interruptible(c), ids, options, listener.ops(), progress)
	progress.Close()
	if err != nil {
		return err
	}
	switch {
	case last.Open == 0 && c.Bool("watch"):
		// Whatever was in the way has been dealt with.
		listener.code = fault.OK
		fallthrough
	case last.Open == 0:
		a.hints.Linef("no pull request is open")
	case len(last.Waiting) > 0:
		a.hints.Next("glider queue why " + string(last.Waiting[0]))
	default:
		a.hints.Linef("%d still open", last.Open)
		a.hints.Next("glider pr sync --watch")
	}
	return a.finish(c, client, last.Tasks, listener.code)
}

// openNamed opens the project and resolves the command's ids, of which there may be none.
func (a *app) openNamed(c *cli.Context) (*ops.Client, []queue.ID, error) {
	client, err := a.open(c)
	if err != nil {
		return nil, nil, err
	}
	ids, err := client.Resolve(c.Args().Slice()...)
	return client, ids, err
}

// names takes a flag's values also as a list with commas, as the forges' own tools do.
func names(c *cli.Context, flag, prefix string) (all []string) {
	for name := range strings.SplitSeq(strings.Join(c.StringSlice(flag), ","), ",") {
		name = strings.TrimPrefix(strings.TrimSpace(name), prefix)
		if name != "" {
			all = append(all, name)
		}
	}
	return all
}
