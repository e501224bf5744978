package publish

import (
	"context"
	"fmt"

	"glider/internal/engine/merge"
	"glider/internal/engine/screen"
	"glider/internal/rules/commitmsg"
	"glider/internal/rules/inert"
	"glider/queue"
)

// readScreens comes before anything is said of the tasks. It takes them as they are stored, with their whole change.
func (q *request) readScreens(ctx context.Context, tasks []*queue.Task) (err error) {
	q.screens = map[queue.ID]screen.Task{}
	for _, task := range tasks {
		if q.screens[task.ID], err = screen.Of(ctx, q.p, task); err != nil {
			return err
		}
	}
	return nil
}

// message is the task's commit message, in which not even the user's title acts on the forge.
func (q *request) message(task *queue.Task) queue.Message {
	message := commitmsg.Of(task)
	message.Title = inert.Plain(q.screens[task.ID].Certain(message.Title))
	return message
}

// firstWords are those of the commit that brings a task to the branch.
func (q *request) firstWords(task *queue.Task) string {
	// The body is written once, so it cannot close the issue of a task that joins later.
	if issue := q.described(task).Closes; issue != "" {
		return q.message(task).String() + "\n\nCloses " + issue
	}
	return q.message(task).String()
}

// laterWords are those of a later round. Its title is left as it is, so that it fits whatever rule the project has.
func (q *request) laterWords(task *queue.Task) string {
	return q.message(task).String() + "\n\nThis revises the task's earlier commit."
}

// mergeMessage is that of a merge of the base.
func (q *request) mergeMessage(ctx context.Context) (string, error) {
	p, err := q.configured(ctx)
	if err != nil {
		return "", err
	}
	sign, err := merge.SignOff(ctx, p, q.Signoff)
	if err != nil {
		return "", err
	}
	return sign(fmt.Sprintf("Merge %s into %s\n", q.Base, q.Branch)), nil
}
