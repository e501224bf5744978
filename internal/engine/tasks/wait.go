package tasks

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"glider/internal/engine/project"
	"glider/internal/lib/fault"
	"glider/internal/rules/holds"
	"glider/queue"
)

const pollInterval = 50 * time.Millisecond

// ExitCode is what `wait` and `delegate --sync` exit with for a task that is not going any further by itself.
func ExitCode(task *queue.Task) fault.Code {
	if task.State.AwaitsMerge() || task.State == queue.Done || task.State == queue.Merged {
		return fault.OK
	}
	return holds.RuleOf(task).Exit
}

// Waited is a task as a wait last saw it.
type Waited struct {
	*queue.Task
	// Going is true if the task was still on its way when the wait ended.
	Going bool
}

// Wait returns when all the tasks, or with anyOne the first, have ended or can go no further without the primary.
// It also returns when ctx ends, with no error. It calls noWorker each time that they are left with nobody to run them.
func Wait(ctx context.Context, p *project.Project, ids []queue.ID, anyOne bool, noWorker func()) ([]Waited, error) {
	// A schedule is not read in one instant, so a task has to look stuck twice.
	stuck, unattended := map[queue.ID]int{}, false
	for round := 0; ; round++ {
		began := time.Now()
		all, err := look(ctx, p, ids, stuck, round%20 == 0)
		if err != nil {
			return nil, err
		}
		var waited []Waited
		going := 0
		for _, task := range all {
			waited = append(waited, Waited{
				Task: task, Going: task.State.InProgress() && (task.State != queue.Queued || stuck[task.ID] < 2),
			})
			if waited[len(waited)-1].Going {
				going++
			}
		}
		if going == 0 || anyOne && going < len(ids) || ctx.Err() != nil {
			return waited, nil //nolint:nilerr // the caller sees what is still going
		}
		if round > 0 && round%20 == 0 {
			wasUnattended := unattended
			unattended = !HasWorker(p)
			if unattended && !wasUnattended {
				noWorker()
			}
		}
		// Reading a large batch again and again must leave the processor to its workers.
		pause(ctx, min(4*time.Since(began), time.Second))
	}
}

// look reads the tasks, and counts how often in a row each has looked stuck.
func look(
	ctx context.Context, p *project.Project, ids []queue.ID, stuck map[queue.ID]int, atEveryQueued bool,
) ([]*queue.Task, error) {
	var all, suspects []*queue.Task
	for _, id := range ids {
		task, err := p.Store.Get(id)
		if err != nil {
			return nil, err
		}
		all = append(all, task)
		if task.State == queue.Queued && (atEveryQueued || stuck[id] == 1) {
			suspects = append(suspects, task)
		}
	}
	explanations, err := WhyAll(context.WithoutCancel(ctx), p, suspects)
	for _, why := range explanations {
		stuck[why.ID]++
		if !why.Stuck {
			stuck[why.ID] = 0
		}
	}
	return all, err
}

func pause(ctx context.Context, atLeast time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(max(atLeast, pollInterval)):
	}
}

// CopyLog writes the log of one of the task's attempts. With follow, it goes on until the attempt ends.
func CopyLog(ctx context.Context, p *project.Project, id queue.ID, attempt int, follow bool, out io.Writer) error {
	var copied int64
	for {
		// The state is read first, so that the last copy comes after the last write.
		task, err := p.Store.Get(id)
		if err != nil {
			return err
		}
		n, err := copyFrom(p.Store.Log(id, attempt), copied, out)
		copied += n
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if !follow || !task.State.InProgress() || task.Number != attempt || ctx.Err() != nil {
			return nil //nolint:nilerr // Ctrl-C is how following ends
		}
		pause(ctx, 0)
	}
}

func copyFrom(path string, offset int64, out io.Writer) (int64, error) {
	log, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer log.Close()
	if _, err := log.Seek(offset, io.SeekStart); err != nil {
		return 0, err
	}
	return io.Copy(out, log)
}
