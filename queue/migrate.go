package queue

import "slices"

// migrate brings a task that was stored in an earlier format up to date, in memory.
func migrate(task *Task, format int) {
	if format < 3 {
		narrowTestGrant(task)
	}
}

// narrowTestGrant limits the accepted tests of a task that has not landed to those that it shows.
// Formats 1 and 2 stored `queue allow --change-tests` as may_change_tests, which covers every later finding too.
func narrowTestGrant(task *Task) {
	isGrant := func(event Event) bool { return event.Text == "allowed to change the tests" }
	hasLanded := task.State == Merged || task.State == Undone
	if hasLanded || !task.MayChangeTests || !slices.ContainsFunc(task.Events, isGrant) {
		return
	}
	task.MayChangeTests = false
	for _, finding := range task.WeakenedTests {
		task.AcceptedTests = append(task.AcceptedTests, AcceptedTest{Finding: finding, Result: task.Result})
	}
}
