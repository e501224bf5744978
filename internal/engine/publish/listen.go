package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/forge"
	"glider/internal/rules/prtext"
	"glider/queue"
	"glider/verify"
)

// order is a comment or a failed check that is for a delegate.
type order struct {
	prtext.Order

	// key is what the record remembers it by.
	key string
}

// listen gives each task what is new for it, as one reply.
func (q *request) listen(ctx context.Context) error {
	before := fmt.Sprint(q.CI, len(q.Seen))
	comments, err := q.newComments(ctx)
	if err != nil {
		return err
	}
	// A token that cannot read CI can still bring the comments.
	failures, ciErr := q.newFailures(ctx)
	if forge.IsTemporary(ciErr) || ctx.Err() != nil {
		return ciErr
	}
	byTask := map[queue.ID][]order{}
	for _, o := range append(comments, failures...) {
		ids := q.addressees(o.Order)
		if len(ids) == 0 {
			q.warn("%s; it is not clear which task that is for, so send it on with `glider queue reply`", o.Headline())
		}
		ids = slices.DeleteFunc(ids, func(id queue.ID) bool { return slices.Contains(q.Seen, o.keyFor(id)) })
		if len(ids) == 0 {
			q.Seen = append(q.Seen, o.key)
		}
		for _, id := range ids {
			byTask[id] = append(byTask[id], o)
		}
	}
	for _, id := range q.ids() {
		if orders := byTask[id]; len(orders) > 0 {
			q.s.fail(q.record, q.send(ctx, q.tasks[id], orders))
		}
	}
	if before == fmt.Sprint(q.CI, len(q.Seen)) {
		return ciErr
	}
	return errors.Join(ciErr, q.save())
}

func (o order) keyFor(id queue.ID) string { return o.key + " " + string(id) }

func (q *request) send(ctx context.Context, task *queue.Task, orders []order) error {
	// A task hears of the branch only while the branch has all that it has written.
	if task.State != queue.Ready || task.Result != q.member(task.ID).Result {
		for _, o := range orders {
			q.say("%s; this waits until task %s has been pushed", o.Headline(), task.ID)
		}
		return nil
	}
	var told []prtext.Order
	var keys []string
	for _, o := range orders {
		q.say("%s", o.Headline())
		told = append(told, o.Order)
		keys = append(keys, o.keyFor(task.ID))
	}
	if err := errors.Join(q.mayTakeRound(task), q.s.mustHaveNoEdits(ctx, task)); err != nil {
		return fault.New(fault.CodeOf(err), "what is new was not sent: %w", err)
	}
	on, err := q.placeOnBranch(ctx, task, q.member(task.ID).To)
	if err != nil {
		return err
	}
	if err := q.startRound(ctx, task, on, q.s.finder.Mask(prtext.Reply(told)), keys...); err != nil {
		return err
	}
	q.say("task %s goes back to its delegate, round %d of %d", task.ID, q.member(task.ID).Rounds, q.s.rounds)
	return nil
}

// newComments returns those of people who may write. It shows the others.
func (q *request) newComments(ctx context.Context) (orders []order, _ error) {
	comments, err := q.forge.Comments(ctx, forge.Number(q.Number))
	if err != nil {
		return nil, err
	}
	writers := map[forge.User]bool{}
	doubts := map[forge.User]error{}
	for _, c := range comments {
		key := "comment " + string(c.ID)
		if c.Resolved || prtext.IsOwn(c.Body) || strings.TrimSpace(c.Body) == "" || slices.Contains(q.Seen, key) {
			continue
		}
		if _, known := writers[c.Author]; !known {
			writers[c.Author], doubts[c.Author] = q.forge.MayWrite(ctx, c.Author)
		}
		doubt := doubts[c.Author]
		if forge.IsTemporary(doubt) || ctx.Err() != nil {
			return nil, cmp.Or(doubt, ctx.Err())
		}
		o := prtext.Order{Author: c.Author.Login, Text: c.Body, Path: c.Path, Line: c.Line, Removed: c.Removed}
		switch {
		case doubt != nil:
			q.s.fail(q.record, fmt.Errorf("%s; this waits: %w", o.Headline(), doubt))
		case !writers[c.Author]:
			q.warn("%s; this is not sent on, as they may not write to the repository", o.Headline())
			q.Seen = append(q.Seen, key)
		case c.Kind == forge.Approval:
			q.say("%s approves: %s", c.Author.Login, text.Headline(c.Body, 200))
			q.Seen = append(q.Seen, key)
		default:
			o.Code = q.codeAt(ctx, c)
			orders = append(orders, order{o, key})
		}
	}
	return orders, nil
}

// codeAt returns the lines that a comment is on, or "" if they are not known.
func (q *request) codeAt(ctx context.Context, c forge.Comment) string {
	const lines, largest = 8, 16 << 20
	if c.Hunk != "" || c.Line == 0 {
		return text.LastLines(c.Hunk, lines)
	}
	commit := c.Commit
	if c.Removed {
		commit = q.Floor
	}
	content, _, _ := q.p.Repo.ReadFile(ctx, commit, verify.Path(c.Path), largest)
	all := strings.Split(content, "\n")
	if c.Line > len(all) {
		return ""
	}
	return strings.Join(all[max(0, c.Line-lines):c.Line], "\n")
}

// newFailures also notes how CI stands. A check that fails on the base too is shown, and is no task's to fix.
func (q *request) newFailures(ctx context.Context) (orders []order, _ error) {
	all, err := q.forge.Checks(ctx, q.Head)
	if err != nil {
		return nil, err
	}
	q.CI = overall(all)
	for _, check := range all {
		key := fmt.Sprintf("check %s %s", q.Head, check.Name)
		if check.State != queue.CIFailed || slices.Contains(q.Seen, key) {
			continue
		}
		onBase, err := q.forge.Checks(ctx, q.Floor)
		if err != nil {
			return nil, err
		}
		isSameFailure := func(c forge.Check) bool { return c.Name == check.Name && c.State == queue.CIFailed }
		if slices.ContainsFunc(onBase, isSameFailure) {
			q.warn("the check %q fails, as it does on %s, so it is not sent on", check.Name, q.baseName())
			continue
		}
		log, err := q.failingPart(ctx, check)
		if err != nil {
			return nil, err
		}
		orders = append(orders, order{prtext.Order{Check: check.Name, Text: check.Summary, Log: log}, key})
	}
	return orders, nil
}

// failingPart fetches a log once, however long its failure waits to be sent.
func (q *request) failingPart(ctx context.Context, check forge.Check) (string, error) {
	key := fmt.Sprint(q.Head, check)
	if part, known := q.s.logs[key]; known {
		return part, nil
	}
	log, err := q.forge.Log(ctx, check)
	if forge.IsTemporary(err) {
		return "", err
	}
	if err != nil {
		q.warn("the log of %q cannot be read: %v", check.Name, err)
	}
	q.s.logs[key] = prtext.FailingPart(q.s.finder.Mask(log))
	return q.s.logs[key], nil
}

func overall(checks []forge.Check) queue.CIState {
	for _, state := range []queue.CIState{queue.CIFailed, queue.CIPending, queue.CIPassed} {
		if slices.ContainsFunc(checks, func(check forge.Check) bool { return check.State == state }) {
			return state
		}
	}
	return ""
}

// addressees returns the tasks that an order is for. Among several, those are the ones whose file or id it names.
func (q *request) addressees(o prtext.Order) []queue.ID {
	open := q.openTasks()
	if len(q.Members) == 1 && len(open) == 1 {
		return []queue.ID{open[0].ID}
	}
	said := o.Text + "\n" + o.Log
	// A name with no folder or extension may be any word.
	names := func(file string) bool { return strings.ContainsAny(file, "./") && prtext.Names(said, file) }
	for _, matches := range []func(id queue.ID, changed verify.Path) bool{
		func(id queue.ID, _ verify.Path) bool { return prtext.Names(o.Text, string(id)) },
		func(_ queue.ID, changed verify.Path) bool { return string(changed) == o.Path },
		func(_ queue.ID, changed verify.Path) bool { return names(string(changed)) },
		func(_ queue.ID, changed verify.Path) bool { return names(path.Base(string(changed))) },
	} {
		var ids []queue.ID
		for _, task := range open {
			changed := q.member(task.ID).Changed
			if slices.ContainsFunc(changed, func(file verify.Path) bool { return matches(task.ID, file) }) {
				ids = append(ids, task.ID)
			}
		}
		// A file that many tasks have changed, or a name that many have, would cost a model run for each.
		const most = 3
		if len(ids) > 0 && len(ids) <= most {
			return ids
		}
	}
	return nil
}
