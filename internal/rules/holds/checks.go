package holds

import (
	"fmt"

	"glider/internal/lib/text"
	"glider/queue"
)

// CheckFailure describes the first check that the change broke, or else one that fails without it too.
// It is "" if all passed.
func CheckFailure(results []queue.CheckResult) (failure string) {
	for _, result := range results {
		if result.Passed() || result.FailsOnBase && failure != "" {
			continue
		}
		failure = fmt.Sprintf("the check `%s` %s", text.Headline(result.Command, 80), DescribeCheck(result))
		if !result.FailsOnBase {
			break
		}
	}
	return failure
}

// DescribeCheck puts a result into words that follow its command.
func DescribeCheck(result queue.CheckResult) string {
	switch {
	case result.Problem != "":
		return text.Inline(result.Problem)
	case result.FailsOnBase:
		return fmt.Sprintf("failed with exit code %d, and already fails on the start, without this change", result.ExitCode)
	case result.ExitCode != 0:
		return fmt.Sprintf("failed with exit code %d", result.ExitCode)
	case result.Flaky:
		return "is flaky: it passed only after it had failed"
	}
	return "passed"
}
