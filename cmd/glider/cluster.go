package main

import (
	"os"

	"github.com/urfave/cli/v2"

	"glider/internal/engine/cluster"
	"glider/internal/engine/tasks"
	"glider/internal/front/report"
	"glider/internal/lib/fault"
	"glider/queue"
)

func (a *app) clusterCommand() *cli.Command {
	return &cli.Command{
		Name: "cluster", Usage: "run tasks on other machines, over NATS JetStream",
		Subcommands: []*cli.Command{{
			Name: "serve", Usage: "hand this queue's tasks to the cluster's workers, and judge what comes back",
			Flags: append(natsFlags(), acceptOpenFlag(), switchFlag("json", "print each finished task as a line of JSON")),
			Description: "Tasks that are out when it stops carry on, and it collects them when it runs again.\n\nExample:\n" +
				"   glider cluster serve --nats tls://hub:4222 --creds primary.creds",
			Action: a.clusterServe,
		}, {
			Name: "work", Usage: "run the cluster's tasks on this machine; it needs no clone",
			Flags: append(natsFlags(), acceptOpenFlag(),
				listFlag("label", "also take the tasks that ask for this `LABEL`"),
				textFlag("name", "the `NAME` that tasks and status show (default: the host's)"),
				&cli.IntFlag{
					Name: "jobs", Aliases: []string{"j"}, Usage: "run `N` tasks at once", DefaultText: "the user config's jobs",
				},
			),
			Description: `Whoever can publish to the server can run commands here. Ctrl-C stops the running tasks and hands back their work.

Example:
   glider cluster work --nats tls://hub:4222 --creds worker.creds --label gpu`,
			Action: a.clusterWork,
		}, {
			Name: "status", Usage: "list the workers", Flags: append(natsFlags(), jsonFlag()),
			Description: "Example:\n   glider cluster status --nats nats://hub:4222",
			Action:      a.clusterStatus,
		}},
	}
}

// natsOptions have the names that the nats command gives them.
var natsOptions = []struct{ flag, variable, usage string }{
	{"nats", "NATS_URL", "the `URL` of a NATS server with JetStream"},
	{"creds", "NATS_CREDS", "log in with a credentials `FILE`"},
	{"nkey", "NATS_NKEY", "log in with an NKey seed `FILE`"},
	{"user", "NATS_USER", "log in as `NAME`"},
	{"password", "NATS_PASSWORD", "that user's `PASSWORD`"},
	{"token", "NATS_TOKEN", "log in with a `TOKEN`"},
	{"tlscert", "NATS_CERT", "a client certificate `FILE`"},
	{"tlskey", "NATS_KEY", "that certificate's key `FILE`"},
	{"tlsca", "NATS_CA", "the `FILE` of the authority that signed the server's certificate"},
}

func natsFlags() (flags []cli.Flag) {
	for _, option := range natsOptions {
		flags = append(flags, &cli.StringFlag{Name: option.flag, EnvVars: []string{option.variable}, Usage: option.usage})
	}
	return flags
}

func acceptOpenFlag() cli.Flag {
	return switchFlag(cluster.AcceptOpenFlag, "use a server on another machine although it asks for no credentials")
}

func (a *app) natsAccess(c *cli.Context) (cluster.Access, error) {
	// A delegate or a check that inherited them could publish tasks of its own.
	for _, option := range natsOptions {
		_ = os.Unsetenv(option.variable)
	}
	file := func(flag string) string {
		if c.String(flag) == "" {
			return ""
		}
		return a.file(c.String(flag))
	}
	access := cluster.Access{
		URL: c.String("nats"), User: c.String("user"), Password: c.String("password"), Token: c.String("token"),
		Creds: file("creds"), NKey: file("nkey"), Cert: file("tlscert"), Key: file("tlskey"), CA: file("tlsca"),
		AcceptsOpen: c.Bool(cluster.AcceptOpenFlag),
	}
	if err := wantArgs(c, 0, 0); err != nil || access.URL != "" {
		return access, err
	}
	return access, fault.New(fault.Usage, "no server is named; add --nats URL, or set NATS_URL")
}

func (a *app) clusterServe(c *cli.Context) error {
	access, err := a.natsAccess(c)
	if err != nil {
		return err
	}
	client, err := a.open(c)
	if err != nil {
		return err
	}
	progress := a.progress(c)
	defer progress.Close()
	return client.ServeCluster(interruptible(c), access, progress)
}

func (a *app) clusterWork(c *cli.Context) error {
	access, err := a.natsAccess(c)
	if err != nil {
		return err
	}
	if err := checkJobs(c); err != nil {
		return err
	}
	labels, err := tasks.CleanLabels(c.StringSlice("label"))
	if err != nil {
		return err
	}
	progress := report.NewProgress(a.hints)
	defer progress.Close()
	progress.OnFinished = func(task *queue.Task) { a.hints.Returned(task) }
	return cluster.Work(interruptible(c), access, cluster.Options{
		Name: c.String("name"), Labels: labels, Jobs: c.Int("jobs"), Observer: progress,
	})
}

func (a *app) clusterStatus(c *cli.Context) error {
	access, err := a.natsAccess(c)
	if err != nil {
		return err
	}
	workers, err := cluster.Status(c.Context, access)
	switch {
	case err != nil:
		return err
	case c.Bool("json"):
		return report.JSON(a.out, workers, true)
	case len(workers) == 0:
		a.hints.Linef("no worker is connected")
		a.hints.Next("on each machine: glider cluster work --nats URL")
	default:
		a.out.Workers(workers)
	}
	return nil
}
