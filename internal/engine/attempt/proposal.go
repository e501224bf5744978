package attempt

import (
	"context"

	"glider/internal/engine/screen"
	"glider/internal/proc/adapter"
	"glider/internal/rules/briefing"
	"glider/internal/rules/commitmsg"
	"glider/queue"
)

// commitBrief is what the delegate needs in order to propose a message. It is nil if the delegate is not asked for one.
func (a *Attempt) commitBrief(ctx context.Context) (*briefing.Commit, error) {
	const mostSubjects = 10
	if a.ReadOnly || a.Interactive || adapter.IsShell(a.Adapter) {
		return nil, nil
	}
	subjects, err := a.Project.Repo.Subjects(ctx, a.Start, mostSubjects)
	brief := &briefing.Commit{}
	for _, subject := range subjects {
		brief.Subjects = append(brief.Subjects, a.Runner.Secrets.Mask(subject))
	}
	soFar := *a.Task
	if a.FollowUp != nil {
		soFar.Message = a.FollowUp.Message
	}
	brief.SoFar = commitmsg.Of(&soFar)
	brief.HasOwnTitle = commitmsg.HasOwnTitle(a.Task)
	return brief, err
}

// settleMessage works out what the result's commit will say.
func (a *Attempt) settleMessage(ctx context.Context, answer string) error {
	private, err := screen.Of(ctx, a.Project, a.Task)
	if err != nil {
		return err
	}
	if finder := a.Runner.Secrets; finder != nil {
		private.Screen = private.Knowing(finder.Known...)
	}
	_, proposed := commitmsg.Cut(answer)
	a.Message = commitmsg.Settle(a.Task, proposed, private.Screen)
	if private.ChangesEncrypted {
		a.Message = queue.Message{Title: a.Message.Title}
	}
	return nil
}
