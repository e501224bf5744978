package report

import (
	"encoding/json"
	"io"
	"slices"

	"glider/internal/engine/review"
	"glider/internal/rules/commitmsg"
	"glider/queue"
	"glider/verify"
)

type reviewedFile struct {
	Path      verify.Path `json:"path"`
	From      verify.Path `json:"from"`
	Change    string      `json:"change"`
	Added     int         `json:"added"`
	Removed   int         `json:"removed"`
	Generated bool        `json:"generated"`
}

// ReviewJSON prints the task with two more keys: the files of the diff on show, and its commit's message.
func ReviewJSON(out io.Writer, task *queue.Task, files []review.File) error {
	listed := []reviewedFile{}
	for _, file := range files {
		listed = append(listed, reviewedFile{file.Path, file.From, file.Verb(), file.Added, file.Removed, file.Generated})
	}
	// A struct that embedded the task would take over its MarshalJSON, and print nothing else.
	fields, err := task.MarshalJSON()
	if err != nil {
		return err
	}
	more, err := json.Marshal(struct {
		Files   []reviewedFile `json:"files"`
		Message string         `json:"commit_message"`
	}{listed, commitmsg.Preview(task)})
	if err != nil {
		return err
	}
	return JSON(out, json.RawMessage(slices.Concat(fields[:len(fields)-1], []byte(","), more[1:])), true)
}
