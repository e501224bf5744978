package tasks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"glider/internal/data/store"
	"glider/internal/engine/project"
	"glider/internal/lib/durable"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
)

// TakeDrops queues the dropped files that are finished and sets the bad ones aside, telling notify of each.
// It reports whether any is still being written. The caller holds the scheduling lock.
func TakeDrops(ctx context.Context, p *project.Project, notify func(string)) (unsettled bool, err error) {
	drops, err := p.Store.Drops()
	if err != nil || len(drops) == 0 {
		return false, err
	}
	tracked, err := p.Store.Tracked(ctx)
	if err != nil {
		return false, err
	}
	// The file was dropped in the main worktree, wherever this worker runs.
	if p, err = project.OpenKnown(ctx, cmp.Or(p.Store.MainRoot(), p.Root)); err != nil {
		return false, err
	}
	for _, drop := range drops {
		switch {
		case tracked.Has(drop.Path):
			notify(fmt.Sprintf("%s is tracked by git, so it is never run; to run it, use `glider queue add --file`",
				text.Inline(drop.Path)))
		case !drop.FullyWritten():
			unsettled = true
		default:
			if err := takeDrop(ctx, p, drop, notify); err != nil {
				return false, err
			}
		}
	}
	return unsettled, nil
}

func takeDrop(ctx context.Context, p *project.Project, drop store.Drop, notify func(string)) error {
	if err := p.Store.Init(); err != nil {
		return err
	}
	drop, err := p.Store.Claim(drop)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // whoever dropped it took it back
	}
	if err != nil {
		return err
	}
	if durable.Exists(p.Store.File(drop.ID)) {
		return p.Store.Keep(drop)
	}
	added, err := addDrop(ctx, p, drop)
	if fault.CodeOf(err) == fault.Usage {
		cause := strings.ReplaceAll(err.Error(), string(drop.ID)+" ", "")
		path, asideErr := p.Store.SetAside(drop, strings.TrimSpace(cause+"\n"+fault.NextStep(err)))
		notify(fmt.Sprintf("set aside %s: %s; fix it and move it back to %s",
			text.Inline(path), text.Safe(cause), p.Store.DropFolder()))
		return asideErr
	}
	if err != nil {
		return err
	}
	notice := fmt.Sprintf("queued %s as %s", text.Inline(drop.Name), drop.ID)
	for _, warning := range added.Warnings {
		notice += "; " + warning.String()
	}
	notify(notice)
	return p.Store.Keep(drop)
}

func addDrop(ctx context.Context, p *project.Project, drop store.Drop) (Added, error) {
	// Opening a FIFO would block, and a symlink could lead to a file that git tracks.
	if info, err := os.Lstat(drop.Path); err != nil || !info.Mode().IsRegular() {
		return Added{}, fault.New(fault.Usage, "it is not a plain file").Next("drop a copy of the file itself")
	}
	request, err := ReadFile(drop.Path)
	if err != nil {
		return Added{}, err
	}
	return Add(ctx, p, Draft{Request: request, ID: drop.ID, Sender: "the dropped file " + drop.Name})
}
