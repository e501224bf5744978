package runner

import (
	"context"
	"crypto/rand"
	"io"
	"slices"
	"strings"

	"glider/internal/data/config"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/worktree"
	"glider/queue"
)

// services are those that run for the runner's commands.
type services struct {
	running []*service
	// holder is the slot that has their folders.
	holder *worktree.Slot
	// compose is their Compose project. It is new for each start, so no volume has an earlier one's data.
	compose string
	// reservations keep the ports of their proxies.
	reservations []io.Closer
}

// StartServices starts those of the prepared inputs in order, each with no data, and waits until they are ready.
// They run until StopServices, the next Prepare or Close. One that does not start is a SetupError.
func (r *Runner) StartServices(ctx context.Context) error {
	if err := r.startServices(ctx, r.Slot, r.Slot.Root); err != nil || r.Confined || len(r.services.running) == 0 {
		return err
	}
	// With no sandbox, nothing has kept them out of the worktree.
	changed, err := r.Slot.Revert(ctx)
	if err != nil {
		return err
	}
	added, err := r.Slot.Added(ctx)
	if written := slices.Concat(changed, added); err == nil && len(written) > 0 {
		r.StopServices()
		failure := &SetupError{CheckResult: queue.CheckResult{ExitCode: 1}}
		failure.ofService = "a service wrote " + text.List(written) + " in the worktree; " + keepDataInTemp
		return withServiceHint(failure)
	}
	return err
}

const keepDataInTemp = "have it keep its files in $TMPDIR"

// ServeDelegate is StartServices for a delegate. One that continues earlier work starts even if a service does not,
// since only it can mend what that work broke.
func (r *Runner) ServeDelegate(ctx context.Context) error {
	err := r.StartServices(ctx)
	if !IsSetupFailure(err) || r.inputs.Commit == r.inputs.Base {
		return err
	}
	r.Warn("the delegate ran with no services, as %v", err)
	return r.Prepare(ctx, r.inputs)
}

func (r *Runner) startServices(ctx context.Context, holder *worktree.Slot, root string) error {
	r.StopServices()
	if len(r.inputs.services) == 0 {
		return nil
	}
	r.leaveTakenPorts()
	r.services = services{holder: holder, compose: "glider-" + strings.ToLower(rand.Text()[:12])}
	for _, settings := range r.inputs.services {
		if err := r.startService(ctx, settings, root); err != nil {
			r.StopServices()
			return err
		}
	}
	return nil
}

// StopServices ends them, the last first. It adds their output to the log, and deletes their data.
func (r *Runner) StopServices() {
	if r.services.holder == nil {
		return
	}
	for _, s := range slices.Backward(r.services.running) {
		r.stopService(s)
	}
	if err := r.services.holder.RemoveAnnexes(); err != nil {
		r.Warn("a service was not cleared away: %v", err)
	}
	for _, reservation := range r.services.reservations {
		_ = reservation.Close()
	}
	r.services = services{}
}

// lostService returns a SetupError if one has ended since it got ready. during is what ran meanwhile.
func (r *Runner) lostService(during string) error {
	for _, s := range r.services.running {
		if s.hasEnded() {
			return r.failureOf(s, s.ending()+" while "+during+" ran")
		}
	}
	if len(r.services.running) == 0 {
		return nil
	}
	// What runs elsewhere, or in the background, has no exit code to see.
	served := r.served()
	for _, s := range r.services.running {
		if slices.ContainsFunc(s.ports, func(port int) bool { return !served.has(port) }) {
			return r.failureOf(s, "closed its port while "+during+" ran")
		}
	}
	return nil
}

func withServiceHint(failure *SetupError) error {
	return fault.New(fault.NoResult, "%w", failure).Next("see `services` in %s", config.File)
}
