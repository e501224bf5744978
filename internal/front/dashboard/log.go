package dashboard

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	"glider/internal/engine/review"
	"glider/internal/lib/fault"
	"glider/queue"
)

// logTail is the end of an attempt's log. Skipped counts the bytes before it, and Next is where to read on from.
type logTail struct {
	Text    string `json:"text"`
	Skipped int64  `json:"skipped"`
	Next    int64  `json:"next"`
}

// attempt returns the task as it was in the attempt that the address names.
func (c *call) attempt() (*queue.Task, error) {
	number, err := c.number("attempt")
	if err == nil && (number < 1 || number > int64(c.task.Number)) {
		err = fault.New(fault.Usage, "task %s has no such attempt", c.task.ID).Next("choose one from 1 to %d", c.task.Number)
	}
	if err != nil || int(number) == c.task.Number {
		return c.task, err
	}
	all := c.Attempts(c.task)
	if i := slices.IndexFunc(all, func(then *queue.Task) bool { return then.Number == int(number) }); i >= 0 {
		return all[i], nil
	}
	// Its log may outlive its record.
	return &queue.Task{ID: c.task.ID, Attempt: queue.Attempt{Number: int(number)}}, nil
}

// log starts no earlier than the byte that the address names, so that a page only ever adds to what it shows.
func (c *call) log(context.Context) (logTail, error) {
	const most = 256 << 10
	then, attemptErr := c.attempt()
	from, fromErr := c.number("from")
	if err := cmp.Or(attemptErr, fromErr); err != nil {
		return logTail{}, err
	}
	file, err := os.Open(c.LogFile(then.ID, then.Number))
	if errors.Is(err, fs.ErrNotExist) {
		return logTail{}, nil
	}
	if err != nil {
		return logTail{}, err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return logTail{}, err
	}
	skipped := max(from, size-most)
	tail, err := io.ReadAll(io.NewSectionReader(file, skipped, most))
	// A line that is still being written may end in half a character.
	if end := bytes.LastIndexByte(tail, '\n'); then.State.InProgress() && (end >= 0 || len(tail) < most) {
		tail = tail[:end+1]
	}
	return logTail{Text: string(tail), Skipped: skipped, Next: skipped + int64(len(tail))}, err
}

// output is that of one of an attempt's checks, which count from 0.
func (c *call) output(context.Context) (review.Output, error) {
	then, attemptErr := c.attempt()
	check, checkErr := c.number("check")
	if err := cmp.Or(attemptErr, checkErr); err != nil {
		return review.Output{}, err
	}
	if check >= int64(len(then.CheckResults)) {
		return review.Output{}, fault.New(fault.Usage, "attempt %d of task %s has no such check", then.Number, then.ID).
			Next("reload the page")
	}
	return c.CheckOutput(then, then.CheckResults[check]), nil
}
