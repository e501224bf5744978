package merge_test

import (
	"strings"
	"testing"

	"glider/internal/engine/merge"
	"glider/internal/lib/fault"
	"glider/internal/testkit/testproject"
	"glider/queue"
	"glider/verify"
)

func TestMain(m *testing.M) { testproject.Main(m) }

// rig is a project whose tasks are merged in this process.
type rig struct {
	*testproject.Project

	t *testing.T
}

// newRig commits the config, and what the script writes.
func newRig(t *testing.T, config, script string) *rig {
	t.Helper()
	const start = "mkdir .glider src; echo start > src/start\ncat > .glider/config.yaml <<'END'\n"
	return &rig{Project: testproject.New(t, start+config+"\nEND\n"+script), t: t}
}

// add queues a script that may change src.
func (r *rig) add(script string, after ...queue.ID) queue.ID {
	r.t.Helper()
	return r.Add(queue.Request{Prompt: script, AllowedPaths: []verify.Pattern{"src"}, After: after})
}

// ready is add for a task that is run at once, and has to pass.
func (r *rig) ready(script string, after ...queue.ID) queue.ID {
	r.t.Helper()
	id := r.add(script, after...)
	r.Drain()
	r.Want(id, queue.Ready, "")
	return id
}

// mergeAll returns the error of each task.
func (r *rig) mergeAll(options merge.Options, ids ...queue.ID) map[queue.ID]error {
	errs := map[queue.ID]error{}
	merge.All(r.t.Context(), r.Open(), ids, options, func(outcome merge.Outcome) { errs[outcome.ID] = outcome.Err })
	return errs
}

func (r *rig) undo(id queue.ID, options merge.Options) error {
	_, _, err := merge.Undo(r.t.Context(), r.Open(), id, options)
	return err
}

// wantError ends the test unless the error has that exit code and those words.
func (r *rig) wantError(err error, code fault.Code, words string) {
	r.t.Helper()
	if fault.CodeOf(err) != code || err != nil && !strings.Contains(err.Error(), words) {
		r.t.Fatalf("got exit %d, %v; want exit %d and %q", fault.CodeOf(err), err, code, words)
	}
}

func (r *rig) wantNoError(err error) {
	r.t.Helper()
	r.wantError(err, fault.OK, "")
}
