package worktree

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

// Past this many, the fault is in git's set-up and not in the files, which stay in their folder until it is fixed.
const mostRefused = 100

// storing puts files through git's own staging, so that every filter, line-ending rule and index setting applies.
type storing struct {
	// checkout has an index of its own, which starts empty.
	checkout git.Checkout
	leftOut  []Omission
}

// refuse returns the written files without those that must not be stored.
func (s *storing) refuse(written, refused []verify.Path, why string) []verify.Path {
	for _, file := range refused {
		s.leftOut = append(s.leftOut, Omission{Path: file, Cause: Refused, Detail: why})
	}
	return slices.DeleteFunc(written, func(file verify.Path) bool { return slices.Contains(refused, file) })
}

// store returns the entries of the written files that git takes. It needs the old entries
// of the edited ones where it does not trust modes, or converts line endings.
func (s *storing) store(ctx context.Context, start queue.Commit, edited, written []verify.Path) ([]git.Change, error) {
	if len(written) == 0 {
		return nil, nil
	}
	if err := s.checkout.LoadPaths(ctx, start, edited); err != nil {
		return nil, err
	}
	taken, err := s.stage(ctx, written)
	if err != nil {
		return nil, err
	}
	entries, err := s.checkout.Entries(ctx)
	if err != nil {
		return nil, err
	}
	var changes []git.Change
	for _, file := range taken {
		entry, staged := entries[file]
		if !staged {
			// git passes over a name that it would never check out, such as git~1.
			s.leftOut = append(s.leftOut, Omission{Path: file, Cause: Refused, Detail: "its name is not allowed"})
			continue
		}
		changes = append(changes, git.Change{Path: file, After: entry})
	}
	return changes, nil
}

// stage returns the files that git did not fail on. One failure stages nothing, so it then tries each half.
func (s *storing) stage(ctx context.Context, files []verify.Path) ([]verify.Path, error) {
	err := s.checkout.Stage(ctx, files)
	if !isRefusal(err) || len(s.leftOut) >= mostRefused {
		return files, err
	}
	if failed, _ := errors.AsType[*git.Error](err); len(files) == 1 {
		s.leftOut = append(s.leftOut, Omission{Path: files[0], Cause: Refused, Detail: text.LastLine(failed.Stderr)})
		return nil, nil
	}
	first, err := s.stage(ctx, files[:len(files)/2])
	if err != nil {
		return nil, err
	}
	second, err := s.stage(ctx, files[len(files)/2:])
	return slices.Concat(first, second), err
}

// isRefusal reports whether git ran to its end and said no.
func isRefusal(err error) bool {
	failed, ran := errors.AsType[*git.Error](err)
	return ran && failed.ExitCode > 0 && !git.IsDiskFull(err)
}

// proveFilters checks the filtered files out again into scratch,
// and notes those that do not come back as they were written.
func (s *storing) proveFilters(ctx context.Context, changes []git.Change, scratch string) error {
	files := slices.DeleteFunc(slices.Clone(changes), func(c git.Change) bool { return c.After.Kind() != verify.File })
	filtered, err := s.checkout.Filtered(ctx, git.Paths(files))
	if err != nil || len(filtered) == 0 {
		return err
	}
	if err := os.RemoveAll(scratch); err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := s.checkout.Export(ctx, filtered, scratch); err != nil && !isRefusal(err) {
		return err
	}
	for _, file := range filtered {
		written, err := textDigest(filepath.Join(s.checkout.Root, string(file)))
		if err != nil {
			return err
		}
		if back, err := textDigest(filepath.Join(scratch, string(file))); err != nil || back != written {
			s.leftOut = append(s.leftOut, Omission{Path: file, Cause: Altered})
		}
	}
	return nil
}

// textDigest identifies a file's content, whichever line endings git gave it.
func textDigest(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	digest := sha256.New()
	for reader := bufio.NewReader(file); ; {
		piece, err := reader.ReadSlice('\r')
		digest.Write(bytes.TrimSuffix(piece, []byte("\r")))
		if errors.Is(err, io.EOF) {
			return string(digest.Sum(nil)), nil
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return "", err
		}
	}
}
