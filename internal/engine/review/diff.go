// Package review turns a task's result into something that a person can judge.
package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

// Past these limits a file's content is folded away. `review --patch` has no limit.
const (
	MaxFileSize = 1 << 20
	MaxDiffSize = 32 << 20
)

// File is one changed file.
type File struct {
	git.Change

	Added, Removed int
	Hunks          []Hunk
	// Folded says why there are no hunks, if the content is not shown.
	Folded string
	// Generated is true for a lockfile, or one that is linguist-generated. It has its hunks, which a front folds.
	Generated bool
	// Untested is how many of the lines in Hunks are untested.
	Untested int

	// untested holds, in order, the numbers of the lines that no test ran.
	untested []int
}

// Hunk is a run of changed lines with their context.
type Hunk []Line

// Line is one line of a diff.
type Line struct {
	// Sign is ' ', '-' or '+'.
	Sign byte
	// Old and New count from 1. On the side that lacks the line, it is the number of the line that follows.
	Old, New int
	Spans    []Span
	// NoNewline marks a last line that does not end with one.
	NoNewline bool
	// Untested marks an added line that no test ran.
	Untested bool
}

// Span is a part of a line. Changed marks the words in which it differs from its counterpart.
type Span struct {
	Text    string
	Changed bool
}

// Diff returns the change from..to, file by file.
func Diff(ctx context.Context, repo *git.Repo, from, to queue.Commit) ([]File, error) {
	changes, err := repo.ChangesWithRenames(ctx, from, to)
	if err != nil {
		return nil, err
	}
	files := filesOf(changes)
	return files, Read(ctx, repo, files)
}

func filesOf(changes []git.Change) []File {
	files := make([]File, len(changes))
	for i, change := range changes {
		files[i].Change = change
	}
	return files
}

// Read gives the files their hunks.
func Read(ctx context.Context, repo *git.Repo, files []File) error {
	room := MaxDiffSize
	for i := range files {
		file := &files[i]
		if room <= 0 {
			file.Folded = "past the size limit of a review"
			continue
		}
		before, beforeErr := content(ctx, repo, file.Before)
		after, afterErr := content(ctx, repo, file.After)
		room -= len(before) + len(after)
		switch err := errors.Join(beforeErr, afterErr); {
		case errors.Is(err, git.ErrTooLarge):
			file.Folded = "large file"
		case err != nil:
			return fmt.Errorf("read %q: %w", file.Path, err)
		case strings.ContainsRune(before, 0) || strings.ContainsRune(after, 0):
			file.Folded = "binary file"
		default:
			file.compare(before, after)
		}
	}
	return nil
}

func content(ctx context.Context, repo *git.Repo, entry git.Entry) (string, error) {
	switch entry.Kind() {
	case verify.Absent:
		return "", nil
	case verify.Submodule:
		return fmt.Sprintf("Subproject commit %s\n", entry.Hash), nil
	default:
		return repo.ReadText(ctx, entry.Hash, MaxFileSize)
	}
}

func (f *File) compare(before, after string) {
	const context = 3
	var lines []Line
	oldNumber, newNumber := 1, 1
	for _, run := range difference(slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))) {
		for _, written := range run.tokens {
			content, ended := strings.CutSuffix(written, "\n")
			line := Line{Sign: run.sign, Old: oldNumber, New: newNumber, Spans: []Span{{Text: content}}, NoNewline: !ended}
			if _, isListed := slices.BinarySearch(f.untested, newNumber); isListed && run.sign == '+' {
				line.Untested = true
				f.Untested++
			}
			lines = append(lines, line)
			switch run.sign {
			case '-':
				oldNumber, f.Removed = oldNumber+1, f.Removed+1
			case '+':
				newNumber, f.Added = newNumber+1, f.Added+1
			default:
				oldNumber, newNumber = oldNumber+1, newNumber+1
			}
		}
	}
	markWords(lines)
	start, end := 0, 0
	for i, line := range lines {
		if line.Sign == ' ' {
			continue
		}
		if end == 0 || i-context > end {
			start = max(0, i-context)
			f.Hunks = append(f.Hunks, nil)
		}
		end = min(len(lines), i+1+context)
		f.Hunks[len(f.Hunks)-1] = lines[start:end]
	}
}
