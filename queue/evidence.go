package queue

import "glider/verify"

// Evidence is what the gate has found out about one change.
type Evidence struct {
	Changed         []verify.Path                `json:"changed"          yaml:"changed,omitempty"`
	Violations      []verify.Path                `json:"violations"       yaml:"violations,omitempty"`
	ViolationCauses map[verify.Path]verify.Cause `json:"violation_causes" yaml:"violation_causes,omitempty"`
	// ViolationSummary says in one line what was done to those paths.
	ViolationSummary string `json:"-" yaml:"-"`
	// LargeFiles is the files that the change takes past LargestFile.
	LargeFiles []LargeFile `json:"large_files" yaml:"large_files,omitempty"`
	// Secrets is the keys and tokens that the change adds.
	Secrets []Secret `json:"secrets" yaml:"secrets,omitempty"`
	// Unfiltered is the files that are not stored as their filter would store them.
	Unfiltered []Unfiltered `json:"-" yaml:"unfiltered,omitempty"`
	// Unresolved lists the files that still have Glider's conflict markers.
	Unresolved   []verify.Path `json:"-"             yaml:"unresolved,omitempty"`
	CheckResults []CheckResult `json:"check_results" yaml:"check_results,omitempty"`
	// ChecksReported is true while CheckResults is only the word of a cluster worker.
	ChecksReported bool `json:"-" yaml:"checks_reported,omitempty"`
	// Passed identifies the trees, commands and setup inputs with which the checks passed.
	Passed string `json:"-" yaml:"passed,omitempty"`
	// HookPassed does the same for the project's pre-commit hook.
	HookPassed string `json:"-" yaml:"hook_passed,omitempty"`
	// WeakenedTests has a line for each way in which the change weakens the tests. It stays once that is accepted.
	WeakenedTests []string `json:"weakened_tests" yaml:"weakened_tests,omitempty"`
	// WeakenedDigests identifies, for a line that does not tell all of its finding, the rest of it.
	WeakenedDigests map[string]string `json:"-"        yaml:"weakened_digests,omitempty"`
	// OldTests is the checks that fail with the start's tests. Each has a line in WeakenedTests.
	OldTests []OldTests `json:"old_tests" yaml:"old_tests,omitempty"`
	Observed `yaml:",inline"`
	// MeasuredOn is the commit in whose files Untested counts its lines. At a merge that may not be the task's result.
	MeasuredOn Commit           `json:"-" yaml:"measured_on,omitempty"`
	Verdicts   []VerifierResult `json:"verdicts" yaml:"verdicts,omitempty"`
	// Unverified is why a verifier did not pass the change.
	Unverified *Hold `json:"-" yaml:"unverified,omitempty"`
	// Proven is true if the task's result has passed the whole gate.
	Proven bool `json:"proven" yaml:"proven,omitempty"`
}

// Update takes over what the gate has found of the same change on another start.
// What describes the task's own result stays as it is.
func (e *Evidence) Update(found Evidence) {
	found.Changed = e.Changed
	found.Violations = e.Violations
	found.ViolationCauses = e.ViolationCauses
	found.Proven = e.Proven
	*e = found
}

// Unfiltered is a file that may not land in the form in which it is stored.
type Unfiltered struct {
	Path verify.Path `yaml:"path"`
	// Why gives the cause, and the way on.
	Why string `yaml:"why"`
}

// Hold is one reason why a change may not land.
type Hold struct {
	Reason Reason `json:"reason" yaml:"reason"`
	// Detail explains it to a person.
	Detail string `json:"detail" yaml:"detail,omitempty"`
}

// AcceptedTest is one finding of weakened tests that the user has accepted, and the result in which they saw it.
type AcceptedTest struct {
	Finding string `json:"finding" yaml:"finding"`
	Result  Commit `json:"result"  yaml:"result"`
	// Digest is the finding's entry in WeakenedDigests.
	Digest string `json:"-" yaml:"digest,omitempty"`
}

// CheckResult is the outcome of one check, as Glider saw it.
type CheckResult struct {
	Command string `json:"command"   yaml:"command"`
	// Dir is the folder that it ran in, or "" for the top.
	Dir      verify.Path `json:"dir" yaml:"dir,omitempty"`
	ExitCode int         `json:"exit_code" yaml:"exit_code"`
	// Output is the end of what the command printed, after its first failure if it had one.
	Output string `json:"output" yaml:"output,omitempty"`
	// Problem says what is wrong that the exit code does not show, in words that follow the command.
	Problem string `json:"problem" yaml:"problem,omitempty"`
	// Lacked says what the sandbox kept from a failed check, and what opens it, in words that follow the command.
	Lacked string `json:"lacked" yaml:"lacked,omitempty"`
	// FailsOnBase is true for a failed check that also fails without the change.
	FailsOnBase bool `json:"fails_on_base" yaml:"fails_on_base,omitempty"`
	// AllowedFailures is set for a check that passes although it exited with a failure, as only these tests failed.
	AllowedFailures []string `json:"allowed_failures,omitempty" yaml:"allowed_failures,omitempty"`
	// Flaky is true for a pass that came after a failure. Output is then the failure's.
	Flaky bool `json:"flaky" yaml:"flaky,omitempty"`
	// Tests is how many tests the command said that it ran.
	Tests int `json:"tests" yaml:"tests,omitempty"`
	// Skipped is how many more it said that it skipped.
	Skipped int `json:"skipped" yaml:"skipped,omitempty"`
	// TestsGained is how many more it ran than on the start. It is nil if the two were not compared.
	TestsGained *int `json:"tests_gained" yaml:"tests_gained,omitempty"`
	// The attempt's log has all that the command printed, from byte LogFrom up to LogTo. Both are 0 if that is not known.
	LogFrom int64 `json:"log_from" yaml:"log_from,omitempty"`
	LogTo   int64 `json:"log_to"   yaml:"log_to,omitempty"`
}

// Passed reports whether the check lets the change through.
func (r CheckResult) Passed() bool {
	return (r.ExitCode == 0 || len(r.AllowedFailures) > 0) && r.Problem == ""
}

// WithoutLog returns the result for a task whose log does not have its output.
func (r CheckResult) WithoutLog() CheckResult {
	r.LogFrom, r.LogTo = 0, 0
	return r
}

// NotPassedOn starts the note on a task's environment that lists the variables for which it had no use.
const NotPassedOn = "not passed on to every command, as `env` does not name them: "

// VerifierResult is what one verifier agent concluded.
type VerifierResult struct {
	Agent   string         `json:"agent"   yaml:"agent"`
	Verdict verify.Verdict `json:"verdict" yaml:"verdict"`
	Answer  string         `json:"answer"  yaml:"answer,omitempty"`
}
