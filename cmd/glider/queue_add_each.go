package main

import (
	"cmp"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"glider/internal/engine/tasks"
	"glider/internal/front/report"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/ops"
	"glider/queue"
)

func hasItems(c *cli.Context) bool { return c.IsSet("each") || c.IsSet("each-line") }

func isBatchOrDryRun(c *cli.Context) bool {
	return hasItems(c) || c.IsSet("issues-labelled") || c.Bool("dry-run")
}

// addEach is `queue add` and `delegate` for a batch, or for a dry run.
func (a *app) addEach(c *cli.Context) error {
	client, err := a.openAsIs(c)
	if err != nil {
		return err
	}
	each, err := a.items(c, client)
	if err != nil {
		return err
	}
	draft, err := a.draft(c, client)
	if err != nil {
		return err
	}
	added, err := client.AddEach(c.Context, draft, each)
	if err != nil {
		return err
	}
	a.tell(added.Warnings, added.Choices)
	for _, skipped := range added.Skipped {
		a.hints.Linef("%s", skipped)
	}
	if len(added.Tasks) == 0 {
		a.hints.Linef("nothing was queued")
		if c.Bool("json") {
			return report.JSON(a.out, []*queue.Task{}, true)
		}
		return nil
	}
	if each.DryRun {
		return a.printDryRun(c, added.Tasks)
	}
	a.hints.Linef("queued %s in batch %s", text.Count(len(added.Tasks), "task"), added.Batch)
	var ids []queue.ID
	for _, task := range added.Tasks {
		ids = append(ids, task.ID)
		if !c.Bool("json") {
			a.out.Linef("%s", task.ID)
		}
	}
	if c.Bool("sync") {
		return a.runBatch(c, client, added.Batch, ids)
	}
	defer a.startBatch(client, added.Batch, draft.Delegated)
	if c.Bool("json") {
		return report.JSON(a.out, added.Tasks, true)
	}
	return nil
}

func (a *app) items(c *cli.Context, client *ops.Client) (tasks.Each, error) {
	each := tasks.Each{Label: c.String("issues-labelled"), DryRun: c.Bool("dry-run")}
	glob, list := c.String("each"), c.String("each-line")
	if c.IsSet("each") && strings.TrimSpace(glob) == "" || c.IsSet("each-line") && list == "" {
		return each, fault.New(fault.Usage, "--each or --each-line is empty").Next("give it a value, or leave it out")
	}
	if glob != "" {
		each.Glob = string(client.RepoPaths(glob)[0]) + glob[len(strings.TrimRight(glob, "/")):]
	}
	if list == "" {
		return each, nil
	}
	const largestList = 16 << 20
	var lines string
	var err error
	switch {
	case list != "-":
		lines, err = text.ReadFile(a.file(list), largestList)
	case c.String("file") == "-" || c.Args().Get(c.NArg()-1) == "-":
		return each, fault.New(fault.Usage, "the items and the prompt cannot both come from stdin").
			Next("put one of them in a file")
	default:
		lines, err = text.Read(os.Stdin, largestList)
	}
	if err != nil {
		return each, fault.New(fault.Usage, "--each-line: %w", err).Next("name a text file that has an item on each line")
	}
	for line := range strings.SplitSeq(lines, "\n") {
		each.Items = append(each.Items, strings.TrimSpace(line))
	}
	return each, nil
}

func (a *app) printDryRun(c *cli.Context, all []*queue.Task) error {
	defer a.hints.Linef("would queue %s; nothing was queued", text.Count(len(all), "task"))
	if c.Bool("json") {
		return report.JSON(a.out, all, true)
	}
	a.out.WouldQueue(all)
	return nil
}

// startBatch starts a worker if one was promised, and says what comes next.
func (a *app) startBatch(client *ops.Client, batch string, delegated bool) {
	if !delegated {
		a.hints.Next("glider work --drain", "glider board --batch "+batch)
		return
	}
	if err := client.EnsureWorker(); err != nil {
		a.hints.Warn("the tasks are queued, but " + err.Error())
		a.hints.Next(fault.NextStep(err))
		return
	}
	a.hints.Next("glider queue wait --batch " + batch)
}

func (a *app) runBatch(c *cli.Context, client *ops.Client, batch string, ids []queue.ID) error {
	progress := report.NewProgress(a.hints)
	progress.OnFinished = a.hints.Outcome
	waited, err := client.RunAll(interruptible(c), ids, progress)
	progress.Close()
	if err != nil {
		return err
	}
	if c.Bool("json") {
		err = report.JSON(a.out, waited.Tasks(), true)
	}
	return cmp.Or(err, a.printBatch(a.hints, client, batch), error(exitCode(waited.Code)))
}

func (a *app) printBatch(to report.Printer, client *ops.Client, name string) error {
	batch, err := client.BatchProgress(name)
	if err == nil {
		to.Batch(batch)
	}
	return err
}
