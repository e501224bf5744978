package mcp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"glider/internal/engine/review"
	"glider/internal/lib/text"
	"glider/internal/rules/commitmsg"
	"glider/verify"
)

const mostDiff = 32 << 10

type resultInput struct {
	taskInput
	IncludeDiff bool          `json:"include_diff,omitempty" jsonschema:"Also return the patch, without lockfiles and generated files"`
	Paths       []verify.Path `json:"paths,omitempty" jsonschema:"Return the patch of only these files, folders or globs"`
	Since       int           `json:"since,omitempty" jsonschema:"Return the patch of only what changed since this attempt"`
	Attempt     int           `json:"attempt,omitempty" jsonschema:"Show this earlier attempt"`
}

func (c *call) result(ctx context.Context, in resultInput) (report, error) {
	task, err := c.Find(in.ID)
	if err != nil {
		return report{}, err
	}
	var view review.View
	wantsDiff := in.IncludeDiff || in.Since != 0 || len(in.Paths) > 0
	if wantsDiff {
		view, err = c.View(ctx, task, review.Focus{Attempt: in.Attempt, Since: in.Since, Paths: in.Paths})
	} else {
		view.Task, view.Pending, err = c.OfAttempt(ctx, task, in.Attempt)
	}
	if err != nil {
		return report{}, err
	}
	if view.Notice != "" {
		c.Notices = append(c.Notices, view.Notice)
	}
	var diff string
	if wantsDiff && view.Result != "" {
		if diff, err = c.patch(ctx, view, len(in.Paths) > 0); err != nil {
			return report{}, err
		}
	}
	out, err := c.report(ctx, ample(), view.Task)
	if err != nil {
		return report{}, err
	}
	out.Tasks[0].Diff = diff
	out.Tasks[0].Message = commitmsg.Preview(view.Task)
	if view.Task.Number != task.Number {
		out.Tasks[0].Next = fmt.Sprintf("This is the task as it was. It is now at attempt %d, and %s.",
			task.Number, task.State)
	}
	return out, nil
}

// patch says in the notices which files it lacks.
func (c *call) patch(ctx context.Context, view review.View, isNarrowed bool) (_ string, err error) {
	if len(view.Files) == 0 {
		c.Notices = append(c.Notices, "no file has changed")
		return "", nil
	}
	pending := view.Pending
	shown := slices.DeleteFunc(slices.Clone(view.Files), func(file review.File) bool { return file.Generated })
	folded := view.Files[len(shown):]
	if len(folded) > 0 {
		c.Notices = append(c.Notices, "diff leaves out these generated files, which paths would show: "+nameAll(folded))
	}
	if len(folded) > 0 || isNarrowed {
		if pending, err = c.Part(ctx, pending, shown); err != nil {
			return "", err
		}
	}
	var patch head
	if err := c.WritePatch(ctx, &patch, pending); err != nil {
		return "", err
	}
	if patch.size > mostDiff {
		c.Notices = append(c.Notices, fmt.Sprintf("diff is the first %s of %s; ask with paths for the rest of %s; "+
			"`glider review %s --patch` prints all of it",
			text.Size(mostDiff), text.Size(patch.size), nameAll(shown[min(patch.lastFile(), len(shown)-1):]), view.Task.ID))
	}
	// Not text.Plain, which would hide from the reviewer what the files hold.
	return text.Safe(string(patch.kept)), nil
}

func nameAll(files []review.File) string {
	var names []string
	for _, file := range files[:min(len(files), ample().paths)] {
		names = append(names, text.Inline(string(file.Path)))
	}
	if len(files) > len(names) {
		names = append(names, fmt.Sprintf("and %d more", len(files)-len(names)))
	}
	return strings.Join(names, ", ")
}

// head keeps the start of what is written to it.
type head struct {
	kept []byte
	size int64
}

func (h *head) Write(data []byte) (int, error) {
	h.kept, h.size = append(h.kept, data[:min(len(data), mostDiff-len(h.kept))]...), h.size+int64(len(data))
	return len(data), nil
}

var fileHeader = text.Pattern(`(?m)^diff --git .*\n`)

// lastFile returns the index of the file in which the patch is cut. One that changed its kind has its header twice.
func (h *head) lastFile() int {
	return max(0, len(slices.Compact(fileHeader().FindAllString(string(h.kept), -1)))-1)
}
