package tasks

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"glider/internal/engine/project"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/rules/items"
	"glider/queue"
	"glider/verify"
)

// maxItems is the largest batch.
const maxItems = 10_000

// Each gives the items of a batch. With neither a glob nor a list, the batch is the one task, and {} is left as it is.
type Each struct {
	// Glob is from the repository's root.
	Glob string
	// Items is a list, if it is not nil.
	Items []string
	// Label takes the place of both: the items are the open issues that have it.
	Label string
	// DryRun checks the tasks, and stores nothing.
	DryRun bool
}

// AddEach queues a task for each item, all or none. Like Add, it writes only inside the queue's folder.
func AddEach(ctx context.Context, p *project.Project, draft Draft, each Each) (AddedMany, error) {
	if err := project.MayDelegate(); err != nil {
		return AddedMany{}, err
	}
	hasItems := each.Glob != "" || each.Items != nil
	if draft.Issue != "" && (hasItems || each.Label != "") || each.Label != "" && hasItems {
		return AddedMany{}, fault.New(fault.Usage, "%s, %s and a batch's items cannot go together",
			advice.Issue, advice.IssuesLabelled).Next("give one of them")
	}
	if each.Label != "" {
		return addLabelled(ctx, p, draft, each)
	}
	all, err := each.items(ctx, p, draft.Request)
	if err != nil {
		return AddedMany{}, fault.Blame(advice.Each, err)
	}
	named, err := namedIssue(ctx, p, draft)
	if err != nil {
		return AddedMany{}, err
	}
	if draft.Batch == "" && all[0] != "" {
		draft.Batch = "batch-" + string(p.Store.NewID())
	}
	m := newMany(ctx, p, "")
	for _, item := range all {
		a := m.common.adder(draft)
		a.item, a.isMatch, a.issue = item, verify.Pattern(each.Glob).IsGlob(), named
		err := m.add(ctx, a)
		if err != nil && item != "" {
			return AddedMany{}, fault.New(fault.CodeOf(err), "item %q: %w", text.Clip(item, 200), err)
		}
		if err != nil {
			return AddedMany{}, err
		}
	}
	m.Batch = m.Tasks[0].Batch
	return m.fill(ctx, each.DryRun, func() error { return nil })
}

// items returns one item at least. A lone task has the item "".
func (e Each) items(ctx context.Context, p *project.Project, request queue.Request) (all []string, err error) {
	switch {
	case e.Glob == "" && e.Items == nil:
		return []string{""}, nil
	case e.Glob != "" && e.Items != nil:
		return nil, fault.New(fault.Usage, "a batch takes a glob or a list of items, not both").Next("leave one of them out")
	case !hasMark(request):
		return nil, fault.New(fault.Usage, "the task has no {}, so every item would get the same one").
			Next("write {} for the item in the prompt, the title, a path or a check")
	case e.Glob != "":
		all, err = tracked(ctx, p, e.Glob, request)
	default:
		all = items.Distinct(e.Items)
	}
	switch {
	case err != nil:
		return nil, err
	case len(all) == 0:
		return nil, fault.New(fault.Usage, "the list has no items").Next("give one item or more")
	case len(all) > maxItems:
		return nil, fault.New(fault.Usage, "there are %d items, and a batch may have %d", len(all), maxItems).
			Next("make each item a folder, or queue several batches")
	}
	return all, nil
}

// tracked matches the files that git tracks: in the checkout,
// or in the commit that the tasks start from if that is set.
func tracked(ctx context.Context, p *project.Project, glob string, request queue.Request) ([]string, error) {
	files, err := trackedFiles(ctx, p, cmp.Or(strings.TrimSpace(request.Base), strings.TrimSpace(string(request.Target))))
	if err != nil {
		return nil, err
	}
	matches := items.Match(glob, files)
	if len(matches) == 0 {
		return nil, fault.New(fault.Usage, "%q matches no file or folder that git tracks", glob).
			Next("see `git ls-files`, and fix %s; only *, ** and ? are special in it", advice.Each)
	}
	return matches, nil
}

func trackedFiles(ctx context.Context, p *project.Project, revision string) ([]verify.Path, error) {
	if revision == "" && p.Repo.Root != "" {
		return p.Repo.Checkout().Tracked(ctx, verify.Root)
	}
	revision = cmp.Or(revision, "HEAD")
	commit, err := p.Repo.Resolve(ctx, revision)
	if err != nil || commit == "" {
		return nil, fault.New(fault.Usage, "%q is not a commit", revision).Next("see `git log --oneline --all`")
	}
	files, err := p.Repo.Files(ctx, commit)
	return slices.Collect(maps.Keys(files)), err
}

// OfBatch returns those of the tasks that are in a batch. It fails if none is.
func OfBatch(all []*queue.Task, written string) (members []*queue.Task, _ error) {
	name := strings.ToLower(strings.TrimSpace(written))
	for _, task := range all {
		if task.Batch == name && name != "" {
			members = append(members, task)
		}
	}
	if len(members) > 0 {
		return members, nil
	}
	names := Batches(all)
	unknown := fault.New(fault.Usage, "there is no batch %q%s", text.Clip(written, 80), text.DidYouMean(name, names))
	if len(names) == 0 {
		return nil, unknown.Next("queue one with %s", advice.On(advice.Queue, "", advice.Batch.As("NEW")))
	}
	return nil, unknown.Next("use one of %s", text.List(names))
}

// Batches returns the names of the tasks' batches, in order.
func Batches(all []*queue.Task) []string {
	names := map[string]bool{}
	for _, task := range all {
		names[task.Batch] = true
	}
	delete(names, "")
	return slices.Sorted(maps.Keys(names))
}
