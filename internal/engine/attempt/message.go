package attempt

import (
	"context"
	"fmt"

	"glider/internal/engine/merge"
	"glider/internal/engine/tasks"
	"glider/internal/lib/advice"
	"glider/internal/rules/briefing"
)

// tryMessage shows the message of a task that has passed to the project's hooks, while a repair can still replace it.
// The task is ready whatever they say, since a merge can be given another.
func (a *Attempt) tryMessage(ctx context.Context) {
	refusal, err := merge.TryMessage(ctx, a.Runner, a.Task)
	switch {
	case err != nil:
		a.Runner.Warn("its message could not be shown to the project's hooks: %v", err)
	case refusal == nil:
	case refusal.IsBroken:
		a.Runner.Warn("%v", refusal)
	default:
		a.refusedMessage = refusal
		a.Runner.Warn("%v; give another with %s", refusal, advice.On(advice.Merge, a.ID, advice.Message.As("TEXT")))
	}
}

// repairMessage asks the delegate for another message.
func (a *Attempt) repairMessage() error {
	refusal := a.refusedMessage
	a.Detail = refusal.Error()
	return tasks.Repair(a.Owned, fmt.Sprintf("Your change has passed, so leave its files as they are. "+
		"The project's %s hook refuses its commit message:\n\n%s\n\nThe hook said:\n\n%s\n\nPropose another message.",
		refusal.Event, briefing.Fence(merge.Message(a.Task, "", "")), briefing.Fence(refusal.Output)))
}
