package githooks

import (
	"context"
	"fmt"
	"strings"

	"glider/internal/rules/commitmsg"
	"glider/queue"
	"glider/verify"
)

// Draft is a commit that is about to be made.
type Draft struct {
	// Content has its files.
	Parent, Content queue.Commit
	// Merged is its second parent, if it has one.
	Merged  queue.Commit
	Branch  queue.Branch
	Message string
}

const messageFile verify.Path = ".git/COMMIT_EDITMSG"

// Message returns the draft's message as prepare-commit-msg and commit-msg leave it. It may fail with a *Refusal.
// The worktree has the start's files and only the index has the change, so none of a task's code has a say.
func (h *Hooks) Message(ctx context.Context, draft Draft) (string, error) {
	message := draft.Message
	if !h.Has(PrepareMessage, CommitMessage) {
		return message, nil
	}
	s := repoState{files: h.start.commit, head: draft.Parent, staged: draft.Content, branch: draft.Branch}
	err := h.onStartsFiles(ctx, s, func(c *checkout) (err error) {
		source := "message"
		if draft.Merged != "" {
			source = "merge"
			if err := c.writeText(".git/MERGE_HEAD", string(draft.Merged)+"\n"); err != nil {
				return err
			}
		}
		if message, err = c.edit(ctx, PrepareMessage, draft.Message, source); err != nil {
			return err
		}
		message, err = c.edit(ctx, CommitMessage, message, "")
		return err
	})
	return message, err
}

// edit gives the message to one event's hooks.
func (c *checkout) edit(ctx context.Context, event Event, message, source string) (string, error) {
	if !c.Has(event) {
		return message, nil
	}
	if err := c.writeText(messageFile, message); err != nil {
		return "", err
	}
	result, err := c.run(ctx, event, "", strings.TrimSpace(fmt.Sprint(event.Command(), " -- ", messageFile, " ", source)))
	if err != nil {
		return "", err
	}
	if !result.Passed() {
		refusal := refusalOf(event, result)
		refusal.message = message
		return "", refusal
	}
	edited, err := c.readText(messageFile)
	if err != nil {
		result.Output = "it left no message to read: " + err.Error()
		return "", refusalOf(event, result)
	}
	sealed := commitmsg.Seal(edited, message)
	if sealed == "" {
		result.Output = "it left the message empty"
		return "", refusalOf(event, result)
	}
	return sealed, nil
}
