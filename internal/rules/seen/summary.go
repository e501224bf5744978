package seen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/queue"
)

// NoChecks is said of a change on which no check ran.
const NoChecks = "no checks ran"

// Tests says how many tests a check ran and skipped. It is "" if it told of none.
func Tests(result queue.CheckResult) string {
	switch {
	case result.Skipped > 0:
		return fmt.Sprintf("%s, %d skipped", text.Count(result.Tests, "test"), result.Skipped)
	case result.Tests > 0:
		return text.Count(result.Tests, "test")
	}
	return ""
}

// IsWaived reports whether the task was staged or merged with its checks skipped.
func IsWaived(task *queue.Task) bool { return task.Landing != nil && task.Landing.ChecksSkipped != "" }

// IsUnproven reports whether the task's change has got through the gate with no check to speak for it.
func IsUnproven(task *queue.Task) bool { return WhyUnproven(task) != "" }

// WhyUnproven says how that came about. It is "" for any other task.
func WhyUnproven(task *queue.Task) string {
	isThrough := task.State.AwaitsMerge() || task.State == queue.Merged
	if !isThrough || len(task.Changed) == 0 {
		return ""
	}
	return whyNoPass(task)
}

func whyNoPass(task *queue.Task) string {
	switch {
	case IsWaived(task):
		return "the checks were skipped"
	case len(task.CheckResults) == 0:
		return NoChecks
	}
	return ""
}

// Checks says in a few words what the checks have proven of a task that has got through the gate.
// reportedBy is the machine on whose word that rests, or "".
func Checks(task *queue.Task, reportedBy string) string {
	summary := text.Count(len(task.CheckResults), "check") + " passed"
	if reportedBy != "" {
		summary += " on " + reportedBy
	}
	summary = cmp.Or(whyNoPass(task), summary)
	if len(task.WeakenedTests) > 0 {
		summary += ", with weakened tests accepted"
	}
	return WithGaps(summary, task.Evidence)
}

// WithGaps adds to words about the checks what those did not see.
func WithGaps(words string, evidence queue.Evidence) string {
	if gaps := Gaps(evidence); gaps != "" {
		return words + "; " + gaps
	}
	return words
}

// Gaps says in one line what the checks did not see, but not where. It is "" if there is nothing to say.
func Gaps(evidence queue.Evidence) string {
	var texts []string
	for _, gap := range gapsOf(evidence) {
		texts = append(texts, gap.Text)
	}
	return strings.Join(texts, ", ")
}

func gapsOf(evidence queue.Evidence) []Note {
	// That no check ran says it already.
	if len(evidence.CheckResults) == 0 {
		evidence.Unchecked = nil
	}
	return slices.DeleteFunc(Notes(evidence), func(note Note) bool { return !note.IsGap })
}

// Tally counts the tasks that await a merge by what their checks did not see. It is "" if there is nothing to say.
func Tally(tasks []*queue.Task) string {
	var topics []string
	counts := map[string]int{}
	count := func(topic string) {
		counts[topic]++
		if counts[topic] == 1 {
			topics = append(topics, topic)
		}
	}
	for _, task := range tasks {
		if !task.State.AwaitsMerge() {
			continue
		}
		if IsUnproven(task) {
			count("no check run")
		}
		for _, gap := range gapsOf(task.Evidence) {
			count(gap.topic)
		}
	}
	if len(topics) == 0 {
		return ""
	}
	for i, topic := range topics {
		topics[i] = fmt.Sprintf("%d with %s", counts[topic], topic)
	}
	return "awaiting a merge: " + strings.Join(topics, ", ")
}

// OldTests returns the checks that fail with the start's tests, of those that are behind one of the findings.
func OldTests(evidence queue.Evidence, findings ...string) []queue.OldTests {
	return slices.DeleteFunc(slices.Clone(evidence.OldTests), func(old queue.OldTests) bool {
		return !slices.Contains(findings, old.Finding)
	})
}
