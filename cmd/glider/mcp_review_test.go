package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"glider/queue"
)

func TestMCPReviewsASecondRound(t *testing.T) {
	m := newMCPRig(t)
	m.play(`case $PROMPT in *"went back"*) echo told > b;; *Again*) echo second > b;; *) echo good > a; echo first > b; echo pinned > go.sum; seq 9000 >&2;; esac`)
	task := m.call("delegate", `{"prompt": "Write", "allowed_paths": ["."], "checks": ["grep good a"]}`, queue.Ready)[0]
	m.call("reply", task.with(`"text": "Again"`), queue.Ready)
	diff := func(fields ...string) string {
		var added []string
		for line := range strings.Lines(m.call("result", task.with(fields...), queue.Ready)[0].Diff) {
			if line[0] == '+' && line[1] != '+' {
				added = append(added, strings.TrimSpace(line[1:]))
			}
		}
		return strings.Join(added, " ")
	}
	for fields, want := range map[string]string{
		`"include_diff": true`: "good second", `"since": 1`: "second", `"paths": ["go.sum", "a"]`: "good pinned",
		`"attempt": 1, "paths": ["b"]`: "first",
	} {
		if got := diff(fields); got != want {
			t.Errorf("with %s the diff adds %q, want %q", fields, got, want)
		}
	}
	m.want(m.text("result", task.with(`"include_diff": true`), false), `"attempt":2`, "paths would show: go.sum")
	m.refused("result", task.with(`"paths": ["c"]`), "nothing at", "the tool result")
	m.refused("result", task.with(`"since": 3`), "no attempt 3")

	var page struct {
		Offset, End, Size int
		Log               string `json:"unverified_log"`
	}
	var whole string
	for page.Size = 1; page.End < page.Size; whole += page.Log {
		m.check(json.Unmarshal([]byte(m.text("logs", task.with(`"attempt": 1`, fmt.Sprint(`"offset": `, page.End)), false)), &page))
	}
	if page.Offset == 0 || whole != m.sh("glider queue logs --attempt 1 "+task.ID) {
		t.Errorf("the pages do not make up the log; the last starts at %d", page.Offset)
	}
	m.want(m.text("logs", task.with(`"attempt": 1`), false), `\n9000\n`, "check: grep good a")
	m.refused("logs", task.with(`"offset": -1`), "no byte -1")

	m.call("retry", task.with(`"attempt": 1`), queue.Ready)
	m.call("reply", task.with(`"text": "Go on"`), queue.Ready)
	m.refused("merge", task.with(`"only": []`), "at least one path")
	m.refused("merge", task.with(`"only": ["b"]`), "cannot land without a, go.sum", "the tool logs")
	m.want(m.text("merge", task.with(`"only": ["a", "b"]`), false), `"state":"merged"`, "kept as refs/glider/kept/")
	m.want(m.sh("test ! -e go.sum; cat b"), "told")
}

func TestMCPRetriesVerifiesAndMergesSeveral(t *testing.T) {
	m := newMCPRig(t)
	m.write("repo/.glider/config.yaml", actorConfig+"continuity: off\n") // or one task's prompt is in another's briefing
	m.play(`case $PROMPT in *"Write a"*) echo good > a;; *"Write b"*) echo good > b;; *"Write c"*) echo bad > c;; *) echo good > d;; esac`)
	const batch = `{"batch": "all"}`
	all := m.call("delegate", `{"prompt": "Write {}", "items": ["a", "b", "c", "d"], "allowed_paths": ["{}"], "batch": "all",
		"checks": ["grep good {} && test -e $HOME/open/up -o {} != d"]}`, queue.Ready, queue.Ready, queue.Failed, queue.Failed)
	ids := func(tasks ...mcpTask) string { return fmt.Sprintf(`{"ids": [%q, %q]}`, tasks[0].ID, tasks[1].ID) }
	m.refused("merge", ids(all[2:]...), "no task was merged", all[2].ID, all[3].ID)
	m.refused("merge", `{}`, "give id, ids or batch")
	m.want(m.text("merge", ids(all[2], all[0]), false), "1 of 2 tasks landed", all[2].ID+" is not ready")

	m.write("home/open/up", "")
	m.call("verify", all[3].with(), queue.Ready)
	m.call("retry", all[2].with(), queue.Failed)
	m.play(`echo good > c`)
	m.call("retry", batch, queue.Ready, queue.Ready, queue.Ready, queue.Merged)
	m.call("merge", batch, queue.Merged, queue.Merged, queue.Merged, queue.Merged)
	m.want(m.sh("git rev-list --count HEAD; git reflog main | wc -l | tr -d ' '"), "5\n3\n") // one move for the train
	m.refused("merge", batch, "no task of the batch all is ready")
}
