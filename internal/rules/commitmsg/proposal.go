package commitmsg

import (
	"cmp"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/internal/rules/outgoing"
	"glider/queue"
)

// The briefing names the tags in the middle of a line, so an answer that repeats it proposes nothing.
var proposal = text.Pattern(`(?ims)^[ \t]*<commit-message>(.*?)</commit-message>[ \t\r]*$`)

var fenceAtEnd = text.Pattern("(^|\n)```\\w*$")

// Cut takes a delegate's proposal out of its answer. If there are several, the last counts.
func Cut(answer string) (rest string, proposed queue.Message) {
	rest = answer
	for _, place := range slices.Backward(proposal().FindAllStringSubmatchIndex(answer, -1)) {
		if proposed.Title == "" {
			title, account, _ := strings.Cut(strings.TrimSpace(answer[place[2]:place[3]]), "\n")
			proposed = queue.Message{Title: title, Account: strings.TrimSpace(account)}
		}
		rest = without(rest, place[0], place[1])
	}
	rest = strings.TrimSpace(rest)
	if proposed.Title == "" {
		return answer, proposed
	}
	return cmp.Or(rest, proposed.String()), proposed
}

// without also takes out a code block that held nothing else. What stands before a place stays where it is.
func without(answer string, start, end int) string {
	before := strings.TrimRight(answer[:start], " \t\r\n")
	after := strings.TrimSpace(answer[min(end, len(answer)):])
	if isFenced := strings.Count(before, "```")%2 == 1 && fenceAtEnd().MatchString(before); isFenced {
		before = strings.TrimRight(fenceAtEnd().ReplaceAllString(before, ""), " \t\r\n")
		after = strings.TrimSpace(strings.TrimPrefix(after, "```"))
	}
	return before + "\n\n" + after
}

// Settle returns the message of an attempt whose delegate has proposed that one, which may be the zero value.
//
// The user's own title outranks the first turn's. A later turn's outranks both, or no repair could answer a hook.
func Settle(task *queue.Task, proposed queue.Message, screen outgoing.Screen) queue.Message {
	var earlier queue.Message
	if task.FollowUp != nil {
		earlier = task.FollowUp.Message
	}
	given := DefaultTitle(task, screen)
	settled := queue.Message{Title: title(screen.Mask(proposed.Title)), Account: account(screen.Retell(proposed.Account))}
	// A title may well be the prompt's first line, but nothing below that.
	if !strings.HasPrefix(strings.ToLower(task.Prompt), strings.ToLower(withoutForm(settled.Title))) {
		settled.Title = title(screen.Retell(proposed.Title))
	}
	switch {
	case settled.Title == "":
		settled = earlier
	case task.FollowUp == nil && HasOwnTitle(task), settled.Title == given:
		settled.Title = ""
	case task.PullRequest.IsOpen() && form().FindString(settled.Title) == "":
		settled.Title = title(form().FindString(cmp.Or(earlier.Title, given)) + settled.Title)
	}
	// What only this screen knows to hide has to stay hidden.
	if settled.Title == "" && given != DefaultTitle(task, outgoing.For(task)) {
		settled.Title = given
	}
	return settled
}

// form is what a convention puts before a title: "fix(shop): ", "net/http: ", "[shop] " or "SHOP-12 ".
var form = text.Pattern(`^(?:[\w/.-]+(?:\([^()]*\))?!?: |\[[^\[\]]+\]:? |[A-Z][A-Z0-9]+-\d+ )+`)

func withoutForm(title string) string { return form().ReplaceAllString(title, "") }
