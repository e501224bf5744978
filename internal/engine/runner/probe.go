package runner

import (
	"context"
	"time"

	"glider/internal/proc/adapter"
	"glider/internal/proc/supervise"
)

// ProbeTimeout is how long a probe may take.
const ProbeTimeout = time.Minute

// Probe runs any command where that CLI would run, with its variables and its sandbox.
func (r *Runner) Probe(
	ctx context.Context, name string, cli adapter.Adapter, argv ...string,
) (supervise.Outcome, error) {
	enclosure, err := r.surroundings(ctx, name, cli, argv[0])
	if err != nil {
		return supervise.Outcome{}, err
	}
	outcome, err := r.run(ctx, supervise.Job{
		Argv: argv, Dir: r.Slot.Root, Format: adapter.FormatText, Timeout: ProbeTimeout,
	}, enclosure)
	if err == nil && outcome.Ending == supervise.Stopped {
		err = ErrInterrupted
	}
	return outcome, err
}
