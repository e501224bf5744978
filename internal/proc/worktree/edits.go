package worktree

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

const editsSubject = "Edits from the review of task "

// An editor or a file browser leaves these for as long as someone looks.
var lookersFile = text.Pattern(`(^|/)(\.DS_Store|\.[^/]+\.sw[a-p]|\.#[^/]+)$`)

// inspection is a review worktree's files, staged in an index that is not the reviewer's.
type inspection struct {
	*Review

	scratch     string
	own, staged git.Checkout
	// ownEntries is what the reviewer's index holds.
	ownEntries map[verify.Path]git.Entry
	known      byproducts
}

func (r *Review) inspect(ctx context.Context, use func(*inspection) error) (err error) {
	i := &inspection{Review: r}
	if i.known, err = r.readByproducts(); err != nil {
		return err
	}
	if i.own, err = r.pool.repo.Untrusted(r.GitDir, r.Root); err != nil {
		return err
	}
	if i.scratch, err = os.MkdirTemp("", "glider-index-"); err != nil {
		return err
	}
	defer os.RemoveAll(i.scratch)
	if i.staged, err = i.own.WithIndexCopy(filepath.Join(i.scratch, "index")); err != nil {
		return err
	}
	if i.ownEntries, err = i.staged.Entries(ctx); err != nil {
		return err
	}
	if err := errors.Join(i.staged.Reveal(ctx), i.staged.StageAll(ctx)); err != nil {
		return fault.New(fault.Other, "git cannot store the files in the review worktree %s: %w", r.Root, err).
			Next("fix or remove what it names there")
	}
	return use(i)
}

// since is differences without what commands wrote.
func (i *inspection) since(ctx context.Context, commit queue.Commit) ([]git.Change, error) {
	changes, err := i.differences(ctx, commit)
	return slices.DeleteFunc(changes, i.isByproduct), err
}

// differences returns how the files differ from a commit, without what comes of only looking at them.
func (i *inspection) differences(ctx context.Context, commit queue.Commit) ([]git.Change, error) {
	changes, err := i.staged.Staged(ctx, commit)
	if err != nil {
		return nil, err
	}
	// Where a file was committed in another form than git would give it now, git takes a touch for a change.
	var doubtful []verify.Path
	for _, change := range changes {
		if change.Before.Kind() == verify.File && change.Before.Mode == change.After.Mode &&
			i.ownEntries[change.Path] == change.Before {
			doubtful = append(doubtful, change.Path)
		}
	}
	pristine, err := os.MkdirTemp(i.scratch, "")
	if err != nil {
		return nil, err
	}
	if err := i.own.Export(ctx, doubtful, pristine); err != nil && !isRefusal(err) {
		return nil, err
	}
	return slices.DeleteFunc(changes, func(change git.Change) bool {
		_, isTracked := i.ownEntries[change.Path]
		if !isTracked && change.Before.Kind() == verify.Absent {
			return lookersFile().MatchString(string(change.Path))
		}
		return isSameFile(filepath.Join(pristine, string(change.Path)), filepath.Join(i.Root, string(change.Path)))
	}), nil
}

func isSameFile(a, b string) bool {
	aInfo, aErr := os.Lstat(a)
	bInfo, bErr := os.Lstat(b)
	if aErr != nil || bErr != nil || !aInfo.Mode().IsRegular() || aInfo.Size() != bInfo.Size() {
		return false
	}
	aContent, aErr := os.ReadFile(a)
	bContent, bErr := os.ReadFile(b)
	return aErr == nil && bErr == nil && bytes.Equal(aContent, bContent)
}

// UnclearError is a review worktree with work that may be meant to land, or may be something else.
type UnclearError struct {
	// Files is a commit of its files, which no ref holds yet. It is "" if they hold no work.
	Files queue.Commit
	error
}

func (e *UnclearError) Unwrap() error { return e.error }

// Edits commits the worktree's files on top of what it last held. It returns "" if they are the same,
// or if the reviewer has only checked out another commit to look at.
// It fails if they have committed or stashed work there that the files lack.
func (r *Review) Edits(ctx context.Context) (edits queue.Commit, err error) {
	err = r.inspect(ctx, func(i *inspection) error {
		if edits, err = i.edits(ctx); err != nil {
			return err
		}
		return i.mustHaveLeftNothing(ctx, edits)
	})
	if err != nil {
		return "", err
	}
	return edits, nil
}

func (i *inspection) edits(ctx context.Context) (queue.Commit, error) {
	changes, err := i.since(ctx, i.Holds)
	if err != nil {
		return "", err
	}
	steppedBack, err := i.hasSteppedBack(ctx)
	if err != nil || len(changes) == 0 && !steppedBack {
		return "", err
	}
	files, err := i.pool.repo.Edit(ctx, i.Holds, changes, editsSubject+string(i.Task))
	if err != nil {
		return "", err
	}
	if err := i.mustKnowWhoWrote(changes, files); err != nil {
		return "", err
	}
	if steppedBack {
		return "", nil
	}
	if operation := i.own.Unfinished(ctx); operation != nil && operation.Name != "bisect" {
		return "", &UnclearError{files, fault.New(fault.Conflict, "the review worktree %s is in the middle of a %s",
			i.Root, operation.Name).
			Next("finish it there, or run `git %s --abort`", operation.Name)}
	}
	shown, err := i.shown(ctx)
	if err != nil {
		return "", err
	}
	head, err := i.own.Head(ctx)
	if err != nil {
		return "", err
	}
	if head == "" {
		return "", i.unclear(files, shown)
	}
	if isOnResult, err := i.isOnResult(ctx, head, shown); err != nil || isOnResult {
		return files, err
	}
	return i.editsElsewhere(ctx, files, changes, head, shown)
}

// hasSteppedBack reports whether the reviewer has checked the result out again from a
// commit of their own, only to look.
func (i *inspection) hasSteppedBack(ctx context.Context) (bool, error) {
	shown, shownErr := i.shown(ctx)
	head, headErr := i.own.Head(ctx)
	if err := errors.Join(shownErr, headErr); err != nil || head != shown {
		return false, err
	}
	left, err := i.own.CheckedOutFrom(ctx, head)
	if left == "" {
		return false, err
	}
	if isOwn, err := i.pool.repo.IsAncestor(ctx, shown, left); err != nil || !isOwn {
		return false, err
	}
	uncommitted, err := i.since(ctx, head)
	return len(uncommitted) == 0, err
}

// Head returns the commit that is checked out there, or "".
func (r *Review) Head(ctx context.Context) (queue.Commit, error) {
	return r.pool.repo.CheckoutAt(r.GitDir, r.Root).Head(ctx)
}

// shown returns the result that was last put there.
func (r *Review) shown(ctx context.Context) (queue.Commit, error) {
	for commit := r.Holds; ; {
		logged, err := r.pool.repo.Describe(ctx, commit)
		if err != nil || !strings.HasPrefix(logged.Subject(), editsSubject) || len(logged.Parents) == 0 {
			return commit, err
		}
		commit = logged.Parents[0]
	}
}

// isOnResult reports whether head is the result, or was made from it by committing, amending or rebasing.
func (i *inspection) isOnResult(ctx context.Context, head, shown queue.Commit) (bool, error) {
	repo := i.pool.repo
	if head == shown {
		return true, nil
	}
	result, resultErr := repo.LatestAuthored(ctx, shown, shown+"^")
	found, foundErr := repo.LatestAuthored(ctx, head, shown+"^")
	held, heldErr := repo.Tree(ctx, i.Holds)
	isAmended := found.IsRewritten && found.Time == result.Time
	return found.Commit == shown || found.Tree == held || isAmended, errors.Join(resultErr, foundErr, heldErr)
}

// editsElsewhere is edits for a worktree whose HEAD has left the result.
func (i *inspection) editsElsewhere(
	ctx context.Context, files queue.Commit, edited []git.Change, head, shown queue.Commit,
) (queue.Commit, error) {
	uncommitted, sinceErr := i.since(ctx, head)
	unheld, unheldErr := i.pool.repo.Unheld(ctx, []queue.Commit{head})
	apart, apartErr := i.pool.repo.Changes(ctx, head, i.Holds)
	if err := errors.Join(sinceErr, unheldErr, apartErr); err != nil {
		return "", err
	}
	if len(uncommitted) == 0 && len(unheld) == 0 {
		return "", nil
	}
	// After `git reset`, which moves only HEAD, none of the task's files is as in that commit, and some are as they were.
	if countAmong(apart, uncommitted) == len(apart) && countAmong(apart, edited) < len(apart) {
		return files, nil
	}
	return "", i.unclear(files, shown)
}

func (r *Review) resetCommand() string {
	return "glider review " + string(r.Task) + " --worktree --reset"
}

func countAmong(changes, others []git.Change) (count int) {
	paths := git.Paths(others)
	slices.Sort(paths)
	for _, change := range changes {
		if _, found := slices.BinarySearch(paths, change.Path); found {
			count++
		}
	}
	return count
}

func (i *inspection) unclear(files, shown queue.Commit) error {
	return &UnclearError{files,
		fault.New(fault.Conflict, "the review worktree %s has work on another commit than the task's result", i.Root).
			Next("to make its files the result, run `git reset --soft %.12s` there; to set them aside under a ref, run `%s`",
				shown, i.resetCommand())}
}
