package merge

import (
	"context"
	"slices"
	"strings"

	"glider/internal/data/trailer"
	"glider/internal/engine/project"
	"glider/internal/rules/commitmsg"
	"glider/internal/rules/outgoing"
	"glider/queue"
)

// Message returns the commit message for a task. written is the user's own, or "".
func Message(task *queue.Task, written, waiver string) string {
	return writtenOr(written, commitmsg.Of(task).String(), trailer.Lines(task, waiver))
}

// writtenOr puts the user's own message above the trailers, or the proposed one if they wrote none.
func writtenOr(written, proposed string, trailers []string) string {
	if strings.TrimSpace(written) == "" {
		return commitmsg.Proposed(proposed, trailers)
	}
	return commitmsg.Written(outgoing.New().Certain(written), trailers)
}

// SignOff returns what gives a whole message the user's sign-off, if they or the config ask for one.
func SignOff(ctx context.Context, p *project.Project, isAsked bool) (func(message string) string, error) {
	if !isAsked && !p.Config.Commit.Signoff {
		return func(message string) string { return message }, nil
	}
	user, err := p.Repo.Committer(ctx)
	return func(message string) string { return commitmsg.SignedOff(message, user) }, err
}

// signedOff returns the cars with messages that have any sign-off, so that the project's hooks see it.
func signedOff(ctx context.Context, p *project.Project, site Site, cars []Car) ([]Car, error) {
	if !slices.ContainsFunc(cars, func(car Car) bool { return car.Message != nil }) {
		return cars, nil
	}
	sign, err := SignOff(ctx, p, site.Signoff)
	cars = slices.Clone(cars)
	for i, car := range cars {
		if car.Message != nil {
			cars[i].Message = func(task *queue.Task) string { return sign(car.Message(task)) }
		}
	}
	return cars, err
}
