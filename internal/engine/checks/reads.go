package checks

import (
	"slices"
	"strings"

	"glider/internal/data/config"
	"glider/internal/lib/shell"
	"glider/internal/lib/text"
)

var (
	// namesAncestor finds a revision such as HEAD~2 or @^, and not HEAD^{tree}.
	namesAncestor = text.Pattern(`(\bHEAD|(^|[\s"'=.])@)(~|\^($|[^{]))`)
	messageLinter = text.Pattern(`\b(commitlint|gitlint|(cz|cog|convco) check|conform enforce)( |$)`)
	// readsOneMessage finds the options with which git reads no message but the first.
	readsOneMessage = text.Pattern(`(^| )(-1|-n ?1|--max-count[= ]1|--count|--no-walk)( |$)`)
)

// readsChange reports whether the check's text shows that it depends on the change, and not only on the tree.
func (c check) readsChange() bool {
	return c.view != config.Committed || strings.Contains(c.definition, "GLIDER_BASE") || readsHistory(c.definition)
}

// readsHistory reports whether a definition looks at the commits below HEAD.
// No watch can tell that, as git opens them too for a build that only asks for its version.
func readsHistory(definition string) bool {
	if namesAncestor().MatchString(definition) {
		return true
	}
	whole, _ := shell.Read(definition) // a run of the check names what could not be read
	return slices.ContainsFunc(whole.Within(), func(script shell.Script) bool {
		return slices.ContainsFunc(script.Commands, walksHistory)
	})
}

func walksHistory(c *shell.Command) bool {
	if c.OnlyPrints() {
		return false
	}
	command, arguments := gitCommand(c.Words)
	if !slices.Contains([]string{"log", "shortlog", "rev-list", "whatchanged"}, command) {
		return messageLinter().MatchString(strings.Join(c.Words, " "))
	}
	options := strings.Join(arguments, " ")
	isFiltered := strings.Contains(options, "--skip") || strings.Contains(options, "--grep")
	return isFiltered || !readsOneMessage().MatchString(options)
}
