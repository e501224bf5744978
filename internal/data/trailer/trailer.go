// Package trailer writes and reads the commit trailers that tie a commit to a task.
package trailer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/internal/rules/holds"
	"glider/internal/rules/outgoing"
	"glider/queue"
)

// Key is the name of a trailer.
type Key string

// The trailers.
const (
	Task    Key = "Glider-Task"
	Agent   Key = "Glider-Agent"
	Allowed Key = "Glider-Allowed-Path"
	Denied  Key = "Glider-Denied-Path"
	Skipped Key = "Glider-Checks-Skipped"
	// Tests marks a commit whose weakening of the tests was accepted.
	Tests Key = "Glider-Tests-Changed"
	// Secret marks a commit that adds a key or a token, with leave.
	Secret Key = "Glider-Secret"
	// Large names a large file that a commit adds, with leave.
	Large Key = "Glider-Large-File"
	Undo  Key = "Glider-Undo"
	// Other marks a commit that holds the user's own changes beside the task's.
	Other Key = "Glider-Other-Changes"
)

// Line returns the trailer with that value, which can start no other. A long one is folded.
func (k Key) Line(value string) string { return fold(string(k) + ": " + text.Inline(value)) }

// In returns the trailer's values in a commit.
func (k Key) In(commit git.Logged) (values []string) {
	for _, value := range commit.Trailers[strings.ToLower(string(k))] {
		values = append(values, k.unfold(value))
	}
	return values
}

// Lines returns a task's trailers. waiver is the reason for skipping its checks, or "".
func Lines(task *queue.Task, waiver string) []string {
	lines := []string{Task.Line(string(task.ID)), Agent.Line(cmp.Or(task.Agent, task.Adapter))}
	for _, path := range task.AllowedPaths {
		if !task.ReadOnly {
			lines = append(lines, Allowed.Line(string(path)))
		}
	}
	for _, path := range task.DeniedPaths {
		lines = append(lines, Denied.Line(string(path)))
	}
	if len(task.WeakenedTests) > 0 && len(holds.UnacceptedTests(task.Evidence, holds.GrantsOf(task))) == 0 {
		lines = append(lines, Tests.Line("accepted"))
	}
	if slices.ContainsFunc(task.Secrets, func(secret queue.Secret) bool { return secret.Accepted }) {
		lines = append(lines, Secret.Line("accepted"))
	}
	lines = append(lines, LargeFiles(task)...)
	if waiver != "" {
		lines = append(lines, Waiver(waiver))
	}
	return lines
}

// LargeFiles returns a trailer for each of a task's large files that has been accepted.
func LargeFiles(task *queue.Task) (lines []string) {
	for _, file := range task.LargeFiles {
		if file.Accepted {
			lines = append(lines, Large.Line(string(file.Path)))
		}
	}
	return lines
}

// Waiver returns the trailer that records why a commit's checks were skipped.
func Waiver(reason string) string {
	return Skipped.Line(strings.Join(strings.Fields(outgoing.New().Certain(reason)), " "))
}

// SnapshotSubject starts the message of every snapshot.
const SnapshotSubject = "Snapshot of task "

// SnapshotMessage returns the message of a snapshot of the task. Its subject tells one snapshot from another,
// even after a cherry-pick, and its trailers let any clone judge it.
func SnapshotMessage(task *queue.Task, editedFrom queue.Commit) string {
	subject := fmt.Sprintf("%s%s, attempt %d", SnapshotSubject, task.ID, task.Number)
	if editedFrom != "" {
		subject += fmt.Sprintf(", edited from %.12s", editedFrom)
	}
	return subject + "\n\n" + strings.Join(Lines(task, ""), "\n")
}
