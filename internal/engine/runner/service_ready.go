package runner

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"glider/internal/lib/text"
	"glider/internal/proc/adapter"
	"glider/internal/proc/supervise"
	"glider/queue"
)

const (
	// readyLimit is how long a service has to get ready, unless it has a timeout.
	readyLimit = queue.Duration(2 * time.Minute)
	// portPatience is how long one with neither ready nor stop has to open a port. It may need none.
	portPatience = 3 * time.Second
	// lookEvery is the time between two looks at its ports.
	lookEvery = 25 * time.Millisecond
	// longestPause is the longest between two tries of its ready command.
	longestPause = time.Second
)

// awaitReady returns once the service answers. earlier is what those before it serve.
func (r *Runner) awaitReady(ctx context.Context, s *service, earlier served) error {
	limit := cmp.Or(s.Timeout, min(readyLimit, r.Project.Config.Timeout))
	waiting, cancel := context.WithTimeout(ctx, time.Duration(limit))
	defer cancel()
	go func() {
		select {
		case <-s.gone:
			cancel()
		case <-waiting.Done():
		}
	}()
	w := wait{Runner: r, s: s, earlier: earlier, began: time.Now(), tried: time.Now()}
	for waiting.Err() == nil && !s.hasEnded() {
		isReady, err := w.look(waiting)
		if err != nil {
			return err
		}
		if isReady && !s.hasEnded() {
			s.ports = r.served().besides(earlier)
			return nil
		}
		time.Sleep(lookEvery)
	}
	if ctx.Err() != nil {
		return ErrInterrupted
	}
	return r.failureOf(s, w.whyNot(limit))
}

// wait is what is known of a service that is not ready yet.
type wait struct {
	*Runner

	s            *service
	earlier      served
	began, tried time.Time
	// opened is its ports at the last try, and said what that printed.
	opened []int
	said   string
}

func (w *wait) look(ctx context.Context) (isReady bool, _ error) {
	opened := w.served().besides(w.earlier)
	switch {
	case w.s.Ready == "" && w.s.Stop != "":
		return w.s.annex.Cell.ServiceState().RunCode != nil, nil
	case w.s.Ready == "":
		return len(opened) > 0 || time.Since(w.began) > portPatience, nil
	}
	// Each try takes a sandbox, so they grow rarer until the service opens a port.
	if !slices.Equal(opened, w.opened) {
		w.began = time.Now()
	} else if time.Since(w.tried) < min(longestPause, 2*lookEvery+time.Since(w.began)/2) {
		return false, nil
	}
	outcome, err := w.try(ctx)
	w.opened, w.tried = opened, time.Now()
	if outcome.Ending == supervise.Exited {
		w.said = text.LastLine(outcome.Tail)
	}
	return outcome.Ending == supervise.Exited && outcome.ExitCode == 0, err
}

// try runs the ready command with the service's files, and from outside its network, as the commands will reach it.
func (w *wait) try(ctx context.Context) (supervise.Outcome, error) {
	job := w.confine(supervise.Job{
		Argv: []string{"sh", "-c", w.s.Ready}, Dir: w.s.dir(), Format: adapter.FormatText, Timeout: 24 * time.Hour,
	}, w.s.enclosure)
	job.Log = os.DevNull
	cell := supervise.Cell{Dir: filepath.Join(w.s.annex.Cell.Dir, "ready")}
	if policy := job.Sandbox; policy != nil {
		// The service has the proxy's port, and the top layer.
		policy.Network.Proxy = 0
		below := policy.Layered.Layers[:len(policy.Layered.Layers)-1]
		policy.Layered.Layers = slices.Concat(below, []string{filepath.Join(cell.Dir, "layer")})
	}
	supervisor, err := cell.Start()
	if err != nil {
		return supervise.Outcome{}, err
	}
	return supervisor.Run(ctx, job)
}

func (w *wait) whyNot(limit queue.Duration) string {
	s := w.s
	if s.hasEnded() {
		if code := s.annex.Cell.ServiceState().RunCode; code != nil && *code == 0 && s.Stop == "" {
			return "exited with code 0 (keep it in the foreground, or give it `stop`)"
		}
		return s.ending() + " before it was ready"
	}
	late := fmt.Sprintf("was not ready after %s", limit)
	if s.Ready == "" {
		return late + " (one with `stop` that stays in the foreground needs `ready`)"
	}
	if w.said != "" {
		late += ", when `ready` said: " + text.Headline(w.said, 200)
	}
	if len(w.opened) == 0 {
		late += " (it listened on none of the task's ports, which start at $GLIDER_PORT)"
	}
	return late
}
