package checks

import (
	"context"
	"path"
	"slices"
	"strings"

	"glider/internal/lib/shell"
	"glider/internal/lib/text"
	"glider/internal/proc/hermetic"
	"glider/internal/rules/coverage"
	"glider/verify"
)

var goTestCommand = text.Pattern(`^((go|\$\{GO\w*\}) test|gotestsum)( |$)`)

// getsGoCoverage reports whether a check runs `go test` in a way in which coverage cannot turn a failure into a pass.
func (c check) getsGoCoverage() (gets bool) {
	// With coverage, go prints something else for a package that has no tests.
	if c.Coverage != "" || strings.Contains(c.definition, "no test files") {
		return false
	}
	whole, _ := shell.Read(c.definition) // warnOfUnread names what could not be read
	for _, script := range whole.Within() {
		for _, command := range script.Commands {
			words := shell.Unwrap(command.Words)
			if !goTestCommand().MatchString(strings.Join(words, " ")) {
				continue
			}
			if isRead(command.Output) {
				return false
			}
			gets = gets || !slices.ContainsFunc(words, func(word string) bool { return !hermetic.IsMeasurable(word) })
		}
	}
	return gets
}

// isRead reports whether a command's output goes on to something that may judge it.
func isRead(output *shell.Output) bool {
	return output != nil && (output.Reader == nil || output.Reader.Words[0] != "tee" || isRead(output.Reader.Output))
}

// goPackages returns the packages of a tree to measure. It has none whose code asks whether it is measured,
// as a test does that then skips itself.
func (p Plan) goPackages(ctx context.Context, on *tree, checks []check) []string {
	if !slices.ContainsFunc(checks, check.getsGoCoverage) {
		return nil
	}
	packages := coverage.GoPackages(on, p.change.Paths)
	if len(packages) == 0 {
		return nil
	}
	asking, err := p.project.Repo.FilesWith(ctx, on.commit, "testing.CoverMode(")
	isOwnCode := func(file verify.Path) bool {
		return path.Ext(string(file)) == ".go" && !strings.Contains("/"+string(file), "/vendor/")
	}
	if err != nil || slices.ContainsFunc(asking, isOwnCode) {
		return nil
	}
	return packages
}
