package coverage

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

var errNumber = errors.New("a line's number or count is missing")

// eachLine calls read on the lines that are not blank, and says in an error which one it was.
func eachLine(content io.Reader, read func(line string) error) error {
	lines := bufio.NewScanner(content)
	lines.Buffer(nil, longestPart)
	for n := 1; lines.Scan(); n++ {
		line := strings.TrimSpace(lines.Text())
		if line == "" {
			continue
		}
		if err := read(line); err != nil {
			return fmt.Errorf("line %d: %w", n, err)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errTooLong
	}
	return lines.Err()
}

// markLines is mark for numbers as they are written. A count may be too large for an integer, or have overflowed.
func (e *entries) markLines(first, last, count string) error {
	from, fromErr := strconv.Atoi(strings.TrimSpace(first))
	to, toErr := strconv.Atoi(strings.TrimSpace(last))
	times, timesErr := strconv.ParseFloat(strings.TrimSpace(count), 64)
	if cmp.Or(fromErr, toErr, timesErr) != nil {
		return errNumber
	}
	return e.mark(from, to, times != 0)
}

func (e *entries) readLCOV(content io.Reader) error {
	var hasRecord, isInRecord bool
	err := eachLine(content, func(line string) error {
		key, value, _ := strings.Cut(line, ":")
		switch strings.ToUpper(strings.TrimSpace(key)) {
		case "SF":
			hasRecord, isInRecord = true, true
			e.open(value, e.ofPath)
			e.watch(e.dir)
		case "DA":
			number, rest, _ := strings.Cut(value, ",")
			count, _, _ := strings.Cut(rest, ",")
			return e.markLines(number, number, count)
		case "END_OF_RECORD":
			isInRecord = false
			e.file = ""
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case !hasRecord:
		return errFormat
	case isInRecord:
		return errors.New("it ends in the middle of a record")
	}
	return nil
}

// readGo reads lines of the form NAME:LINE.COLUMN,LINE.COLUMN STATEMENTS COUNT.
func (e *entries) readGo(content io.Reader) error {
	opened := ""
	return eachLine(content, func(line string) error {
		at := strings.LastIndexByte(line, ':')
		name, fields := line[:max(at, 0)], strings.Fields(line[at+1:])
		// Profiles that were joined have one such line each.
		if strings.EqualFold(name, "mode") {
			return nil
		}
		if len(fields) != 3 {
			return errNumber
		}
		if name != opened {
			opened = name
			e.open(name, e.ofImport)
			module, _ := moduleOf(e.modules(), e.file)
			e.watch(module)
		}
		if fields[1] == "0" {
			return nil
		}
		start, end, _ := strings.Cut(fields[0], ",")
		first, _, _ := strings.Cut(start, ".")
		last, _, _ := strings.Cut(end, ".")
		return e.markLines(first, last, fields[2])
	})
}
