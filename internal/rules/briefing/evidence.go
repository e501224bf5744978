package briefing

import (
	"fmt"
	"strings"

	"glider/internal/lib/text"
	"glider/internal/rules/seen"
	"glider/queue"
)

// LargeFiles asks for the files to be taken out. It is "" if there are none.
func LargeFiles(files []queue.LargeFile) string {
	const mostListed = 100
	if len(files) == 0 {
		return ""
	}
	var names strings.Builder
	for _, file := range files[:min(len(files), mostListed)] {
		fmt.Fprintln(&names, file)
	}
	return fmt.Sprintf("\nThese files are too large to land. Delete any that a build or a test left. "+
		"If the task needs one, stop and ask.\n\n%s\n", Fence(names.String()))
}

// OldTests words the checks that fail with the start's tests, with their output.
func OldTests(all []queue.OldTests) string {
	var told strings.Builder
	for _, old := range all {
		printed := "$ " + old.Command + "\n" + old.Output
		if len(old.Tests) > 0 {
			printed = "Failing: " + text.List(old.Tests) + "\n" + printed
		}
		fmt.Fprintf(&told, "\nWith the tests as they were before the change, this check fails:\n\n%s\n", Fence(printed))
	}
	return told.String()
}

// Notes words what the checks saw and did not see. It is "" if there is nothing to say.
func Notes(evidence queue.Evidence) string {
	var lines strings.Builder
	for _, note := range seen.Notes(evidence) {
		fmt.Fprintln(&lines, note)
	}
	if lines.Len() == 0 {
		return ""
	}
	return fmt.Sprintf("\nGlider also noted this, which refuses nothing:\n\n%s\n", Fence(lines.String()))
}

// Checked tells a verifier what the checks leave in doubt. It is "" if they ran, and leave nothing.
func Checked(evidence queue.Evidence) string {
	told := OldTests(evidence.OldTests) + Notes(evidence)
	if len(evidence.CheckResults) == 0 {
		told = "\nNo check has run on this change.\n" + told
	}
	return strings.TrimSpace(told)
}
