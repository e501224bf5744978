package checks

import (
	"glider/internal/engine/runner"
	"glider/internal/lib/text"
	"glider/internal/rules/testdiff"
)

// warnOfUnread names the shell text of each check that does not parse.
func (p Plan) warnOfUnread(r *runner.Runner) {
	for _, c := range p.checks {
		for _, unread := range testdiff.UnreadIn(p.trees.change(), c.asText()) {
			r.Warn("the check `%s` is partly unread, as %s does not parse (%s); every file that it names counts as part "+
				"of the check, but it may run others: fix its syntax, or review what it runs",
				text.Headline(c.Run, 60), text.Inline(unread.Name), text.Headline(unread.Cause, 120))
		}
	}
}
