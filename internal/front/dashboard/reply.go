package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/adapter"
	"glider/queue"
	"glider/verify"
)

// comment is a remark on one line of a diff.
type comment struct {
	Path verify.Path `json:"path"`
	// Line counts in the file as it was if the line was Removed, and else in the result.
	Line    int    `json:"line"`
	Removed bool   `json:"removed"`
	Code    string `json:"code"`
	Text    string `json:"text"`
	// Earlier is true if the line counts in a result that has since been replaced.
	Earlier bool `json:"earlier"`
}

// What a reply says besides the person's own words.
const (
	commentsHeading = "Address these comments on your change."
	onRemovedLine   = " (a line that you removed)"
	onEarlierResult = " (in an earlier result)"
)

type replyInput struct {
	Text     string    `json:"text"`
	Comments []comment `json:"comments"`
}

// takesComments is false for a shell task, which would run them and the code that they quote.
func takesComments(task *queue.Task) bool { return !adapter.IsShell(task.Adapter) }

func (c *call) reply(_ context.Context, in replyInput) (outcome, error) {
	if len(in.Comments) > 0 && !takesComments(c.task) {
		return outcome{}, fault.New(fault.Usage, "task %s is a shell script, which cannot read comments", c.task.ID).
			Next("reply with a further script")
	}
	if strings.TrimSpace(in.message()) == "" {
		return outcome{}, fault.New(fault.Usage, "the reply is empty").Next("write a message, or comment on a line")
	}
	return c.changed(c.Reply(c.task.ID, in.message()))
}

// message joins the text and the comments, in the order of the files.
func (in replyInput) message() string {
	const widestQuote = 200
	parts := []string{in.Text}
	if len(in.Comments) > 0 {
		parts = append(parts, commentsHeading)
	}
	slices.SortStableFunc(in.Comments, func(a, b comment) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
	})
	for _, comment := range in.Comments {
		place := fmt.Sprintf("%s:%d", text.Inline(string(comment.Path)), comment.Line)
		if comment.Removed {
			place += onRemovedLine
		}
		if comment.Earlier {
			place += onEarlierResult
		}
		parts = append(parts,
			fmt.Sprintf("%s\n> %s\n%s", place, text.Headline(comment.Code, widestQuote), strings.TrimSpace(comment.Text)))
	}
	return strings.Join(parts, "\n\n")
}

var commentStart = text.Pattern(`\n\n(.+):(\d+)(` + regexp.QuoteMeta(onRemovedLine) + `)?(` +
	regexp.QuoteMeta(onEarlierResult) + `)?\n> (.*)\n`)

// readReply is the reverse of message. Any other reply is all text.
func readReply(message string) told {
	before, listed, _ := strings.Cut(message, commentsHeading)
	starts := commentStart().FindAllStringSubmatchIndex(listed, -1)
	if len(starts) == 0 || starts[0][0] > 0 {
		return told{Text: message, Comments: []comment{}}
	}
	read := told{Text: strings.TrimSpace(before)}
	for i, start := range starts {
		end := len(listed)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		parts := commentStart().FindStringSubmatch(listed[start[0]:start[1]])
		line, _ := strconv.Atoi(parts[2]) // one that is too large marks no line
		read.Comments = append(read.Comments, comment{
			Path: verify.Path(parts[1]), Line: line, Removed: parts[3] != "", Earlier: parts[4] != "", Code: parts[5],
			Text: listed[start[1]:end],
		})
	}
	return read
}
