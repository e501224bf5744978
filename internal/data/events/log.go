package events

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math"
	"os"

	"glider/internal/lib/fault"
	"glider/internal/lib/text"
)

// Log is a file of events, a JSON object on each line.
type Log string

// Cursor names an event by its place and its checksum, so one from a log that has since been deleted is known.
type Cursor string

// errUnknownCursor is a cursor that names no event of the log.
var errUnknownCursor = errors.New("is no cursor of this queue's events")

func cursorAt(offset int64, line []byte) Cursor {
	return Cursor(fmt.Sprintf("%d-%08x", offset, crc32.ChecksumIEEE(line)))
}

// Append adds the events in one write, which keeps them apart from those of other processes.
func (l Log) Append(all ...Event) error {
	file, err := os.OpenFile(string(l), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	var lines []byte
	if isTorn(file) {
		lines = append(lines, '\n')
	}
	for _, event := range all {
		line, encodeErr := json.Marshal(event)
		lines, err = append(append(lines, line...), '\n'), errors.Join(err, encodeErr)
	}
	if err == nil {
		_, err = file.Write(lines)
	}
	return errors.Join(err, file.Close())
}

// isTorn reports whether a full disk or a crash has left half a line.
func isTorn(file *os.File) bool {
	last := []byte{'\n'}
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		_, _ = file.ReadAt(last, info.Size()-1)
	}
	return last[0] != '\n'
}

// Read shows the events after a cursor, or all for "". It returns the cursor from which to go on.
func (l Log) Read(after Cursor, show func(Event) error) (Cursor, error) {
	file, err := os.Open(string(l))
	if errors.Is(err, fs.ErrNotExist) && after == "" {
		return "", nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		return after, unknown(after)
	}
	if err != nil {
		return after, err
	}
	defer file.Close()
	var offset int64
	if _, err := fmt.Sscanf(string(after), "%d-", &offset); after != "" && (err != nil || offset < 0) {
		return after, unknown(after)
	}
	lines := bufio.NewReader(io.NewSectionReader(file, offset, math.MaxInt64-offset))
	if after != "" {
		line, _ := lines.ReadBytes('\n')
		if len(line) == 0 || cursorAt(offset, line) != after {
			return after, unknown(after)
		}
		offset += int64(len(line))
	}
	for {
		line, err := lines.ReadBytes('\n')
		// A line with no end is still being written.
		if errors.Is(err, io.EOF) {
			return after, nil
		}
		if err != nil {
			return after, err
		}
		var event Event
		if json.Unmarshal(line, &event) == nil && event.Kind != "" {
			event.Cursor = cursorAt(offset, line)
			if err := show(event); err != nil {
				return after, err
			}
			after = event.Cursor
		}
		offset += int64(len(line))
	}
}

func unknown(cursor Cursor) error {
	return fault.New(fault.Usage, "%q %w, which may have been deleted since", text.Headline(string(cursor), 40),
		errUnknownCursor).Next("read them from the start, with no cursor")
}
