package report

import (
	"encoding/json"
	"io"
	"slices"

	"glider/internal/engine/review"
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

// ReviewJSON prints the task with one more key, for the files of the diff on show.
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
	list, err := json.Marshal(listed)
	if err != nil {
		return err
	}
	return JSON(out, json.RawMessage(slices.Concat(fields[:len(fields)-1], []byte(`,"files":`), list, []byte("}"))), true)
}
