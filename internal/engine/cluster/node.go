package cluster

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"glider/internal/data/config"
	"glider/internal/engine/project"
	"glider/internal/engine/remote"
	"glider/internal/engine/runner"
	"glider/internal/engine/worker"
	"glider/internal/lib/fault"
	"glider/internal/lib/lock"
	"glider/internal/proc/adapter"
	"glider/queue"
)

// Options say what kind of worker a machine is.
type Options struct {
	// Name is "" for the host's.
	Name   string
	Labels []queue.Label
	// Jobs is how many tasks run at once. Zero is the user's config's.
	Jobs int
	// Observer is called from several goroutines.
	Observer worker.Observer
}

// node is a worker's side of the cluster.
type node struct {
	*bus
	Options
	id worker.ID
	// own has the machine's config, and as its root the folder of the worker's state.
	own project.Project
	// life ends when the worker is told to stop.
	life context.Context
	// busy has an entry for each job in use.
	busy chan struct{}
	// session counts the times that the link has come up.
	session atomic.Int64
	// falseStarts counts the latest tasks in a row that failed before their delegate started.
	falseStarts atomic.Int64

	mutex   sync.Mutex
	jobs    map[queue.Lease]*job
	mirrors map[primaryID]*mirror
	// needs is when each need that this machine meets was last announced.
	needs   map[needID]time.Time
	running sync.WaitGroup
}

// Work runs tasks for every primary on the server until ctx ends.
// It then stops them, and hands back what they have written.
func Work(ctx context.Context, access Access, options Options) error {
	n := &node{Options: options, jobs: map[queue.Lease]*job{}, mirrors: map[primaryID]*mirror{}}
	folder, err := n.openStateDir()
	if err != nil {
		return err
	}
	defer folder.Release()
	if n.bus, err = connect(ctx, access, n.Observer.Notice); err != nil {
		return err
	}
	defer n.close()
	if _, err := n.conn.Subscribe(noticeSubject(n.id), n.takeWord); err != nil {
		return n.explain(err)
	}
	ctx, stop := context.WithCancel(ctx)
	n.life, n.busy = ctx, make(chan struct{}, n.Jobs)
	defer func() {
		stop()
		n.running.Wait()
		_ = n.presence.Delete(context.WithoutCancel(ctx), workerKey(n.id)) // or else it expires
	}()
	if err := n.recoverJobs(); err != nil {
		return err
	}
	n.Observer.Notice(fmt.Sprintf("%s is waiting for tasks on %s, with %s; Ctrl-C to stop",
		n.Name, n.where, strings.Join(n.adapters(), ", ")))
	return n.sessions(ctx, n.Observer.Notice, n.pull)
}

// openStateDir reads the machine's config, and takes the folder in which the worker keeps its
// repositories and its unsent results.
func (n *node) openStateDir() (folder *lock.Lock, err error) {
	if err := project.MayDelegate(); err != nil {
		return nil, err
	}
	n.Name = strings.TrimSpace(n.Name)
	if n.Name != "" && (!isMachineName(n.Name) || n.Name[0] == '.') {
		return nil, fault.New(fault.Usage, "%q cannot be a worker's name", n.Name).
			Next("give --name up to 64 letters, digits, dashes and dots")
	}
	if n.own.Config, err = config.LoadUser(); err != nil {
		return nil, err
	}
	if err := worker.MustBeWritable(n.own.Config.Worktrees); err != nil {
		return nil, fault.New(fault.NoResult, "%w", err).
			Next("set `worktrees` in %s to a folder that you can write to", config.UserFile())
	}
	n.Jobs = cmp.Or(n.Jobs, n.own.Config.Jobs)
	confined, err := runner.Confinement(n.own.Config)
	if err != nil {
		return nil, err
	}
	if !confined {
		n.Observer.Notice("there is no sandbox here, so tasks can write wherever this user can")
	}
	if refusal := runner.MayRunModel(n.own.Config); refusal != nil {
		n.Observer.Notice("this worker takes only shell tasks: " + refusal.Error() + "; " + fault.NextStep(refusal))
	}
	// The folder of a worker with no name is numbered, since a laptop's host name changes.
	for number := 1; folder == nil; number++ {
		n.own.Root = filepath.Join(config.StateFolder(), "cluster", cmp.Or(n.Name, "_"+strconv.Itoa(number)))
		if folder, err = lock.Try(filepath.Join(n.own.Root, "lock")); err != nil {
			return nil, fault.New(fault.Other, "the worker's folder cannot be made: %w", err).
				Next("set XDG_STATE_HOME to a folder that you can write to")
		}
		if folder == nil && n.Name != "" {
			return nil, fault.New(fault.Usage, "a worker called %s is running here already", n.Name).
				Next("give this one another --name")
		}
		if folder != nil && n.Name == "" {
			n.Name = hostName(number)
		}
	}
	id, err := identity(filepath.Join(n.own.Root, "id"))
	n.id = worker.ID(id)
	return folder, err
}

func hostName(number int) string {
	name, _ := os.Hostname()
	name, _, _ = strings.Cut(name, ".")
	if !isMachineName(name+"-999") || name == "" {
		name = "worker"
	}
	if number > 1 {
		name += "-" + strconv.Itoa(number)
	}
	return name
}

func (n *node) adapters() []string {
	return slices.DeleteFunc(adapter.Names(n.own.Config.AdapterCommands()), func(name string) bool {
		return !remote.Needs{Adapter: name}.AreMetBy(n.own, n.id, nil)
	})
}

func (n *node) heartbeat(ctx context.Context) error {
	confined, _ := runner.Confinement(n.own.Config)
	beat := Worker{
		ID: n.id, Name: n.Name, Protocol: protocol, Labels: append([]queue.Label{}, n.Labels...), Adapters: n.adapters(),
		Sandbox: confined, Jobs: n.Jobs, Tasks: []Held{},
	}
	n.mutex.Lock()
	for _, j := range n.jobs {
		if j.task != "" {
			beat.Tasks = append(beat.Tasks, Held{
				ID: j.task, Running: !j.ended.Load(), Lease: j.lease, Primary: j.mirror.primary,
			})
		}
	}
	n.mutex.Unlock()
	slices.SortFunc(beat.Tasks, func(a, b Held) int { return cmp.Compare(a.ID, b.ID) })
	_, err := n.presence.Put(ctx, workerKey(n.id), encode(beat))
	return err
}

func (n *node) takeWord(message *nats.Msg) {
	said := decode[leaseNotice](message.Data)
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if said == nil || n.jobs[said.Lease] == nil {
		return
	}
	j := n.jobs[said.Lease]
	j.stop()
	if said.Settled {
		pass(j.settled, struct{}{})
	}
}
