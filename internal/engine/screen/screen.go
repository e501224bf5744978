// Package screen gathers what must not get into a task's commit message or its pull request.
package screen

import (
	"context"
	"fmt"

	"glider/internal/engine/project"
	"glider/internal/proc/git"
	"glider/internal/rules/outgoing"
	"glider/internal/rules/secrets"
	"glider/queue"
)

// Task is the screen for what is said of one task.
type Task struct {
	outgoing.Screen

	// ChangesEncrypted is true if its change is to an encrypted file, which any account of it would give away.
	ChangesEncrypted bool
}

// Of knows the task's request, its replies, and the encrypted files that its delegate could read.
func Of(ctx context.Context, p *project.Project, task *queue.Task) (Task, error) {
	screen := Task{Screen: outgoing.For(task)}
	read, _, err := p.Store.Replies(task)
	if err != nil {
		return Task{}, err
	}
	for _, reply := range read {
		screen.Screen = screen.Told(reply.Text)
	}
	known, err := Decrypted(ctx, p.Repo, task.Start, task.Result)
	if err != nil || !p.Repo.Decrypts() {
		return screen, err
	}
	screen.Screen = screen.Knowing(known...)
	changes, err := p.Repo.Changes(ctx, task.Start, task.Result)
	for _, change := range changes {
		if p.Repo.IsEncrypted(ctx, change.Before) || p.Repo.IsEncrypted(ctx, change.After) {
			screen.ChangesEncrypted = true
		}
	}
	return screen, err
}

// Decrypted returns what would give away the encrypted files of those commits.
func Decrypted(ctx context.Context, repo *git.Repo, commits ...queue.Commit) (known []secrets.Known, _ error) {
	texts, err := repo.DecryptedIn(ctx, commits...)
	if err != nil {
		return nil, fmt.Errorf("read the encrypted files, to keep their text private: %w", err)
	}
	for _, content := range texts {
		known = append(known, outgoing.InDecrypted(content)...)
	}
	return known, nil
}
