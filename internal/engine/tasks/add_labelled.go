package tasks

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"glider/internal/engine/project"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/forge"
	"glider/queue"
)

// addLabelled queues a task for each open issue that has the label and has never had a task. There may be none.
func addLabelled(ctx context.Context, p *project.Project, draft Draft, each Each) (AddedMany, error) {
	label := strings.TrimSpace(each.Label)
	if label == "" {
		return AddedMany{}, fault.New(fault.Usage, "%s is empty", advice.IssuesLabelled).Next("name a label")
	}
	draft.Batch = cmp.Or(draft.Batch, batchFor(label))
	site, err := connectFor(ctx, p, draft)
	if err != nil {
		return AddedMany{}, err
	}
	labelled, err := site.Labelled(ctx, label)
	if err != nil {
		return AddedMany{}, err
	}
	// The forge is asked before the lock is taken, as others wait for that.
	mayWrite := remember(func(user forge.User) (bool, error) { return site.MayWrite(ctx, user) })
	doubts := map[forge.Number]string{}
	for _, found := range labelled {
		doubts[found.Number] = doubtOfLabel(mayWrite, found.Labelling)
	}
	m := newMany(ctx, p, "")
	m.Batch, _ = cleanBatch(draft.Batch) // connectFor has refused a bad one
	if len(labelled) == 0 {
		m.Skipped = append(m.Skipped, advice.Sayf("no open issue of %s has the label %q", site.URL, label))
		return m.result(), nil
	}
	return m.fill(ctx, each.DryRun, func() error { return m.addNew(ctx, draft, labelled, doubts) })
}

var notInName = text.Pattern(`[^\pL\pN._]+`)

// batchFor makes a name of a label, which may be any text.
func batchFor(label string) string {
	name := strings.Trim(notInName().ReplaceAllString(strings.ToLower(label), "-"), "-._")
	return cmp.Or(fmt.Sprintf("%.64s", name), "issues")
}

// doubtOfLabel says why the label does not approve the issue's present text, or returns "".
func doubtOfLabel(mayWrite func(forge.User) (bool, error), labelling *forge.Labelling) string {
	if labelling == nil {
		return "the forge does not say who labelled it"
	}
	if doubt := doubtOf(mayWrite, labelling.By); doubt != "" {
		return "it was labelled by " + doubt
	}
	for _, editor := range labelling.EditedBy {
		if doubt := doubtOf(mayWrite, editor); doubt != "" {
			return "since it was labelled, it may have been edited by " + doubt
		}
	}
	return ""
}

// addNew reads the queue under the lock, so of two runs at once the second sees the first one's tasks.
func (m *many) addNew(ctx context.Context, draft Draft, all []forge.Issue, doubts map[forge.Number]string) error {
	listing, err := m.common.p.Store.AllShared()
	if err != nil {
		return err
	}
	if len(listing.Damaged) > 0 {
		return fault.New(fault.Other, "it cannot be told which issues have a task: %w", listing.Damaged[0]).
			Next("fix that file, or see `glider doctor`")
	}
	var taken []string
	for _, found := range all {
		byName := advice.Issue.As(fmt.Sprint(found.Number))
		switch earlier := latestFor(listing.Tasks, found); {
		case earlier != nil && earlier.State.Closed() && earlier.State != queue.Merged:
			m.Skipped = append(m.Skipped, advice.Sayf("skipped issue #%d: its task %s was %s; to try again, name it with %s",
				found.Number, earlier.ID, earlier.State, byName))
		case earlier != nil || latestFor(m.Tasks, found) != nil:
			taken = append(taken, fmt.Sprint("#", found.Number))
		case doubts[found.Number] != "":
			m.Skipped = append(m.Skipped, advice.Sayf("skipped issue #%d: %s; read it, then name it with %s, "+
				"or take the label off and set it again", found.Number, doubts[found.Number], byName))
		default:
			a := m.common.adder(draft)
			a.issue = newIssue(found)
			if err := m.add(ctx, a); err != nil {
				return fault.New(fault.CodeOf(err), "issue #%d: %w", found.Number, err)
			}
		}
	}
	if len(taken) > 0 {
		m.Skipped = append(m.Skipped, advice.Sayf("already queued: %s", text.List(taken)))
	}
	return nil
}
