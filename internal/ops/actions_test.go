package ops_test

import (
	"errors"
	"slices"
	"testing"

	"glider/internal/lib/fault"
	"glider/internal/ops"
	"glider/internal/testkit/testproject"
	"glider/internal/testkit/testrepo"
	"glider/queue"
	"glider/verify"
)

func TestMain(m *testing.M) { testproject.Main(m) }

// batchRig is the batch b, with a ready task, a failed one and one that this holds up. Another ready task is outside it.
type batchRig struct {
	*testproject.Project

	client                         *ops.Client
	ready, failed, heldUp, outside queue.ID
}

func newBatchRig(t *testing.T) batchRig {
	t.Helper()
	r := batchRig{Project: testproject.New(t, "echo > a")}
	add := func(batch, script string, path verify.Pattern, after ...queue.ID) queue.ID {
		return r.Add(queue.Request{Prompt: script, AllowedPaths: []verify.Pattern{path}, Batch: batch, After: after})
	}
	r.ready = add("b", "echo > one", "one")
	r.failed = add("b", "exit 1", "two")
	r.heldUp = add("b", "echo > three", "three", r.failed)
	r.outside = add("", "echo > four", "four")
	r.Drain()
	r.Want(r.heldUp, queue.NeedsAttention, queue.ReasonDependency)
	var err error
	r.client, err = ops.Open(t.Context(), r.Dir, ops.Options{})
	testrepo.Check(t, err)
	return r
}

func TestEachActionPicksItsOwnTasksOfABatch(t *testing.T) {
	r, ctx, batch := newBatchRig(t), t.Context(), ops.Selection{Batch: "b"}
	var told []queue.ID
	listener := ops.Listener{Decided: func(outcome ops.Outcome) { told = append(told, outcome.ID) }}
	want := func(code fault.Code, ids ...queue.ID) func(ops.Results, error) {
		return func(results ops.Results, err error) {
			t.Helper()
			if err != nil || results.Code != code || !slices.Equal(results.IDs, ids) || !slices.Equal(told, ids) {
				t.Fatalf("selected %v, told of %v, code %d, error %v; want %v, code %d", results.IDs, told, results.Code, err, ids, code)
			}
			told = nil
		}
	}
	want(fault.NoResult, r.ready, r.failed, r.heldUp)(r.client.Wait(ctx, batch, ops.WaitOptions{}, listener))
	want(fault.OK)(r.client.Reap(ctx, batch, listener))
	want(fault.OK, r.ready)(r.client.Merge(ctx, batch, ops.MergeOptions{}, listener))
	want(fault.OK, r.failed, r.heldUp)(r.client.Retry(ctx, batch, ops.RetryOptions{}, listener))
	want(fault.OK, r.heldUp, r.failed)(r.client.Cancel(ctx, batch, listener))
	want(fault.OK)(r.client.Reject(batch, "", listener))
	// One task's failure stops no other, and gives the code.
	want(fault.Usage, r.ready, r.outside)(r.client.Reject(ops.These(r.ready, r.outside), "", listener))
	r.Want(r.outside, queue.Rejected, "")
}

func TestARefusedSelectionChangesNoTask(t *testing.T) {
	r := newBatchRig(t)
	for name, selection := range map[string]ops.Selection{
		"nothing":          {},
		"an unknown id":    ops.These(r.ready, "nowhere"),
		"an unknown batch": {Batch: "nowhere", All: true},
		"ids and a batch":  {IDs: []string{string(r.ready)}, Batch: "b"},
	} {
		_, err := r.client.Merge(t.Context(), selection, ops.MergeOptions{}, ops.Listener{})
		if fault.CodeOf(err) != fault.Usage {
			t.Errorf("%s: got %v", name, err)
		}
	}
	r.Want(r.ready, queue.Ready, "")

	refusal := errors.New("not that one")
	veto := func(task *queue.Task) error { return map[queue.ID]error{r.heldUp: refusal}[task.ID] }
	_, err := r.client.Retry(t.Context(), ops.Selection{All: true}, ops.RetryOptions{Veto: veto}, ops.Listener{})
	if state := r.Task(r.failed).State; !errors.Is(err, refusal) || state != queue.Failed {
		t.Errorf("after a veto of a later task, the first is %s, and the error is %v", state, err)
	}
}
