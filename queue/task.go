// Package queue defines a task, its file format, and the order in which tasks may start.
package queue

import (
	"encoding/json"
	"strings"
	"time"

	"glider/internal/lib/text"
	"glider/internal/rules/hosts"
	"glider/verify"
)

// ID names a task. It is safe in a file name and in a git ref.
type ID string

// Valid reports whether id has the form of a task id.
func (id ID) Valid() bool {
	return id != "" && len(id) <= 64 && id[0] != '-' &&
		strings.Trim(string(id), "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}

// Commit is the full hash of a git commit.
type Commit string

// Task is a request and all that has happened to it.
type Task struct {
	ID     ID     `json:"id"     yaml:"id"`
	State  State  `json:"state"  yaml:"state"`
	Reason Reason `json:"reason" yaml:"reason,omitempty"`
	// Detail explains the state to a person.
	Detail  string `json:"detail" yaml:"detail,omitempty"`
	Request `yaml:",inline"`
	Sender  string `json:"sender" yaml:"sender,omitempty"`
	// Name is what its plan calls the task, and Digest identifies what the plan said of it. Batch is the plan's name.
	Name   string `json:"name" yaml:"name,omitempty"`
	Digest string `json:"-"    yaml:"digest,omitempty"`
	// Conversation identifies the session of the primary that sent the task, if that is known.
	Conversation string `json:"conversation" yaml:"conversation,omitempty"`
	// Interactive is true if the delegate opens in a terminal, and so returns no answer.
	Interactive bool `json:"interactive" yaml:"interactive,omitempty"`
	// Copies lists the files in the config's `copy` that the task holds, as context or uncommitted work.
	// They keep it from a cluster.
	Copies []verify.Path `json:"-" yaml:"copies,omitempty"`
	// Filtered lists the files that an attempt on a cluster worker needed and lacked,
	// as a filter gives their content. They do the same.
	Filtered []verify.Path `json:"-" yaml:"filtered,omitempty"`
	// Group holds the ids of all candidates of a best-of run, this task's included.
	Group        []ID     `json:"group"         yaml:"group,omitempty"`
	GrantedTools []string `json:"granted_tools" yaml:"granted_tools,omitempty"`
	// GrantedHosts are open to the task's delegate, checks and verifiers, besides what the config opens.
	GrantedHosts []hosts.Destination `json:"granted_hosts" yaml:"granted_hosts,omitempty"`
	// AcceptedTests holds each finding of weakened tests that the user has accepted, in any attempt.
	AcceptedTests []AcceptedTest `json:"accepted_tests" yaml:"accepted_tests,omitempty"`
	// AcceptedSecrets holds the Digest of each Secret that the user has accepted, in any attempt.
	AcceptedSecrets []string `json:"-" yaml:"accepted_secrets,omitempty"`
	// AcceptedLargeFiles does the same for each LargeFile.
	AcceptedLargeFiles []string `json:"-" yaml:"accepted_large_files,omitempty"`
	// Workspace is the checkout that the task was queued from, which supplies its config and agents.
	Workspace string    `json:"workspace"  yaml:"workspace,omitempty"`
	CreatedAt time.Time `json:"created_at" yaml:"created_at"`
	// QueuedAt is the task's place in line, which a retry renews.
	QueuedAt time.Time `json:"queued_at" yaml:"queued_at"`
	Attempt  `yaml:",inline"`
	// Spending has an entry for each run of a model, in all attempts.
	Spending []Spend `json:"spending" yaml:"spending,omitempty"`
	// Repairs is how many of its repairs the task has used.
	Repairs int `json:"repairs" yaml:"repairs,omitempty"`
	// RepliesRead names the replies that have been given to the delegate.
	RepliesRead []string `json:"-" yaml:"replies_read,omitempty"`
	// Rank is the task's place among the candidates of its best-of run that passed, from 1. It is not stored.
	Rank    int      `json:"rank" yaml:"-"`
	Landing *Landing `json:"landing" yaml:"landing,omitempty"`
	Events  []Event  `json:"events"  yaml:"events,omitempty"`

	Issue       *Issue       `json:"issue"        yaml:"issue,omitempty"`
	PullRequest *PullRequest `json:"pull_request" yaml:"pull_request,omitempty"`
}

// Attempt is one run of a task.
type Attempt struct {
	Number     int       `json:"attempt"              yaml:"attempt"`
	StartedAt  time.Time `json:"started_at,omitzero"  yaml:"started_at,omitempty"`
	FinishedAt time.Time `json:"finished_at,omitzero" yaml:"finished_at,omitempty"`
	// StackedOn is the commit on which Start has the results of the tasks that this one comes after.
	StackedOn Commit `json:"-" yaml:"stacked_on,omitempty"`
	// FollowUp is set if the attempt goes on from an earlier one.
	FollowUp *FollowUp `json:"-" yaml:"follow_up,omitempty"`
	// Awaits is set if the attempt before this one met a limit, or an account that was paused.
	Awaits *Quota `json:"awaits" yaml:"awaits,omitempty"`
	// RestoredFrom is the earlier attempt whose result this one is, if no delegate ran for it.
	RestoredFrom int `json:"restored_from" yaml:"restored_from,omitempty"`
	// Resumed is true if Glider queued the attempt unasked, once a dependency no longer held the task up.
	Resumed bool `json:"-" yaml:"resumed,omitempty"`
	// WasReady is true if the attempt was ready when a dependency held it up.
	WasReady bool `json:"-" yaml:"was_ready,omitempty"`
	// Worktree is where the attempt ran. Once the attempt has ended, other tasks reuse the folder.
	Worktree string `json:"worktree" yaml:"worktree,omitempty"`
	// Machine is the name of the cluster worker that ran the attempt, or "" if it ran here.
	Machine string `json:"machine" yaml:"machine,omitempty"`
	Lease   Lease  `json:"-" yaml:"lease,omitempty"`
	// Start..Result is the change that is judged and landed.
	Start  Commit `json:"start"  yaml:"start,omitempty"`
	Result Commit `json:"result" yaml:"result,omitempty"`
	// BuiltOn holds the result that each dependency had when the attempt started.
	BuiltOn  map[ID]Commit `json:"built_on" yaml:"built_on,omitempty"`
	Evidence `yaml:",inline"`
	// Whole is set while only a part of the result is staged.
	Whole *Whole `json:"-" yaml:"whole,omitempty"`
	// Environment says which inherited variables were rewritten or dropped, and why. It holds no values.
	Environment []string `json:"environment" yaml:"environment,omitempty"`

	// Message is what the delegate proposed for its commit, screened. With no title, the task's own stands.
	Message Message `json:"-" yaml:"message,omitempty"`

	Answer  string `json:"answer"   yaml:"answer,omitempty"`
	Session string `json:"session"  yaml:"session,omitempty"`
	Usage   Usage  `json:"usage"    yaml:"usage,omitempty"`
	// SessionUsage is the delegate's own usage since its conversation began.
	SessionUsage Usage    `json:"-" yaml:"session_usage,omitempty"`
	DeniedTools  []string `json:"denied_tools" yaml:"denied_tools,omitempty"`
	// DeniedHosts are set only if the delegate came to nothing after it was refused them.
	DeniedHosts []hosts.Destination `json:"denied_hosts" yaml:"denied_hosts,omitempty"`
	Warnings    []string            `json:"warnings" yaml:"warnings,omitempty"`
}

// Lease identifies one attempt on one cluster worker. A result that comes back under any other is never judged.
type Lease string

// FollowUp is what an attempt takes over from the one before it.
type FollowUp struct {
	Start     Commit        `yaml:"start"`
	Result    Commit        `yaml:"result"`
	BuiltOn   map[ID]Commit `yaml:"built_on,omitempty"`
	Worktree  string        `yaml:"worktree,omitempty"`
	Lease     Lease         `yaml:"lease,omitempty"`
	Session   string        `yaml:"session,omitempty"`
	Answer    string        `yaml:"answer,omitempty"`
	Message   Message       `yaml:"message,omitempty"`
	Usage     Usage         `yaml:"usage,omitempty"`
	StackedOn Commit        `yaml:"stacked_on,omitempty"`
	// Restack moves the result onto a new start and judges it, with no delegate.
	Restack bool `yaml:"restack,omitempty"`
	// Unmoved has a restack keep its start, as when only a verifier is still to run.
	Unmoved bool `yaml:"unmoved,omitempty"`
	// Warnings are those of the result that is restacked.
	Warnings []string `yaml:"warnings,omitempty"`
	// DeniedTools are those of a turn that a limit cut short, which still count when it ends.
	DeniedTools []string `yaml:"denied_tools,omitempty"`
	// Evidence is what Glider has to tell the delegate.
	Evidence string `yaml:"evidence,omitempty"`
	// Rebase moves the work onto a new start, where Conflicts are the files that it does not fit.
	Rebase    bool          `yaml:"rebase,omitempty"`
	Conflicts []verify.Path `yaml:"conflicts,omitempty"`
}

// Landing says where a staged or merged task went.
type Landing struct {
	Branch Branch `json:"branch" yaml:"branch,omitempty"`
	// Commit is on the branch. It is empty while the task is staged.
	Commit Commit `json:"commit" yaml:"commit,omitempty"`
	// Change differs from its parent by exactly what the task landed. A user's own Commit may hold more.
	Change Commit `json:"change" yaml:"change,omitempty"`
	// ChecksSkipped is the reason given for landing without the checks.
	ChecksSkipped string `json:"checks_skipped" yaml:"checks_skipped,omitempty"`
	// Checkout is where the task was staged, and Head is the commit that it was at.
	Checkout string `json:"checkout" yaml:"checkout,omitempty"`
	Head     Commit `json:"head"     yaml:"head,omitempty"`
}

// Whole is a task's whole result, and the gate's ruling on it. The task gets it back if its staged part is discarded.
type Whole struct {
	Result   Commit `yaml:"result"`
	State    State  `yaml:"state"`
	Reason   Reason `yaml:"reason,omitempty"`
	Detail   string `yaml:"detail,omitempty"`
	Evidence `yaml:",inline"`
}

// Event puts a decision about a task on record.
type Event struct {
	At   time.Time `json:"at"   yaml:"at"`
	Text string    `json:"text" yaml:"text"`
}

// Title is the title that the task was given, or else the first line of its prompt. It is safe to print.
func (t *Task) Title() string {
	if t.Subject != "" {
		return text.Inline(t.Subject)
	}
	return text.Headline(t.Prompt, 72)
}

// MarshalJSON writes empty lists as [], so that scripts need no test for null.
func (t *Task) MarshalJSON() ([]byte, error) {
	type fields Task
	return json.Marshal(WithEmptyLists(fields(*t)))
}
