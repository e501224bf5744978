package holds

import (
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/queue"
)

// Grants is what the user has accepted of a change.
type Grants struct {
	// AnyTests accepts every weakening of the tests. It is asked for in advance.
	AnyTests bool
	// Tests are the findings that were accepted, and Result is the result that is being judged.
	Tests  []queue.AcceptedTest
	Result queue.Commit
	// Secrets holds the digests of accepted secrets.
	Secrets []string
	// LargeFiles holds the digests of accepted large files.
	LargeFiles []string
	// LargePaths accepts a large file whatever it holds. It is for paths as a commit's trailers spell them.
	LargePaths []string
	// AnyLargeFiles is for a change that only brings back what the history has.
	AnyLargeFiles bool
	// Waiver is the reason given for landing despite the checks and the verifiers.
	Waiver string
}

// GrantsOf returns what has been accepted of a task.
func GrantsOf(task *queue.Task) Grants {
	return Grants{
		AnyTests:   task.MayChangeTests,
		Tests:      task.AcceptedTests,
		Result:     task.Result,
		Secrets:    task.AcceptedSecrets,
		LargeFiles: task.AcceptedLargeFiles,
	}
}

// AcceptsSecret reports whether the secret may land.
func (g Grants) AcceptsSecret(secret queue.Secret) bool {
	return secret.Accepted || slices.Contains(g.Secrets, secret.Digest)
}

// AcceptsLargeFile reports whether the file may land.
func (g Grants) AcceptsLargeFile(file queue.LargeFile) bool {
	isNamed := slices.Contains(g.LargePaths, strings.TrimSpace(text.Inline(string(file.Path))))
	return g.AnyLargeFiles || isNamed || slices.Contains(g.LargeFiles, file.Digest)
}

// UnacceptedLargeFiles returns those that still hold the change.
func UnacceptedLargeFiles(evidence queue.Evidence, grants Grants) []queue.LargeFile {
	return slices.DeleteFunc(slices.Clone(evidence.LargeFiles), grants.AcceptsLargeFile)
}

// acceptsTest reports whether the user saw this finding: in this very result, or unchanged in an earlier one.
func (g Grants) acceptsTest(finding, digest string) bool {
	return g.AnyTests || slices.ContainsFunc(g.Tests, func(accepted queue.AcceptedTest) bool {
		isUnchanged := accepted.Result == g.Result || accepted.Digest == digest
		return accepted.Finding == finding && isUnchanged
	})
}

// UnacceptedTests returns the findings of weakened tests that still hold the change.
func UnacceptedTests(evidence queue.Evidence, grants Grants) []string {
	return slices.DeleteFunc(slices.Clone(evidence.WeakenedTests), func(finding string) bool {
		return grants.acceptsTest(finding, evidence.WeakenedDigests[finding])
	})
}
