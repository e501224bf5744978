package store

import (
	"os"
	"testing"
	"time"

	"glider/internal/rules/lifecycle"
	"glider/queue"
)

func TestALaterCommandKeepsWhatWasQueuedWithoutTheGitDir(t *testing.T) {
	s, r := newStore(t)
	// Permissions would not stop root.
	r.Sh("mkdir .git/glider; ln -s nowhere .git/glider/spare")
	queueWithInputs(t, s)
	r.Sh("rm .git/glider/spare")
	reopen(t, s)
	r.Sh("git clean -qxdff; test ! -e .glider")
	expectActive(t, reopen(t, s), 3)
	if got := r.Sh(readInputs); got != "pack reply notes notes" {
		t.Errorf("got %q, want a clean status and the inputs", got)
	}
}

func TestLogsOutliveAWipe(t *testing.T) {
	s, r := newStore(t, "ended", "running", "freed")
	for _, id := range []queue.ID{"ended", "running", "freed"} {
		owned := claim(t, s, id)
		r.Sh(`echo "$1" >> "$2"`, string(id), s.Log(id, 1))
		if id != "running" {
			check(t, owned.Apply(lifecycle.Event{Kind: lifecycle.Finish, To: queue.Failed}))
		}
	}
	check(t, s.RemoveLog(s.Log("freed", 1)))
	r.Sh(`git clean -qxdf; mkdir -p "${1%/*}"; echo on >> "$1"`, s.Log("running", 1))
	reopen(t, s)
	if got := r.Sh("cd .glider/queue/tasks; cat */1.log running/1.until-*.log"); got != "ended\non\nrunning" {
		t.Errorf("the logs hold %q", got)
	}
}

func TestDroppedFilesOutliveAWipe(t *testing.T) {
	s, r := newStore(t)
	check(t, s.Init())
	r.Sh("cd .glider/queue/new; for name in bad good regretted tracked waiting; do echo $name > $name; done")
	r.Sh("git add -f .glider/queue/new/tracked")
	s = reopen(t, s)
	drops, err := s.Drops()
	check(t, err)
	bad, err := s.Claim(drops[0])
	check(t, err)
	_, err = s.SetAside(bad, "why")
	check(t, err)
	good, err := s.Claim(drops[1])
	check(t, err)
	check(t, s.Keep(good))
	r.Sh("rm .glider/queue/new/regretted")
	reopen(t, s)

	r.Sh("git rm -qf .glider/queue/new/tracked; git clean -qxdf")
	reopen(t, s)
	if got := r.Sh("cd .glider/queue; test ! -e intake; cat new/* invalid/*"); got != "waiting\nbad\nwhy" {
		t.Errorf("the dropped files hold %q", got)
	}
}

func TestAQueueFromAStashIsBroughtUpToDate(t *testing.T) {
	s, r := newStore(t, "ran", "rejected", "again", "edited")
	run := func(id queue.ID) *Owned {
		owned := claim(t, s, id)
		owned.StartedAt = time.Now()
		check(t, owned.Apply(lifecycle.Event{Kind: lifecycle.Finish, To: queue.Failed}))
		return owned
	}
	rejected, again := run("rejected"), run("again")
	edited := queued("edited")
	edited.QueuedAt = time.Time{}
	edited.Prompt = "Edited"
	content, err := queue.Encode(edited)
	check(t, err)
	check(t, os.Remove(s.File("edited")))
	check(t, os.WriteFile(s.File("edited"), content, 0o666))

	r.Sh("git stash -q --all")
	s = reopen(t, s)
	run("ran").Release()
	check(t, rejected.Apply(lifecycle.Event{Kind: lifecycle.Reject}))
	check(t, again.Requeue(nil))
	check(t, s.Create(queued("new")))
	rejected.Release()
	again.Release()
	r.Sh("rm -r .glider; git stash pop -q")

	s = reopen(t, s)
	for id, want := range map[queue.ID]queue.State{
		"ran": queue.Failed, "rejected": queue.Rejected, "again": queue.Queued, "new": queue.Queued,
	} {
		expectState(t, s, id, want)
	}
	expectActive(t, s, 3)
	if task, err := s.Get("edited"); err != nil || task.Prompt != "Edited" {
		t.Errorf("the user's own edit is gone: %+v, %v", task, err)
	}
}
