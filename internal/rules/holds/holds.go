package holds

import (
	"cmp"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/internal/rules/briefing"
	"glider/queue"
)

// Of returns every hold in the evidence that is neither granted nor waived, the most pressing first.
// A change may land only if there is none.
func Of(evidence queue.Evidence, grants Grants) []queue.Hold {
	all := []queue.Hold{
		{Reason: queue.ReasonViolation, Detail: violations(evidence)},
		{Reason: queue.ReasonUnfiltered, Detail: unfiltered(evidence)},
		{Reason: queue.ReasonLargeFile, Detail: largeFiles(evidence, grants)},
		{Reason: queue.ReasonSecret, Detail: secrets(evidence, grants)},
		{Reason: queue.ReasonConflict, Detail: markers(evidence)},
		{Reason: queue.ReasonChecksFailed, Detail: CheckFailure(evidence.CheckResults)},
		{Reason: queue.ReasonWeakenedTests, Detail: weakenedTests(evidence, grants)},
	}
	all = slices.DeleteFunc(all, func(hold queue.Hold) bool { return hold.Detail == "" })
	if evidence.Unverified != nil {
		all = append(all, *evidence.Unverified)
	}
	return slices.DeleteFunc(all, func(hold queue.Hold) bool {
		return grants.Waiver != "" && RuleFor(hold.Reason).Waivable
	})
}

// OfRun returns what stops a task before the rest of the gate, or nil: its scope, a denial, then a question.
func OfRun(task *queue.Task) *queue.Hold {
	question := briefing.Question(task.Answer)
	switch {
	case len(task.Violations) > 0:
		return &queue.Hold{Reason: queue.ReasonViolation, Detail: violations(task.Evidence)}
	case len(task.DeniedTools) > 0:
		return &queue.Hold{Reason: queue.ReasonToolDenied, Detail: "the delegate was denied " + text.List(task.DeniedTools)}
	case len(task.DeniedHosts) > 0:
		detail := "the delegate could not connect to " + text.List(task.DeniedHosts) + ", which the sandbox keeps closed"
		return &queue.Hold{Reason: queue.ReasonHostDenied, Detail: detail}
	case question != "":
		return &queue.Hold{Reason: queue.ReasonQuestion, Detail: briefing.Asks(question)}
	}
	return nil
}

// Summary puts several holds into one line.
func Summary(all []queue.Hold) string {
	var details []string
	for _, hold := range all {
		details = append(details, hold.Detail)
	}
	return strings.Join(details, "; and ")
}

func violations(evidence queue.Evidence) string {
	if len(evidence.Violations) == 0 {
		return ""
	}
	return cmp.Or(evidence.ViolationSummary, "changed "+text.List(evidence.Violations)+" (out of scope)")
}

func largeFiles(evidence queue.Evidence, grants Grants) string {
	held := Names(UnacceptedLargeFiles(evidence, grants))
	if len(held) == 0 {
		return ""
	}
	return "it adds " + text.Count(len(held), "large file") + ": " + text.List(held)
}

// Names spells each file with its size.
func Names(files []queue.LargeFile) []string {
	names := []string{}
	for _, file := range files {
		names = append(names, file.String())
	}
	return names
}

func secrets(evidence queue.Evidence, grants Grants) string {
	var held []string
	for _, secret := range evidence.Secrets {
		if !grants.AcceptsSecret(secret) {
			held = append(held, secret.String())
		}
	}
	if len(held) == 0 {
		return ""
	}
	return "it adds " + text.List(held)
}

func markers(evidence queue.Evidence) string {
	if len(evidence.Unresolved) == 0 {
		return ""
	}
	return "conflict markers are left in " + text.List(evidence.Unresolved)
}

func weakenedTests(evidence queue.Evidence, grants Grants) string {
	const mostSpelt = 3
	findings := UnacceptedTests(evidence, grants)
	if len(findings) == 0 {
		return ""
	}
	if len(findings) > mostSpelt {
		findings = append(findings[:mostSpelt], "and more")
	}
	return "it weakens the tests: " + strings.Join(findings, "; ")
}
