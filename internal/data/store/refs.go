package store

import (
	"context"
	"fmt"
	"strings"

	"glider/internal/proc/git"
	"glider/queue"
)

const (
	// RefPrefix starts the name of every ref that Glider keeps.
	RefPrefix    git.Ref = "refs/glider/"
	recordPrefix         = RefPrefix + "records/"
)

// TaskRef is the task's latest snapshot.
func TaskRef(id queue.ID) git.Ref { return RefPrefix + git.Ref("tasks/"+id) }

// AttemptRef is what the delegate wrote in one attempt.
func AttemptRef(id queue.ID, attempt int) git.Ref {
	return RefPrefix + git.Ref(fmt.Sprintf("attempts/%s/%d", id, attempt))
}

// KeptRef is any other commit that belongs to the task, such as a reviewer's edits.
func KeptRef(id queue.ID, commit queue.Commit) git.Ref {
	return RefPrefix + git.Ref(fmt.Sprintf("kept/%s/%.12s", id, commit))
}

// KeepCommit keeps a commit of the task under its KeptRef.
func (s *Store) KeepCommit(id queue.ID, commit queue.Commit) error {
	return s.keep(id, commit, KeptRef(id, commit))
}

// keep puts a commit under refs, and out of reach of a `git gc` that is running and of `git lfs prune`.
func (s *Store) keep(id queue.ID, commit queue.Commit, refs ...git.Ref) error {
	ctx := context.Background()
	unset := map[git.Ref]git.Hash{}
	for _, ref := range refs {
		if !s.repo.IsKnownAt(ref, commit) {
			unset[ref] = git.Hash(commit)
		}
	}
	if len(unset) > 0 {
		if err := s.repo.SetRefs(ctx, unset); err != nil {
			return err
		}
	}
	if err := s.repo.Shelter(ctx, git.Hash(commit)); err != nil {
		return err
	}
	return s.KeepLargeOf(id, commit)
}

// RecordRef is the copy of a finished task's file.
func RecordRef(id queue.ID) git.Ref { return recordPrefix + git.Ref(id) }

// TaskOf returns the task that one of Glider's refs belongs to.
func TaskOf(ref git.Ref) queue.ID {
	_, rest, _ := strings.Cut(strings.TrimPrefix(string(ref), string(RefPrefix)), "/")
	id, _, _ := strings.Cut(rest, "/")
	return queue.ID(id)
}

// SnapshotRefs are the refs of what the delegate wrote in an attempt.
func SnapshotRefs(id queue.ID, attempt int) []git.Ref {
	return []git.Ref{AttemptRef(id, attempt), TaskRef(id)}
}

// KeepSnapshot keeps a commit under those refs.
func (s *Store) KeepSnapshot(id queue.ID, attempt int, snapshot queue.Commit) error {
	return s.keep(id, snapshot, SnapshotRefs(id, attempt)...)
}

// record copies a finished task's file into git, where `git clean` cannot reach it.
func (s *Store) record(task *queue.Task) error {
	err := s.tryRecord(task)
	// A `git gc --prune=now` may have taken the copy before its ref was there.
	if git.IsMissingObject(err) {
		return s.tryRecord(task)
	}
	return err
}

func (s *Store) tryRecord(task *queue.Task) error {
	content, err := queue.Encode(task)
	if err != nil {
		return err
	}
	blob, err := s.repo.WriteBlob(context.Background(), string(content))
	if err != nil {
		return err
	}
	refs := map[git.Ref]git.Hash{RecordRef(task.ID): blob}
	if task.Result != "" {
		refs[TaskRef(task.ID)] = git.Hash(task.Result)
	}
	// An undo needs what landed, also after the user has rewritten that commit.
	if task.State == queue.Merged && task.Landing.Change != "" {
		refs[KeptRef(task.ID, task.Landing.Change)] = git.Hash(task.Landing.Change)
	}
	err = s.repo.SetRefs(context.Background(), refs)
	if err == nil {
		return s.repo.Shelter(context.Background(), blob)
	}
	if task.Result == "" {
		return err
	}
	// A task whose result git has lost can still be closed or run again.
	if result, lookErr := s.repo.Resolve(context.Background(), string(task.Result)); lookErr != nil || result != "" {
		return err
	}
	return s.repo.SetRefs(context.Background(), map[git.Ref]git.Hash{RecordRef(task.ID): blob})
}
