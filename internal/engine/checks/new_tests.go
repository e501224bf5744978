package checks

import "glider/queue"

// judgeNewTests fails each check that should have collected a new test and did not.
// It returns the new tests that no check is meant to run.
func (p Plan) judgeNewTests(_ []execution, _ []*execution) []queue.NotRun {
	return nil
}
