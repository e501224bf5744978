package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime/debug"
	"strconv"
	"syscall"

	"github.com/urfave/cli/v2"

	"glider/internal/engine/tasks"
	"glider/internal/front/report"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/ops"
	"glider/queue"
)

// version is set by the linker in a release.
var version string

// app is what every command shares. Data goes to out; progress, warnings and hints go to hints.
type app struct {
	out, hints report.Printer
	// dir is the folder that -C names.
	dir string
}

func (a *app) cli() *cli.App {
	root := &cli.App{
		Name: "glider", HelpName: "glider", Version: buildVersion(),
		Usage: "hand a bounded task to a coding agent, and merge only what is in scope and passes its checks",
		Description: `Examples:
   id=$(glider queue add test-writer "Cover the retry path" --allow internal/retry --check "go test ./internal/retry")
   glider work --drain
   glider review $id
   glider merge $id

Run "glider demo" to watch this in a scratch repository.

Exit codes: 0 success, 1 error, 2 bad input, 3 the gate said no, 4 no usable result,
5 conflict, 6 --max-wait ran out, 130 interrupted.`,
		Flags: []cli.Flag{&cli.StringFlag{Name: "C", Usage: "run as if started in `DIR`"}},
		Commands: []*cli.Command{
			a.initCommand(), a.checkCommand(), a.doctorCommand(), a.demoCommand(), a.agentsCommand(), a.queueCommand(),
			a.delegateCommand(), a.planCommand(), a.workCommand(),
			a.boardCommand(), a.eventsCommand(), a.dashboardCommand(), a.inboxCommand(), a.reviewCommand(), a.execCommand(),
			a.mergeCommand(), a.prCommand(), a.rejectCommand(),
			a.undoCommand(), a.verifyCommand(), a.ciCommand(), a.hooksCommand(), a.budgetCommand(), a.mcpCommand(),
			a.clusterCommand(), a.gcCommand(),
			a.completionCommand(), a.completeCommand(), a.summarizeCommand(),
		},
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {},
		OnUsageError:              usageError,
		Writer:                    a.out,
	}
	conform(root.Commands)
	cli.HelpPrinter = printHelp
	return root
}

func run(args []string) fault.Code {
	a := &app{out: report.To(os.Stdout), hints: report.To(os.Stderr)}
	root := a.cli()
	args, err := a.arrange(root, args)
	if err == nil {
		err = root.Run(args)
	}
	if code, silent := errors.AsType[exitCode](err); silent {
		return fault.Code(code)
	}
	if err != nil {
		return a.fail(err)
	}
	return fault.OK
}

// exitCode ends a command that has already said what happened.
type exitCode fault.Code

func (c exitCode) Error() string { return "exit code " + strconv.Itoa(int(c)) }

// fail prints an error and returns its exit code.
func (a *app) fail(err error) fault.Code {
	code, next := fault.CodeOf(err), fault.NextStep(err)
	if ops.IsInterruption(err) {
		code, next = fault.Interrupted, "run the command again"
	} else if _, explained := errors.AsType[*fault.Error](err); !explained {
		next = "run `glider doctor`"
	}
	a.hints.Error(err.Error(), next)
	return code
}

func buildVersion() string {
	info, ok := debug.ReadBuildInfo()
	if version == "" && ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	if version == "" {
		return "dev"
	}
	return version
}

// open opens the project, and first clears up after any landing that was cut short.
func (a *app) open(c *cli.Context) (*ops.Client, error) {
	client, err := ops.Open(c.Context, a.dir, ops.Options{})
	if err != nil {
		return nil, err
	}
	for _, notice := range client.Notices {
		a.hints.Warn(notice)
	}
	return client, nil
}

// openAsIs is for a command that changes no checkout, or may write only under .glider.
func (a *app) openAsIs(c *cli.Context) (*ops.Client, error) {
	return ops.Open(c.Context, a.dir, ops.Options{NoRecovery: true})
}

// openTask opens the project and the one task that the command names.
func (a *app) openTask(c *cli.Context) (*ops.Client, *queue.Task, error) {
	if err := wantArgs(c, 1, 1); err != nil {
		return nil, nil, err
	}
	return a.openFirst(c)
}

// openFirst is openTask for a command that has more arguments.
func (a *app) openFirst(c *cli.Context) (*ops.Client, *queue.Task, error) {
	client, err := a.open(c)
	if err != nil {
		return nil, nil, err
	}
	task, err := client.Find(c.Args().First())
	if err == nil {
		client.Rank(c.Context, task)
	}
	return client, task, err
}

// finish ends a command on several tasks. With --json it prints them as they are now.
func (a *app) finish(c *cli.Context, client *ops.Client, ids []queue.ID, code fault.Code) error {
	if !c.Bool("json") {
		return exitCode(code)
	}
	after := []*queue.Task{}
	for _, id := range ids {
		if task, err := client.Get(id); err == nil {
			after = append(after, task)
		}
	}
	return cmp.Or[error](report.JSON(a.out, after, true), exitCode(code))
}

// changedOne tells what became of a command's one task, and of those that it now holds up. Its --json is that task.
func (a *app) changedOne(c *cli.Context, client *ops.Client, changed tasks.Changed, err error) error {
	if err != nil {
		return err
	}
	a.tellChanged(c, changed.Task, client.NextSteps(changed.Task))
	a.tellParked(changed.Parked)
	if c.Bool("json") {
		return report.JSON(a.out, changed.Task, true)
	}
	return nil
}

// tellChanged leaves stdout to --json, if that is set.
func (a *app) tellChanged(c *cli.Context, task *queue.Task, next []advice.Step) {
	if !c.Bool("json") {
		a.out.Outcome(task)
	}
	a.hints.Steps(next...)
}

func (a *app) tellParked(parked []*queue.Task) {
	for _, task := range parked {
		a.hints.Outcome(task)
	}
}

// interruptible returns a context that the first Ctrl-C ends. The second ends the process.
func interruptible(c *cli.Context) context.Context {
	ctx, stop := signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop)
	// A reader that goes away must not end the process in the middle of its work.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return ctx
}
