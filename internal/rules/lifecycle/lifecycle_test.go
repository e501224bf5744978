package lifecycle

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"glider/internal/testkit/seeded"
	"glider/queue"
)

var update = flag.Bool("update", false, "write the state diagram into the docs")

func TestAnySeriesOfEventsKeepsATaskSound(t *testing.T) {
	seeded.Check(t, 500, func(t *rapid.T) {
		task := queue.Task{ID: "a", State: queue.Queued}
		for range 60 {
			r := rapid.SampledFrom(table).Draw(t, "kind")
			e := Event{Kind: r.kind, To: rapid.SampledFrom(slices.Concat(r.to, r.to, queue.States()[:3])).Draw(t, "to")}
			if rapid.Bool().Draw(t, "landing") {
				e.Landing = &queue.Landing{Branch: "main"}
			}
			next, err := Next(task, e)
			isUndo := task.State == queue.Merged && next.State == queue.Undone
			isRestore := e.Kind == Reopen && slices.Contains(states{queue.Cancelled, queue.Rejected}, task.State)
			switch {
			case err != nil && (next.State != task.State || next.Landing != task.Landing):
				t.Fatalf("a refused %s changed the task", e.Kind)
			case err == nil && task.State.Closed() && !isUndo && !isRestore:
				t.Fatalf("%s opened a task that was %s", e.Kind, task.State)
			case next.Landing == nil && (next.State == queue.Staged || next.State == queue.Merged):
				t.Fatalf("%s left a %s task with no landing", e.Kind, next.State)
			case next.State == queue.Running && task.State != queue.Queued && task.State != queue.Orphaned && err == nil:
				t.Fatalf("%s started a task that was %s", e.Kind, task.State)
			}
			task = next
		}
	})
}

func reachable(from queue.State, without Kind) states {
	reached := states{from}
	for i := 0; i < len(reached); i++ {
		for _, r := range table {
			if r.kind != without && slices.Contains(r.from, reached[i]) {
				reached = append(reached, slices.DeleteFunc(slices.Clone(r.to), func(to queue.State) bool { return slices.Contains(reached, to) })...)
			}
		}
	}
	return reached
}

func TestEveryStateIsReachedAndEveryOpenOneHasAWayOn(t *testing.T) {
	for _, state := range queue.States() {
		if !slices.Contains(reachable(queue.Queued, ""), state) {
			t.Errorf("no task becomes %s", state)
		}
		if ways := reachable(state, Land); !state.Closed() && (!slices.Contains(ways, queue.Ready) || !slices.Contains(ways, queue.Rejected)) {
			t.Errorf("a %s task can only become %s", state, ways)
		}
	}
}

// diagram draws the two groups of states as one box each, wherever a row has the whole group.
func diagram() string {
	names := func(all states) (shown []string) {
		rest := slices.Clone(all)
		for i, group := range []states{inHand, ended} {
			if !slices.ContainsFunc(group, func(state queue.State) bool { return !slices.Contains(all, state) }) {
				shown = append(shown, []string{"in_hand", "ended"}[i])
				rest = slices.DeleteFunc(rest, func(state queue.State) bool { return slices.Contains(group, state) })
			}
		}
		for _, state := range rest {
			shown = append(shown, string(state))
		}
		return shown
	}
	lines := []string{"stateDiagram-v2", "  [*] --> queued"}
	for i, group := range []states{inHand, ended} {
		lines = append(lines, fmt.Sprintf("  state %s {", []string{"in_hand", "ended"}[i]))
		for _, state := range group {
			lines = append(lines, "    "+string(state))
		}
		lines = append(lines, "  }")
	}
	for _, r := range table {
		for _, from := range names(r.from) {
			for _, to := range names(r.to) {
				lines = append(lines, fmt.Sprintf("  %s --> %s: %s", from, to, r.kind))
			}
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

func TestDocsHaveTheDiagram(t *testing.T) {
	const page, opening = "../../../docs/architecture.md", "```mermaid\n"
	content, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	before, rest, _ := strings.Cut(string(content), opening)
	drawn, after, _ := strings.Cut(rest, "```")
	if *update {
		drawn = diagram()
		if err := os.WriteFile(page, []byte(before+opening+drawn+"```"+after), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if drawn != diagram() {
		t.Error("the diagram does not match the table; run: go test ./internal/rules/lifecycle -update")
	}
}
