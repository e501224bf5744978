package tasks

import (
	"context"
	"fmt"
	"os"
	"slices"

	"glider/internal/data/store"
	"glider/internal/engine/project"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/proc/git"
	"glider/queue"
)

// AddedMany is tasks that were queued together, and what their sender should know.
type AddedMany struct {
	Batch    string
	Tasks    []*queue.Task
	Warnings []advice.Phrase
	Choices  []string
	// Skipped says which labelled issues got no task, and why.
	Skipped []advice.Phrase
	// Background is true if some task's agent says that its sender should not wait for it.
	Background bool
}

// many is tasks that have passed every check, and are not stored yet.
type many struct {
	AddedMany

	common *common
	adders []*adder
	// candidates has the tasks of each adder.
	candidates [][]*queue.Task
	said       map[string]bool
}

func newMany(ctx context.Context, p *project.Project, batch string) *many {
	return &many{AddedMany: AddedMany{Batch: batch}, common: newCommon(ctx, p).forMany(), said: map[string]bool{}}
}

// add checks one more task.
func (m *many) add(ctx context.Context, a *adder) error {
	if err := a.check(ctx); err != nil {
		return err
	}
	candidates := a.candidates()
	m.adders, m.candidates, m.Tasks = append(m.adders, a), append(m.candidates, candidates), append(m.Tasks, candidates...)
	m.common.unstored[a.ID], m.Background = a.Task, m.Background || a.agent.IsBackground
	for _, warning := range a.warnings {
		if m.isNews(warning.String()) {
			m.Warnings = append(m.Warnings, warning)
		}
	}
	for _, choice := range a.choices {
		if m.isNews(choice) {
			m.Choices = append(m.Choices, choice)
		}
	}
	return nil
}

func (m *many) isNews(words string) bool {
	isNew := !m.said[words]
	m.said[words] = true
	return isNew
}

// result keeps a thousand tasks from burying the answer under their warnings.
func (m *many) result() AddedMany {
	const most = 10
	result := m.AddedMany
	if more := len(m.Warnings) - most; more > 0 {
		result.Warnings = append(slices.Clone(m.Warnings[:most]), advice.Sayf("there are %d more warnings", more))
	}
	if more := len(m.Choices) - most; more > 0 {
		result.Choices = append(slices.Clone(m.Choices[:most]), fmt.Sprintf("and %d more choices", more))
	}
	return result
}

// fill queues the tasks that add checks, and holds the right to do so all the while. A dry run only checks them.
func (m *many) fill(ctx context.Context, isDryRun bool, add func() error) (AddedMany, error) {
	if isDryRun {
		err := add()
		return m.result(), err
	}
	p := m.common.p
	together, err := p.Store.Together(ctx)
	if err != nil {
		return AddedMany{}, notQueued(p, err)
	}
	defer together.Release()
	if err := add(); err != nil || len(m.Tasks) == 0 {
		return m.result(), err
	}
	if err := m.store(ctx, together); err != nil {
		return AddedMany{}, notQueued(p, err)
	}
	return m.result(), nil
}

// store queues all of the tasks or none.
func (m *many) store(ctx context.Context, together *store.Together) error {
	s := m.common.p.Store
	read := remember(func(file string) (*store.Attachment, error) {
		content, err := os.ReadFile(file)
		return &store.Attachment{Content: content}, err
	})
	work, err := m.packUncommitted(ctx)
	if err != nil {
		return err
	}
	pack := &store.Attachment{Content: work.Pack}
	var all []store.NewTask
	for i, a := range m.adders {
		for _, task := range m.candidates[i] {
			one := store.NewTask{Task: task, Attachments: map[string]*store.Attachment{}, Delegated: a.draft.Delegated}
			for n, file := range a.contextFiles {
				if one.Attachments[s.ContextFile(task.ID, n, a.Context[n])], err = read(file); err != nil {
					return err
				}
			}
			if a.draft.WithUncommitted {
				task.Base = string(work.Commit)
			}
			if a.draft.WithUncommitted && len(pack.Content) > 0 {
				one.Attachments[s.BasePack(task.ID)] = pack
			}
			all = append(all, one)
		}
	}
	if err := together.Create(all); err != nil {
		return err
	}
	if len(all) == 0 {
		return nil
	}
	// One task keeps it for all of them. The git dir may be read-only.
	_ = s.KeepLarge(all[0].Task.ID, work.Large)
	return nil
}

// packUncommitted stores the user's files once, for all tasks that start from them.
func (m *many) packUncommitted(ctx context.Context) (git.Uncommitted, error) {
	i := slices.IndexFunc(m.adders, func(a *adder) bool { return a.draft.WithUncommitted })
	if i < 0 {
		return git.Uncommitted{}, nil
	}
	return m.adders[i].packUncommitted(ctx)
}

func notQueued(p *project.Project, err error) error {
	return fault.New(fault.Other, "nothing was queued: %w", err).
		Next("check that %s can be written to and has space, then try again", p.Store.Dir)
}
