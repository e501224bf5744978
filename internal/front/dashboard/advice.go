package dashboard

import (
	"fmt"

	"glider/internal/lib/advice"
)

// pageTerms words advice by the page's own controls. What it has none for is left to the command line.
type pageTerms struct{}

var fieldLabels = map[advice.Field]string{
	advice.Adapter: "Adapter", advice.After: "After", advice.AllowedPaths: "Allowed paths", advice.BestOf: "Best of",
	advice.Checks: "Checks", advice.ReadOnly: "Read-only", advice.WithUncommitted: "Start from my uncommitted work",
	advice.Title: "Title", advice.Each: "For each", advice.Batch: "Batch", advice.Model: "Model",
	advice.NewBranch: "New branch", advice.Message: "Commit message",
}

var buttons = map[advice.Action]string{
	advice.Allow: "Grant", advice.Cancel: "Cancel", advice.Merge: "Merge", advice.Reject: "Reject",
	advice.Retry: "Retry", advice.Undo: "Undo", advice.Restore: "Restore",
	advice.OpenRequest: "Open a pull request", advice.SyncRequest: "Sync the pull request",
}

// acceptLabels has the button of each grant that accepts what the gate has found.
var acceptLabels = map[advice.Field]string{
	advice.ChangeTests: "Accept test changes",
	advice.Secret:      "Accept the secret",
	advice.LargeFile:   "Accept the large file",
}

func (pageTerms) Option(option advice.Option) string {
	label, isField := fieldLabels[option.Field]
	switch {
	case !isField:
		return "`" + advice.Shell.Option(option) + "` on the command line"
	case option.Literal() != "":
		return fmt.Sprintf("%s as “%s”", option.Literal(), label)
	}
	return "“" + label + "”"
}

func (pageTerms) Step(step advice.Step) string {
	switch step.Action {
	case advice.ListAgents:
		return "the Agents page"
	case advice.ListTasks:
		return "the overview"
	case advice.Queue:
		return "“New task”"
	case advice.Review, advice.Show, advice.Wait, advice.Why:
		return "the page of " + step.Subject
	}
	if label := buttonOf(step); label != "" {
		return fmt.Sprintf("“%s” on the page of %s", label, step.Subject)
	}
	return advice.Shell.Step(step)
}

func (t pageTerms) Do(step advice.Step) string {
	switch {
	case buttonOf(step) != "":
		return "press " + t.Step(step)
	case buttons[step.Action] == "":
		return "open " + t.Step(step)
	}
	return advice.Shell.Do(step)
}

// buttonOf returns "" also if the button's form lacks one of the step's options.
func buttonOf(step advice.Step) string {
	for _, option := range step.Options {
		if label, accepts := acceptLabels[option.Field]; accepts {
			return label
		}
		if option.Field == advice.Into || option.Field == advice.Target || option.Field == advice.Base {
			return ""
		}
		if step.Action == advice.Undo && (option.Field == advice.SkipChecks || option.Field == advice.Message) {
			return ""
		}
	}
	return buttons[step.Action]
}
