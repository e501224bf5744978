package merge_test

import (
	"strings"
	"testing"

	"glider/internal/engine/merge"
	"glider/internal/engine/tasks"
	"glider/internal/testkit/testproject"
	"glider/internal/testkit/testrepo"
	"glider/queue"
	"glider/verify"
)

func TestTheDelegateWordsTheCommit(t *testing.T) {
	p := testproject.New(t, `mkdir .glider; echo one > a
cat > .glider/config.yaml <<'END'
commit: {signoff: true}
adapters: {edit: {command: [sh, edit.sh]}}
END
cat > edit.sh <<'END'
cat > a
title='fix: count'
if grep -q 'Commit message so far' a; then title='fix(shop): count'; fi
printf '<commit-message>\n%s\n\nNow made-up-4711 works.\n</commit-message>\nDone.\n' "$title"
END`)
	p.Commit("echo two > a", "feat(shop): an example")
	id := p.Add(queue.Request{
		Adapter: "edit", AllowedPaths: []verify.Pattern{"a"}, Prompt: "Count\n\nIt fails with password made-up-4711",
	})
	p.Drain()
	task := p.Task(id)
	if told := p.Sh("git show " + string(task.Result) + ":a"); !strings.Contains(told, "```\nfeat(shop): an example\n") {
		t.Errorf("the briefing lacks the project's log:\n%s", told)
	}
	if task.Answer != "Done." || task.Message.Title != "fix: count" {
		t.Errorf("the answer is %q, and the message %q", task.Answer, task.Message)
	}
	_, err := tasks.Reply(p.Open(), id, "Name the scope")
	testrepo.Check(t, err)
	p.Drain()
	testrepo.Check(t, p.Merge(id, merge.Options{Signoff: true}))
	_, _, err = merge.Undo(t.Context(), p.Open(), id, merge.Options{})
	testrepo.Check(t, err)
	p.WantOutput("git log -1 --format=%B HEAD^ | head -n 3", "fix(shop): count\n\nNow [masked] works.")
	p.WantOutput("git log -1 --format=%s", `Revert "fix(shop): count"`)
	p.WantOutput("git log -2 --format='%(trailers:key=Signed-off-by)' | grep -c \"$(git config user.email)\"", "2")
}

func TestARepairReplacesATitleThatAHookRefuses(t *testing.T) {
	p := testproject.New(t, `mkdir -p .glider .git/hooks
cat > .glider/config.yaml <<'END'
commit: {signoff: true}
adapters: {edit: {command: [sh, edit.sh]}}
END
cat > edit.sh <<'END'
cat > /dev/null; echo new > a
printf '<commit-message>\nfix: count\n</commit-message>\nDone.\n'
END
printf '#!/bin/sh\ngrep -q ^fix: "$1" && grep -q ^Signed-off-by: "$1"\n' > .git/hooks/commit-msg`)
	p.Sh("chmod +x .git/hooks/commit-msg")
	id := p.Add(queue.Request{
		Adapter: "edit", AllowedPaths: []verify.Pattern{"a"}, Prompt: "Count", Subject: "My own title", Repair: 2,
	})
	p.Drain()
	if task := p.Task(id); task.Repairs != 1 || len(task.Warnings) > 0 {
		t.Errorf("it took %d repairs, and has the warnings %q", task.Repairs, task.Warnings)
	}
	testrepo.Check(t, p.Merge(id, merge.Options{}))
	p.WantOutput("git log -1 --format=%s", "fix: count")
}

func TestAFileDoesNotLandWithoutItsFilter(t *testing.T) {
	p := testproject.New(t, `mkdir d; printf '\0GITCRYPT\0cipher' > d/old.key
printf '*.key filter=git-crypt\n*.bin filter=lfs\n*.nb filter=strip\n*.gone filter=gone\n' > .gitattributes
git config filter.gone.clean not-installed`)
	for _, script := range []string{
		"echo plain > new.key", "echo plain >> d/old.key", "echo plain > a.bin", "echo plain > a.nb",
		"rm .gitattributes; echo plain > new.key", "echo '* !filter' > d/.gitattributes; echo plain > d/a.nb",
		"echo '*.txt filter=new' >> .gitattributes; echo plain > a.txt",
	} {
		id := p.Run(script, ".")
		p.Want(id, queue.NeedsAttention, queue.ReasonUnfiltered)
		if p.Merge(id, merge.Options{SkipChecks: true, Waiver: "in a hurry"}) == nil {
			t.Fatalf("a waiver landed %q", script)
		}
	}
	kept := p.Run("mv d/old.key moved.key; echo plain > a.gone; echo plain > a.txt", ".")
	late := p.Run("echo plain > a.late", ".")
	testrepo.Check(t, p.Merge(kept, merge.Options{}))
	p.WantOutput("git ls-files", ".gitattributes\na.txt\nmoved.key")

	p.Commit("git config filter.rot.clean 'tr a-z n-za-m'; echo '*.late filter=rot' >> .gitattributes", "Rule")
	if err := p.Merge(late, merge.Options{}); err == nil || !strings.Contains(err.Error(), "a.late") {
		t.Errorf("a file that predates its rule: %v", err)
	}
}
