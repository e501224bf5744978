package review

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"glider/internal/data/store"
	"glider/internal/engine/combine"
	"glider/internal/engine/project"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/queue"
)

// Attempt returns the task as it was in an attempt, which must have a result.
func Attempt(ctx context.Context, p *project.Project, task *queue.Task, number int) (*queue.Task, error) {
	all := slices.DeleteFunc(append(p.Store.Archived(task), task), func(then *queue.Task) bool {
		return then.Result == ""
	})
	i := slices.IndexFunc(all, func(then *queue.Task) bool { return then.Number == number })
	if i < 0 {
		return nil, noAttempt(task, number, all)
	}
	result, err := p.Repo.Resolve(ctx, string(all[i].Result))
	if err == nil && result == "" {
		err = fault.New(fault.NoResult, "git no longer has the result of attempt %d of task %s", number, task.ID).
			Next("see what the attempt did with %s", advice.On(advice.Logs, task.ID))
	}
	return all[i], err
}

func noAttempt(task *queue.Task, number int, others []*queue.Task) error {
	refusal := fault.New(fault.Usage, "task %s has no attempt %d", task.ID, number)
	if number >= 1 && number <= task.Number {
		refusal = fault.New(fault.NoResult, "attempt %d of task %s has no result", number, task.ID)
	}
	if len(others) == 0 {
		return refusal.Next("%s", advice.Do(advice.Why, task.ID))
	}
	var numbers []string
	for _, then := range others {
		numbers = append(numbers, strconv.Itoa(then.Number))
	}
	return refusal.Next("name an attempt that has a result: %s", strings.Join(numbers, ", "))
}

// OfAttempt is Look for any attempt, where 0 is the latest. It also returns the task as it was then.
func OfAttempt(ctx context.Context, p *project.Project, task *queue.Task, number int) (*queue.Task, Pending, error) {
	if number == 0 || number == task.Number {
		return task, Look(ctx, p, task), nil
	}
	then, err := Attempt(ctx, p, task, number)
	if err != nil {
		return nil, Pending{}, err
	}
	return then, asItStands(then), nil
}

// Since returns later as a change to the result of an earlier attempt.
// That result is first moved onto later's start, so that what the new start brought in is on both sides.
func Since(ctx context.Context, p *project.Project, task *queue.Task, later Pending, number int) (Pending, error) {
	if err := MustHaveResult(task); err != nil {
		return Pending{}, err
	}
	earlier, err := Attempt(ctx, p, task, number)
	if err != nil {
		return Pending{}, err
	}
	if earlier, err = afterRestacks(ctx, p, task, earlier); err != nil {
		return Pending{}, err
	}
	if earlier.Start == later.Start {
		later.Start = earlier.Result
		return later, nil
	}
	if p, err = p.For(ctx, task); err != nil {
		return Pending{}, err
	}
	change := combine.Change{Task: task, From: earlier.Start, To: earlier.Result}
	moved, conflicts, err := combine.Sketch(ctx, p, change, later.Start)
	if len(conflicts) > 0 {
		later.addNotice("attempt " + strconv.Itoa(number) + " conflicts with the new start in " + text.List(conflicts) +
			", so the diff there shows how that was resolved")
	}
	later.Start = moved
	return later, err
}

// afterRestacks returns the last attempt that is only the earlier one's result on another start.
// It has the shared files as they were really made again, which a review runs no command to do.
func afterRestacks(ctx context.Context, p *project.Project, task, earlier *queue.Task) (*queue.Task, error) {
	for _, next := range append(p.Store.Archived(task), task) {
		if next.Number <= earlier.Number || !project.IsRestack(next) || next.FollowUp.Result != earlier.Result {
			continue
		}
		// A result that is not the attempt's own snapshot has been edited or trimmed since.
		snapshot, err := p.Repo.Resolve(ctx, string(store.AttemptRef(task.ID, next.Number)))
		if err != nil {
			return nil, err
		}
		if snapshot != "" && snapshot == next.Result {
			earlier = next
		}
	}
	return earlier, nil
}
