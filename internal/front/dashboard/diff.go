package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"glider/internal/engine/review"
	"glider/internal/front/dashboard/syntax"
	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

// Past these limits code is shown without colour.
const (
	largestColoured = 256 << 10
	colouringTime   = 2 * time.Second
)

// diff is one result. A merge names that Result, so that what lands is what was read.
type diff struct {
	Result queue.Commit `json:"result"`
	Files  []diffFile   `json:"files"`
	// Then is the task as it was, in the diff of an earlier attempt.
	Then *shownTask `json:"then"`
	// Notice is what there is to say of the diff, such as that it includes a reviewer's edits.
	Notice string `json:"notice"`
}

type diffFile struct {
	Path verify.Path `json:"path"`
	// Note says what happened to the file besides its lines.
	Note    string       `json:"note"`
	Added   int          `json:"added"`
	Removed int          `json:"removed"`
	Folded  string       `json:"folded"`
	From    verify.Path  `json:"from"`
	Hunks   [][]diffLine `json:"hunks"`
	// Generated files come last.
	Generated bool `json:"generated"`
	// Untested is how many of its lines are marked so.
	Untested int `json:"untested"`
}

type diffLine struct {
	Sign      string `json:"sign"`
	Old       int    `json:"old"`
	New       int    `json:"new"`
	Spans     []span `json:"spans"`
	NoNewline bool   `json:"no_newline,omitempty"`
	Untested  bool   `json:"untested,omitempty"`
}

type span struct {
	Text    string       `json:"text"`
	Class   syntax.Class `json:"class,omitempty"`
	Changed bool         `json:"changed,omitempty"`
}

// diff takes an attempt to show in place of the latest, and one since which to show the change.
func (c *call) diff(ctx context.Context) (diff, error) {
	attempt, attemptErr := c.number("attempt")
	since, sinceErr := c.number("since")
	if err := cmp.Or(attemptErr, sinceErr); err != nil {
		return diff{}, err
	}
	then, pending, err := c.OfAttempt(ctx, c.task, int(attempt))
	if err == nil && since > 0 {
		pending, err = c.Since(ctx, c.task, pending, int(since))
	}
	if err != nil {
		return diff{}, err
	}
	shown := diff{Result: pending.Result, Files: []diffFile{}, Notice: pending.Notice}
	if then.Number != c.task.Number {
		shown.Then = new(show(then))
	}
	files, err := c.Diff(ctx, pending)
	deadline := time.Now().Add(colouringTime)
	for _, file := range files {
		shown.Files = append(shown.Files, diffFile{
			Path: file.Path, From: file.From, Note: describe(file.Change), Added: file.Added, Removed: file.Removed,
			Folded: file.Folded, Generated: file.Generated, Untested: file.Untested,
			Hunks: c.colouredHunks(ctx, file, deadline),
		})
	}
	return shown, err
}

func describe(change git.Change) (note string) {
	before, after := change.Before, change.After
	switch {
	case after.Kind() == verify.Absent:
		return "deleted"
	case before.Kind() == verify.Absent:
		special := map[string]string{"100755": " executable", "120000": " symlink", "160000": " submodule"}
		return "new" + special[string(after.Mode)]
	case before.Mode != after.Mode:
		return fmt.Sprintf("mode %s → %s", before.Mode, after.Mode)
	}
	return ""
}

// colouredHunks reads both sides whole, since a hunk may begin inside a comment or a string.
func (c *call) colouredHunks(ctx context.Context, file review.File, deadline time.Time) [][]diffLine {
	tokens := func(entry git.Entry) [][]syntax.Token {
		if entry.Kind() != verify.File || len(file.Hunks) == 0 || time.Now().After(deadline) {
			return nil
		}
		return syntax.Lines(string(file.Path), c.Content(ctx, entry, largestColoured), deadline)
	}
	before, after := tokens(file.Before), tokens(file.After)
	hunks := make([][]diffLine, len(file.Hunks))
	for i, hunk := range file.Hunks {
		for _, line := range hunk {
			side, number := after, line.New
			if line.Sign == '-' {
				side, number = before, line.Old
			}
			var own []syntax.Token
			if number <= len(side) {
				own = side[number-1]
			}
			hunks[i] = append(hunks[i], diffLine{
				Sign: string(line.Sign), Old: line.Old, New: line.New, Spans: overlay(line.Spans, own), NoNewline: line.NoNewline,
				Untested: line.Untested,
			})
		}
	}
	return hunks
}

// overlay cuts a line's words where its tokens end.
// The text always comes from the words, whatever the lexer made of it.
func overlay(words []review.Span, tokens []syntax.Token) []span {
	spans, used := []span{}, 0
	for _, word := range words {
		for rest := word.Text; rest != ""; {
			piece := span{Text: rest, Changed: word.Changed}
			if len(tokens) > 0 {
				token := tokens[0].Text[used:]
				size := min(len(token), len(rest))
				if token[:size] != rest[:size] {
					tokens = nil
					continue
				}
				piece.Text, piece.Class, used = rest[:size], tokens[0].Class, used+size
				if size == len(token) {
					tokens, used = tokens[1:], 0
				}
			}
			rest = rest[len(piece.Text):]
			if last := len(spans) - 1; last >= 0 && spans[last].Class == piece.Class && spans[last].Changed == piece.Changed {
				spans[last].Text += piece.Text
			} else {
				spans = append(spans, piece)
			}
		}
	}
	return spans
}
