package dashboard

import (
	"encoding/json"
	"slices"

	"glider/internal/engine/tasks"
	"glider/internal/lib/advice"
	"glider/internal/rules/commitmsg"
	"glider/internal/rules/holds"
	"glider/internal/rules/seen"
	"glider/queue"
)

// shownTask is a task's own JSON, and under two more keys what the page may offer for it, and its evidence in words.
type shownTask struct {
	task   *queue.Task
	offers offers
	words  words
}

// words is what the page says of a task's checks, so that it says what every other front does.
type words struct {
	// Tests has the count of each check result.
	Tests []string    `json:"tests"`
	Notes []seen.Note `json:"notes"`
	// Unproven says why no check speaks for a change that has got through the gate, or is "".
	Unproven string `json:"unproven"`
}

func wordsOf(task *queue.Task) words {
	said := words{Tests: []string{}, Notes: seen.Notes(task.Evidence), Unproven: seen.WhyUnproven(task)}
	for _, result := range task.CheckResults {
		said.Tests = append(said.Tests, seen.Tests(result))
	}
	return said
}

// offers tells the page which controls a task gets, so that its scripts need not know why.
type offers struct {
	// Actions has the route of each. Likeliest is that of the task's first next step, or "".
	Actions   []string `json:"actions"`
	Likeliest string   `json:"likeliest"`
	// InScopeOnly is true if a merge would land only the part that is in scope.
	InScopeOnly bool `json:"in_scope_only"`
	// Widen is true if paths, tools or hosts would help. Accept has each other grant that the task needs.
	Widen  bool         `json:"widen"`
	Accept []acceptance `json:"accept"`
	// UnacceptedTests are those of the task's weakened tests that still hold it.
	UnacceptedTests []string `json:"unaccepted_tests"`
	// Judged is the result that all of this is about. It lacks any edits in the review worktree.
	Judged queue.Commit `json:"judged"`
	// Message is what a merge would commit, unless the user writes another.
	Message string `json:"message"`
}

// acceptance is a grant that accepts what the gate has found.
type acceptance struct {
	Field    advice.Field `json:"field"`
	Label    string       `json:"label"`
	Findings []string     `json:"findings"`
}

var routeOf = map[advice.Action]string{
	advice.Allow: "allow", advice.Cancel: "cancel", advice.Merge: "merge", advice.OpenRequest: "publish",
	advice.Reject: "reject", advice.Reply: "reply", advice.Restore: "restore", advice.Retry: "retry",
	advice.SyncRequest: "sync", advice.Undo: "undo",
}

// show takes the task as the gate left it.
func show(task *queue.Task) shownTask {
	offered := offers{
		Actions:         []string{},
		Likeliest:       routeOf[tasks.NextSteps(task)[0].Action],
		InScopeOnly:     holds.HasPartInScope(task),
		Accept:          []acceptance{},
		UnacceptedTests: append([]string{}, holds.UnacceptedTests(task.Evidence, holds.GrantsOf(task))...),
		Judged:          task.Result,
		Message:         commitmsg.Preview(task),
	}
	for _, action := range tasks.Actions(task) {
		offered.Actions = append(offered.Actions, routeOf[action])
	}
	for _, rule := range holds.Grantable(task) {
		if rule.Widens() {
			offered.Widen = true
			continue
		}
		offered.Accept = append(offered.Accept, acceptance{
			Field: rule.Grant, Label: acceptLabels[rule.Grant], Findings: holds.LiftedBy(rule.Grant, task),
		})
	}
	return shownTask{task: task, offers: offered, words: wordsOf(task)}
}

// MarshalJSON joins them by hand, as a struct that embedded the task would take over its MarshalJSON.
func (s shownTask) MarshalJSON() ([]byte, error) {
	fields, err := s.task.MarshalJSON()
	if err != nil {
		return nil, err
	}
	more, err := json.Marshal(struct {
		Offers offers `json:"offers"`
		Words  words  `json:"words"`
	}{s.offers, s.words})
	if err != nil {
		return nil, err
	}
	return slices.Concat(fields[:len(fields)-1], []byte(","), more[1:]), nil
}
