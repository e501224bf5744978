package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"glider/internal/engine/tasks"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/ops/board"
	"glider/internal/rules/holds"
	"glider/queue"
)

// toolTerms words advice for a caller that has this server's tools, and perhaps a shell.
type toolTerms struct{}

var toolOf = map[advice.Action]string{
	advice.Allow: "allow", advice.Cancel: "cancel", advice.ListAgents: "list_agents", advice.ListTasks: "status",
	advice.Merge: "merge", advice.Queue: "delegate", advice.Reject: "reject", advice.Review: "result",
	advice.Show: "result", advice.Wait: "wait", advice.Why: "status",
	advice.Logs: "logs", advice.Reply: "reply", advice.Retry: "retry", advice.Verify: "verify",
	advice.Restore:     "retry with attempt",
	advice.OpenRequest: "pull_request", advice.SyncRequest: "pull_request with sync",
}

func (toolTerms) Option(option advice.Option) string {
	if value := option.Literal(); value != "" {
		return fmt.Sprintf("%s: %q", string(option.Field), value)
	}
	return string(option.Field)
}

func (t toolTerms) Step(step advice.Step) string {
	tool, isTool := toolOf[step.Action]
	if !isTool {
		return advice.Shell.Step(step) + " in a shell"
	}
	return "the tool " + t.call(tool, step)
}

func (t toolTerms) call(tool string, step advice.Step) string {
	words := tool
	if step.Subject != "" {
		words += " on " + step.Subject
	}
	for _, option := range step.Options {
		words += ", with " + t.Option(option)
	}
	return words
}

func (t toolTerms) Do(step advice.Step) string {
	if tool, isTool := toolOf[step.Action]; isTool {
		return "call " + t.call(tool, step)
	}
	return advice.Shell.Do(step) + " in a shell"
}

// explain says what happened and what to do next.
func explain(err error) string {
	what, next := fault.Explain(err, toolTerms{})
	if _, explained := errors.AsType[*fault.Error](err); !explained {
		next = "ask the user to run `glider doctor`"
	}
	if next == "" {
		return text.Safe(what)
	}
	return text.Safe(what + "\nNext: " + next)
}

// nextStep says which tool moves a task on, or which command where no tool does.
func nextStep(task *queue.Task, why tasks.Explanation) string {
	commands := strings.Join(advice.Commands(why.Next), ", or ")
	switch {
	case len(why.Holds) == 1 && !why.Holds[0].Until.IsZero():
		return "It met a usage limit, and goes on by itself at the time in detail if a worker is running. " +
			"Tell the user, and do not wait or delegate it again. In a shell: " + commands
	case why.Stuck:
		return "Waiting will not start it: deal with what detail names, or cancel it. In a shell: " + commands
	case task.State == queue.Queued && task.Interactive:
		return "No answer will come, so do not wait. Tell the user that it opens in a tmux window if this session is " +
			"inside tmux, and otherwise when they run `glider work --drain` in a terminal. Once they close it, " +
			"status shows the verdict on its diff."
	case task.State.InProgress() && task.Interactive:
		return "No answer will come: the user works with this delegate in a terminal. Tell them so, and do not wait. " +
			"Once they close it, status shows the verdict on its diff."
	case task.State.InProgress():
		return "It goes on in the background. Call wait for its result."
	case board.IsInReview(task):
		return "It waits for the reviewers of its pull request, so do not merge it. Give the user the address. " +
			"If they ask you to take up comments or failed CI, call pull_request with sync."
	case task.State == queue.Ready && task.PullRequest != nil:
		return "Its pull request lacks this result. If the user wants it pushed, call pull_request with sync."
	case task.State == queue.Ready && task.Target == "":
		return "Read the patch (result with include_diff), then merge with into or branch, reply with corrections, or reject."
	case task.State == queue.Ready && task.Number > 1:
		return "Read the patch (result with include_diff, or with since and the last attempt that you read), " +
			"then merge, reply with corrections, or reject."
	case task.State == queue.Ready:
		return "Read the patch (result with include_diff), then merge, reply with corrections, or reject."
	case task.State == queue.Done:
		return "There is nothing to merge. Check what matters in the answer (result has it) before you rely on it, " +
			"or reply to ask more."
	case task.State.Closed():
		return "Nothing: the task is closed."
	case holds.IsStopped(task):
		return stoppedStep(task, commands)
	}
	return "No tool moves it on. In a shell: " + commands
}

// stoppedStep gives the advice for the task's reason, and for each further hold that needs a grant of its own.
func stoppedStep(task *queue.Task, commands string) string {
	first := holds.RuleOf(task)
	next := cmp.Or(first.Advice,
		"Once the cause is fixed, retry it, or reject. logs has what it printed. In a shell: "+commands)
	for _, further := range holds.Grantable(task) {
		if further.Grant != first.Grant {
			next += "\nIt has another hold. " + further.Advice
		}
	}
	return next
}
