package project

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"sync/atomic"
	"time"

	"glider/internal/data/config"
	"glider/internal/lib/durable"
	"glider/queue"
)

func (p *Project) loadConfig(ctx context.Context, target queue.Branch) (err error) {
	if p.ConfigSource, err = p.findConfig(ctx, target); err != nil {
		return err
	}
	p.Config, err = p.ConfigSource.Load()
	return err
}

// findConfig takes the file on disk only for the branch that is checked out, or for one that has no config.
// So no switch of branch, sparse checkout or deleted file takes a branch's gate away.
func (p *Project) findConfig(ctx context.Context, target queue.Branch) (config.Source, error) {
	onDisk := config.Source{Root: p.Root}
	isThere := durable.Exists(filepath.Join(p.Root, config.File))
	if isThere && target == "" {
		return onDisk, nil
	}
	if !isThere {
		onDisk.Root = cmp.Or(p.Store.MainRoot(), p.Root)
	}
	// A review worktree's HEAD is a delegate's work.
	if p.Repo.Dir() != p.Root {
		return onDisk, nil
	}
	tip, branch, err := p.Repo.Head(ctx)
	if err != nil || isThere && branch == target {
		return onDisk, err
	}
	if target != "" && target != branch {
		target, tip, err = p.Repo.Follow(ctx, target, time.Time{})
		if err != nil || isThere && branch == target {
			return onDisk, err
		}
	}
	content, found, err := p.configIn(ctx, tip)
	if err != nil || !found {
		return onDisk, err
	}
	return config.Source{
		Root: p.Root, Name: fmt.Sprintf("%s on %s", config.File, cmp.Or(target, branch, "HEAD")), Content: content,
	}, nil
}

// At returns the project with the config of a commit, which messages call name. One that has none changes nothing.
func (p *Project) At(ctx context.Context, commit queue.Commit, name string) (*Project, error) {
	content, found, err := p.configIn(ctx, commit)
	if err != nil {
		return nil, err
	}
	if !found {
		return p, nil
	}
	other := *p
	other.ConfigSource = config.Source{Root: p.Root, Name: config.File + " on " + name, Content: content}
	other.Config, err = other.ConfigSource.Load()
	return &other, err
}

type committedConfig struct {
	commit  queue.Commit
	content string
	found   bool
}

// lastCommitted spares a git process each time that one command opens the project again.
var lastCommitted atomic.Pointer[committedConfig]

func (p *Project) configIn(ctx context.Context, commit queue.Commit) (content string, found bool, err error) {
	if commit == "" {
		return "", false, nil
	}
	if last := lastCommitted.Load(); last != nil && last.commit == commit {
		return last.content, last.found, nil
	}
	content, found, err = p.Repo.ReadFile(ctx, commit, config.File, config.MaxSize)
	if err != nil {
		return "", false, fmt.Errorf("read %s in commit %.12s: %w", config.File, commit, err)
	}
	lastCommitted.Store(&committedConfig{commit, content, found})
	return content, found, nil
}
