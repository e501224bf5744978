package report

import (
	"crypto/rand"
	"fmt"
	"html"
	"io"
	"strings"

	"glider/internal/engine/gate"
	"glider/internal/lib/text"
	"glider/internal/ops/ci"
)

// WithoutWorkflowCommands calls print while GitHub Actions is told to read nothing in the log as a command.
func (p Printer) WithoutWorkflowCommands(print func()) {
	token := rand.Text()
	fmt.Fprintf(p, "::stop-commands::%s\n", token)
	print()
	fmt.Fprintf(p, "::%s::\n", token)
}

var (
	annotationText     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	annotationProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotations prints a GitHub Actions annotation for each thing that did not pass.
func (p Printer) Annotations(run ci.Report) {
	const longest = 4000
	annotate := func(level, properties, title, message string) {
		message = strings.ToValidUTF8(message[:min(len(message), longest)], "")
		fmt.Fprintf(p, "::%s %stitle=%s::%s\n", level, properties, annotationProperty.Replace(text.Inline(title)),
			annotationText.Replace(text.Plain(message)))
	}
	for _, commit := range run.Commits {
		if commit.Standing == gate.NotCheckable {
			annotate("warning", "", "Glider scope", commitLine(commit))
		}
		if commit.Standing == gate.InScope && isDoubted(commit) {
			annotate("notice", "", "Glider gate", commitLine(commit))
		}
		if commit.IsRefused() && len(commit.Violations) == 0 {
			annotate("error", "", "Glider gate", commitLine(commit))
		}
		for _, path := range commit.Violations {
			annotate("error", "file="+annotationProperty.Replace(text.Inline(string(path)))+",", "Glider scope",
				commitLine(commit))
		}
	}
	for _, hold := range run.Holds {
		annotate("error", "", "Glider gate", hold.Detail)
	}
	for _, verifier := range run.Verifiers {
		if verifier.Status != ci.Passed {
			annotate("error", "", "Glider verifier "+verifier.Agent, strings.TrimSpace(verifier.Detail+"\n"+verifier.Answer))
		}
	}
}

// Summary writes a GitHub job summary. What others wrote is escaped inside HTML blocks, where markdown is not read.
func Summary(out io.Writer, run ci.Report) error {
	// A blank line would end the HTML block.
	escape := func(s string) string { return strings.ReplaceAll(html.EscapeString(text.Plain(s)), "\n", "&#10;") }
	mark := map[bool]string{true: "✅", false: "❌"}
	var summary strings.Builder
	fmt.Fprintf(&summary, "## %s Glider: %s\n\n", mark[run.Passed], conclusion(run))
	fmt.Fprintf(&summary, "<p>❔ %s</p>\n\n", ciRunsNoChecks)
	for _, commit := range run.Commits {
		icon := map[gate.Standing]string{
			gate.InScope: mark[true], gate.Refused: mark[false], gate.NotCheckable: "❔",
		}[commit.Standing]
		fmt.Fprintf(&summary, "<p>%s <code>%s</code></p>\n\n", icon, escape(commitLine(commit)))
	}
	for _, hold := range run.Holds {
		fmt.Fprintf(&summary, "<p>%s <code>%s</code></p>\n\n", mark[false], escape(hold.Detail))
	}
	for _, verifier := range run.Verifiers {
		fmt.Fprintf(&summary, "<p>%s <code>%s</code></p>\n\n<pre>%s</pre>\n\n",
			mark[verifier.Status == ci.Passed], escape(verifierLine(verifier)), escape(verifier.Answer))
	}
	_, err := io.WriteString(out, summary.String())
	return err
}
