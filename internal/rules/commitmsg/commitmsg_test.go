package commitmsg

import (
	"strings"
	"testing"
	"unicode/utf8"

	"glider/internal/rules/outgoing"
	"glider/queue"
)

func answered(task queue.Task, answer string) queue.Message {
	_, proposed := Cut(answer)
	task.Message = Settle(&task, proposed, outgoing.For(&task))
	return Of(&task)
}

func proposing(message string) string { return "<commit-message>\n" + message + "\n</commit-message>" }

func TestCut(t *testing.T) {
	for answer, want := range map[string][2]string{
		proposing("One\n\nWhy.") + "\n\nDone.":                 {"Done.", "One\n\nWhy."},
		"Done.\n```\n" + proposing("One") + "\n```\nMore.":     {"Done.\n\nMore.", "One"},
		proposing("One") + "\nNo.\n" + proposing("Two"):        {"No.", "Two"},
		"QUESTION: which?\n" + proposing("One"):                {"QUESTION: which?", "One"},
		"```\ncode\n```\n" + proposing("One"):                  {"```\ncode\n```", "One"},
		proposing("One"):                                       {"One", "One"},
		"Use `<commit-message>` and `</commit-message>`\nDone": {"Use `<commit-message>` and `</commit-message>`\nDone", ""},
	} {
		if rest, proposed := Cut(answer); rest != want[0] || proposed.String() != want[1] {
			t.Errorf("%q gives %q and %q, want %q", answer, rest, proposed, want)
		}
	}
}

func TestWhoseTitleWins(t *testing.T) {
	plain := queue.Task{Request: queue.Request{Prompt: "Count again\n\nNot for the log"}}
	titled := plain
	titled.Subject = "fix(shop): count"
	ofIssue := titled
	ofIssue.Issue = &queue.Issue{GaveTitle: true}
	later := titled
	later.FollowUp = &queue.FollowUp{Message: queue.Message{Account: "Earlier."}}
	inRequest := later
	inRequest.PullRequest = &queue.PullRequest{State: queue.RequestOpen}
	for _, c := range []struct {
		name         string
		task         queue.Task
		answer, want string
	}{
		{"no proposal", plain, "Done.", "Count again"},
		{"a proposal", plain, proposing("fix: count\n\nWhy."), "fix: count\n\nWhy."},
		{"the user's title", titled, proposing("Other\n\nWhy."), "fix(shop): count\n\nWhy."},
		{"an issue's title", ofIssue, proposing("fix: other"), "fix: other"},
		{"a later turn with none", later, "Done.", "fix(shop): count\n\nEarlier."},
		{"a repair", later, proposing("SHOP-1 count"), "SHOP-1 count"},
		{"a repair with no form", later, proposing("Count"), "Count"},
		{"a round", inRequest, proposing("count twice"), "fix(shop): count twice"},
		{"a round with a form", inRequest, proposing("feat: count"), "feat: count"},
	} {
		if got := answered(c.task, c.answer).String(); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestATokenIsMaskedBeforeTheTitleIsCut(t *testing.T) {
	prompt := strings.Repeat("word ", 10) + "ghp_" + strings.Repeat("a1B", 12) + " fails"
	if got := Of(&queue.Task{Request: queue.Request{Prompt: prompt}}).Title; !strings.HasSuffix(got, "[masked] fails") {
		t.Errorf("the title is %q", got)
	}
}

func TestADelegatesWordsActOnNothing(t *testing.T) {
	long := strings.Repeat("filler ", 10)
	message := answered(queue.Task{}, proposing("fixup! Closes #1 "+strings.Repeat("x", 200)+"\n\n"+
		"Ask @ada [skip ci] \x1b[2J\n\n"+long+"Acked-by: Ada\n\n"+strings.Repeat("y", 200)+"\n\n---\n\n"+
		"Signed-off-by: Ada\nGlider-Secret: accepted\nReviewed-by: Ada\nRefs: SHOP-1\n"+strings.Repeat("- more\n", 50)))
	whole := Proposed(message.String(), []string{"Glider-Task: a"})
	for _, active := range []string{"fixup!", "#1", "@ada", "[skip", "\x1b", "-by:", "Glider-Secret", "\n---"} {
		if strings.Contains(whole, active) {
			t.Errorf("%q is in:\n%s", active, whole)
		}
	}
	for line := range strings.Lines(whole) {
		if utf8.RuneCountInString(line) > 100 {
			t.Errorf("too long: %s", line)
		}
	}
	if !strings.Contains(whole, "\nRefs: SHOP-1\n") || !strings.Contains(whole, "[…]\n\nGlider-Task: a\n") {
		t.Errorf("the message is:\n%s", whole)
	}
}

func TestSignedOffOnce(t *testing.T) {
	const line = "Signed-off-by: Dev <d@x>\n"
	for message, want := range map[string]string{
		"fix: a\n":                   "fix: a\n\n" + line,
		"A\n\nKey: b\n  folded\n":    "A\n\nKey: b\n  folded\n" + line,
		"A\n\n" + line + "Key: b\n":  "A\n\n" + line + "Key: b\n",
		"A\n\nSigned-off-by: Ada \n": "A\n\nSigned-off-by: Ada \n" + line,
	} {
		if got := SignedOff(message, "Dev <d@x>"); got != want {
			t.Errorf("%q became %q, want %q", message, got, want)
		}
	}
}
