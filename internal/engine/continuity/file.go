package continuity

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"glider/internal/data/config"
	"glider/internal/lib/fault"
	"glider/internal/lib/lock"
	"glider/internal/lib/text"
)

// record is the file of one workspace.
type record struct{ workspace, path string }

func folder() string { return filepath.Join(config.StateFolder(), "continuity") }

func recordOf(workspace string) record {
	digest := sha256.Sum256([]byte(workspace))
	name := fmt.Sprintf("%.40s-%x.md", strings.TrimLeft(filepath.Base(workspace), "./"), digest[:6])
	return record{workspace: workspace, path: filepath.Join(folder(), name)}
}

// File returns where the record of the checkout at workspace is kept.
func File(workspace string) string { return recordOf(workspace).path }

func (r record) lockFile(purpose string) string {
	return filepath.Join(folder(), "locks", filepath.Base(r.path)+"."+purpose)
}

// read needs no lock, since the file is replaced in one step. It masks what a person or an earlier release left there.
func (r record) read() (preamble string, entries []entry, err error) {
	content, err := os.ReadFile(r.path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	preamble, entries = parse(strings.TrimPrefix(string(content), "\uFEFF"))
	mask := masker()
	for i := range entries {
		entries[i].body = mask(entries[i].body)
	}
	return preamble, entries, err
}

// update replaces the entries with what change makes of them, while no other process does.
func (r record) update(change func([]entry) []entry) error {
	if err := r.rewrite(change); err != nil {
		return fault.New(fault.Other, "the continuity record was not updated: %w", err).
			Next("make %s writable, or set `continuity: off` in %s", folder(), config.File)
	}
	return nil
}

func (r record) rewrite(change func([]entry) []entry) error {
	if err := os.MkdirAll(folder(), 0o700); err != nil {
		return err
	}
	held, err := lock.Wait(r.lockFile("write"))
	if err != nil {
		return err
	}
	defer held.Release()
	preamble, entries, err := r.read()
	if err != nil {
		return err
	}
	entries = change(entries)
	if len(entries) == 0 {
		return nil
	}
	var out strings.Builder
	out.WriteString(cmp.Or(preamble,
		"# Glider's record of "+text.Inline(r.workspace)+"\n\nYou can edit or delete this file at any time.") + "\n\n")
	for _, e := range entries {
		out.WriteString(e.markdown())
	}
	// Not synced: every message pays for this write, and a power cut may cost the record no more than deleting it does.
	pending, err := renameio.NewPendingFile(r.path, renameio.WithTempDir(folder()), renameio.WithStaticPermissions(0o600))
	if err != nil {
		return err
	}
	defer pending.Cleanup() //nolint:errcheck // after the rename there is nothing left to remove
	if _, err := pending.WriteString(out.String()); err != nil {
		return err
	}
	return os.Rename(pending.Name(), r.path)
}
