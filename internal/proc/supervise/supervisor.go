package supervise

import (
	"bufio"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"glider/internal/lib/durable"
	"glider/internal/lib/lock"
	"glider/internal/proc/proxy"
	"glider/internal/proc/sandbox"
)

const supervisorCommand = "__supervise"

const (
	// stopGrace is how long a command has between SIGTERM and SIGKILL.
	stopGrace = 3 * time.Second
	// exitGrace is how long a CLI may linger after its final result.
	exitGrace = 3 * time.Second
	// killPatience is how long a killed process may take to go.
	killPatience = 5 * time.Second
)

// Intercept never returns if this process was started to supervise a command or keep a service.
// Call it first in main.
func Intercept(args []string) {
	if len(args) == 4 && args[1] == keeperCommand {
		keep(Service{Run: args[2], Stop: args[3]})
		os.Exit(0)
	}
	if len(args) != 2 || args[1] != supervisorCommand {
		return
	}
	if err := serve(bufio.NewReader(os.Stdin)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve(orders *bufio.Reader) error {
	const inheritedLock = 3
	syscall.CloseOnExec(inheritedLock)
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT)
	var received order
	if err := gob.NewDecoder(orders).Decode(&received); err != nil {
		return err
	}
	job, cell := received.Job, received.Cell
	alive, err := lock.Wait(cell.supervisorLock())
	if err != nil {
		return err
	}
	defer alive.Release()
	go func() {
		// A byte is the caller's request to stop. The end of input is its death.
		if _, err := orders.ReadByte(); err == nil || !job.Outlives {
			stop <- syscall.SIGTERM
		}
	}()
	// The default would let garbage grow to 4 MB before it collects any.
	debug.SetGCPercent(25)
	releaseLogins, err := keepLogins(job.Logins)
	if err != nil {
		return err
	}
	outcome, err := run(job, cell, stop)
	releaseLogins()
	if err != nil {
		return err
	}
	if job.Outlives {
		_ = durable.WriteJSON(cell.outcomeFile(), outcome) // a caller that lives gets it below
	}
	return json.NewEncoder(os.Stdout).Encode(outcome)
}

func run(job Job, cell Cell, stop <-chan os.Signal) (Outcome, error) {
	output, err := newTranscript(job)
	if err != nil {
		return Outcome{}, err
	}
	hooks, logged := modesOfHooks(job), sizeOf(job.Log)
	processes, err := start(job, cell, output)
	if err != nil {
		return Outcome{}, errors.Join(err, output.close())
	}
	way := proxy.New(job.Proxy)
	for _, door := range processes.started.Doors {
		switch {
		case door.Hatch != "":
			go ServeHatchDoor(door)
		case door.Host == "":
			go way.Serve(door.Listener)
		default:
			go way.Forward(door.Listener, door.Host, door.Port)
		}
	}
	ending := watch(processes, job, cell, output, stop)
	if err := processes.end(); err != nil {
		return Outcome{}, err
	}
	outcome := output.outcome(ending, processes.exitCode)
	outcome.LeftRunning = ending == Exited && processes.hadStragglers
	outcome.Refused, outcome.AlsoRefused = sortRefusals(job, logged, way.Refused())
	if processes.started.MayChangeModes {
		outcome.Restored = hooks.restore()
	}
	return outcome, output.rawErr
}

// ServeHatchDoor joins each connection to the service behind the door's hatch, until the door is closed.
func ServeHatchDoor(door sandbox.Door) {
	proxy.Join(door.Listener, func() (net.Conn, error) { return door.Hatch.Dial(door.Port) })
}

// Shell scripts use descriptors 3 to 9 for themselves, so the lock goes above them.
const lockDescriptor = 20

func start(job Job, cell Cell, output *transcript) (*tree, error) {
	program, err := exec.LookPath(job.Argv[0])
	if err != nil {
		return nil, err
	}
	argv := append([]string{program}, job.Argv[1:]...)
	share, err := lock.Share(cell.lockFile())
	if err != nil {
		return nil, err
	}
	defer share.HandOver()
	stdin, feed, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdin.Close()
	go func() {
		_, _ = io.WriteString(feed, job.Stdin) // a command need not read its input
		_ = feed.Close()
	}()
	defer output.closeWriters()
	files := []*os.File{stdin, output.stdout, output.stderr, lockDescriptor: share.File()}
	attributes, mark := &os.ProcAttr{Dir: job.Dir, Env: job.Env, Files: files, Sys: &syscall.SysProcAttr{Setpgid: true}},
		job.Env[len(job.Env)-1]
	if job.Terminal != "" {
		return startOnTerminal(job, argv, attributes, mark)
	}
	if job.Service != nil {
		return startService(job, cell, argv, attributes, mark)
	}
	return startTree(job.Sandbox, argv, attributes, mark)
}

// watch returns when the command has exited, or when it is time to end it.
func watch(processes *tree, job Job, cell Cell, output *transcript, stop <-chan os.Signal) Ending {
	timeout, poll := time.After(job.Timeout), time.Tick(100*time.Millisecond)
	finished := output.finished
	var lingering <-chan time.Time
	// A CLI that has given its result has done its work, however it is ended.
	unlessFinished := func(ending Ending) Ending {
		if lingering != nil {
			return Exited
		}
		return ending
	}
	for !processes.exited {
		select {
		case <-processes.deaths:
			processes.reap()
		case <-finished:
			finished, lingering = nil, time.After(exitGrace)
		case <-lingering:
			return Exited
		case <-output.hopeless:
			return Exited
		case <-timeout:
			return unlessFinished(TimedOut)
		case <-stop:
			return unlessFinished(Stopped)
		case <-poll:
			processes.wakeLeader()
			if durable.Exists(cell.stopFile()) {
				return unlessFinished(Stopped)
			}
		}
	}
	return Exited
}
