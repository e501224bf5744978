package main

import (
	"net/http"
	"strings"
	"testing"

	"glider/queue"
)

func TestDashboardAnswersOnlyItsOwnPage(t *testing.T) {
	d := newDashboardRig(t, nil)
	const task = `{"prompt": "touch a", "adapter": "shell", "allowed_paths": ["a"]}`
	for _, refusal := range []struct {
		status        int
		header, value string
	}{
		{http.StatusUnauthorized, "Authorization", ""},
		{http.StatusUnauthorized, "Authorization", "Bearer " + strings.ToLower(d.token)},
		{http.StatusForbidden, "Host", "rebound.invalid"},
		{http.StatusForbidden, "Host", "127.0.0.1.rebound.invalid"},
		{http.StatusForbidden, "Origin", "http://127.0.0.1:1"},
		{http.StatusForbidden, "Origin", "null"},
	} {
		d.send(refusal.status, "/api/tasks", task, refusal.header, refusal.value)
		d.send(refusal.status, "/api/overview", "", refusal.header, refusal.value)
	}
	d.want(d.get("overview"), `"groups":[]`)
	d.send(http.StatusOK, "/api/overview", "", "Host", "localhost:9000", "Origin", "http://localhost:9000")

	page, header := d.send(http.StatusOK, "/", "", "Authorization", "")
	policy := header.Get("Content-Security-Policy")
	d.want(policy, "default-src 'none'", "frame-ancestors 'none'", "require-trusted-types-for 'script'")
	if strings.Contains(policy, "unsafe") || strings.Contains(page, d.token) {
		t.Errorf("the policy is loose, or the page gives the token away: %s\n%s", policy, page)
	}
}

func TestDashboardRefusesToStart(t *testing.T) {
	d := newDashboardRig(t, nil)
	for command, wanted := range map[string][]string{
		"glider dashboard --addr 0.0.0.0:0":                                  {"not a loopback address", "ssh -L", "exit 2"},
		"glider dashboard --addr :0":                                         {"not a loopback address", "exit 2"},
		"glider dashboard --addr 8081":                                       {"not a host and a port", "exit 2"},
		"GLIDER_TASK=k7fq glider dashboard --addr 127.0.0.1:0":               {"delegate", "exit 2"},
		"glider dashboard --addr " + strings.TrimPrefix(d.origin, "http://"): {"in use", "127.0.0.1:0", "exit 1"},
	} {
		d.want(d.sh(command+" || echo exit $?"), wanted...)
	}
}

func TestDashboardMergesOnlyTheResultOnScreen(t *testing.T) {
	d := newDashboardRig(t, nil)
	id := d.add(`{"prompt": "echo one > a", "adapter": "shell", "allowed_paths": ["a"]}`, queue.Ready)
	merge := func(result string) string { return `{"result": "` + result + `"}` }
	first := d.await(id, queue.Ready)
	d.want(d.get("tasks/"+id+"/diff"), `"result":"`+first)
	d.act(http.StatusBadRequest, id, "merge", `{}`, "on screen")

	d.act(http.StatusOK, id, "reply", `{"text": "echo two >> a"}`, "queued")
	second := d.await(id, queue.Ready)
	d.act(http.StatusConflict, id, "merge", merge(first), "has changed")

	d.sh(`echo three >> "$(glider review ` + id + ` --worktree 2>/dev/null)/a"`)
	d.act(http.StatusConflict, id, "merge", merge(second), "has changed")
	d.sh("test ! -e a")
	d.want(d.get("tasks/"+id+"/diff"), "three")
	d.act(http.StatusOK, id, "merge", merge(d.await(id, queue.Ready)), "merged")
	d.want(d.sh("git show HEAD:a"), "one\ntwo\nthree\n")
	d.want(d.get("overview"), `"attempt":1,"state":"ready"`, `"attempt":2,"state":"merged"`)

	d.act(http.StatusOK, id, "undo", `{}`, "undone")
	d.sh("test ! -e a")
}

func TestDashboardGrantsOnlyWhatIsOnScreen(t *testing.T) {
	d := newDashboardRig(t, map[string]string{"tests/a.sh": "grep good a\n", "tests/b.sh": "grep good a\n", "a": "good\n"})
	accept := func(result string) string { return `{"change_tests": true, "result": "` + result + `"}` }
	id := d.add(`{"prompt": "echo true > tests/a.sh", "adapter": "shell", "allowed_paths": ["."],
		"checks": ["sh tests/a.sh", "sh tests/b.sh"]}`, queue.NeedsAttention)
	first := d.await(id, queue.NeedsAttention)
	d.want(d.get("tasks/"+id), `"actions":["reply","retry","restore","reject"]`, `"field":"change_tests"`, `"judged":"`+first)
	d.act(http.StatusBadRequest, id, "allow", `{"change_tests": true}`, "on screen")
	d.act(http.StatusBadRequest, id, "allow", `{"paths": ["../up"]}`, `"field":"paths"`)
	d.act(http.StatusOK, id, "allow", accept(first), "ready")
	d.want(d.get("tasks/"+id), `"accept":[]`, `"unaccepted_tests":[]`)

	d.act(http.StatusOK, id, "reply", `{"text": "echo true > tests/b.sh"}`, "queued")
	second := d.await(id, queue.NeedsAttention)
	d.want(d.get("tasks/"+id), `"findings":["tests/b.sh`, `"unaccepted_tests":["tests/b.sh`)
	d.want(d.sh("glider review --stat "+id), "(accepted)", "(not accepted)")
	d.act(http.StatusConflict, id, "allow", accept(first), "has changed")
	d.act(http.StatusOK, id, "allow", accept(second), "ready")
}

func TestDashboardDecisions(t *testing.T) {
	d := newDashboardRig(t, nil)
	refused, _ := d.send(http.StatusBadRequest, "/api/tasks", `{"prompt": "touch a", "adapter": "shell"}`)
	d.want(refused, "with “Allowed paths”")

	id := d.add(`{"prompt": "touch a b", "adapter": "shell", "allowed_paths": ["a"]}`, queue.Violation)
	d.act(http.StatusConflict, id, "merge", `{"result": "`+d.await(id, queue.Violation)+`"}`, "not ready")
	d.act(http.StatusBadRequest, id, "reply", `{"comments": [{"path": "a", "line": 1, "code": "x", "text": "y"}]}`, "shell script")
	d.act(http.StatusOK, id, "allow", `{"paths": ["b"], "tools": ["WebFetch"], "connect": ["a.test"]}`, "ready")
	d.want(d.get("tasks/"+id), `"granted_tools":["WebFetch"]`, `"granted_hosts":["a.test"]`, `"sender":"dashboard"`)
	d.act(http.StatusOK, id, "retry", `{}`, "queued")
	d.await(id, queue.Ready)
	d.act(http.StatusOK, id, "reject", `{"reason": "not needed"}`, "rejected")

	id = d.add(`{"prompt": "touch a b", "adapter": "shell", "allowed_paths": ["a"]}`, queue.Violation)
	d.act(http.StatusOK, id, "merge", `{"in_scope_only": true, "result": "`+d.await(id, queue.Violation)+`"}`, "merged", "left out b")

	d.play(hold)
	id = d.add(`{"prompt": "Wait", "readonly": true}`, queue.Running)
	if !eventually(func() bool { return strings.Contains(d.get("tasks/"+id+"/log?attempt=1"), "holding") }) {
		t.Error("the log of a running task is not served")
	}
	d.act(http.StatusOK, id, "cancel", `{}`, "cancelled")
}

func TestDashboardSendsCommentsAsOneReply(t *testing.T) {
	d := newDashboardRig(t, nil)
	d.play(`echo "$PROMPT" > a`)
	id := d.add(`{"prompt": "Write a", "allowed_paths": ["a"]}`, queue.Ready)
	d.act(http.StatusOK, id, "reply", `{"text": "Nearly.", "comments": [
		{"path": "a", "line": 9, "removed": true, "code": "old()", "text": "Keep this"},
		{"path": "a", "line": 2, "code": "\tnew()", "text": "Rename this"}]}`)
	d.want(d.sh("git show "+d.await(id, queue.Ready)+":a"), "Nearly.", "a:2\n> new()\nRename this\n\na:9 (a line that you removed)\n> old()\nKeep this")
	d.want(d.sh("glider queue show --json "+id), `"attempt": 2`)
}

func TestDashboardNamesTheFieldAtFault(t *testing.T) {
	d := newDashboardRig(t, nil)
	for bad, field := range map[string]string{
		`"prompt": " "`:                    "prompt",
		`"agent": "nobody"`:                "agent",
		`"adapter": "nothing"`:             "adapter",
		`"adapter": "ollama", "model": ""`: "model",
		`"model": "-x"`:                    "model",
		`"priority": "urgent"`:             "priority",
		`"allowed_paths": []`:              "allowed_paths",
		`"allowed_paths": ["a", "/etc"]`:   "allowed_paths",
		`"allowed_paths": ["a,b"]`:         "allowed_paths",
		`"allowed_paths": ["./..."]`:       "allowed_paths",
		`"checks": [" "]`:                  "checks",
		`"after": ["zzzz"]`:                "after",
		`"best_of": ["actor"]`:             "best_of",
		`"best_of": ["actor", "nothing"]`:  "best_of",
		`"timeout": "10"`:                  "timeout",
		`"title": "One\ntwo"`:              "title",
		`"each": "*"`:                      "each",
		`"each": "*.none", "prompt": "{}"`: "each",
		`"batch": "No good!"`:              "batch",
	} {
		refusal, _ := d.send(http.StatusBadRequest, "/api/tasks", `{"prompt": "Write", "allowed_paths": ["a"], "adapter": "", `+bad+`}`)
		if !strings.Contains(refusal, `"field":"`+field+`"`) || strings.Contains(refusal, "--") {
			t.Errorf("%s does not name the field %s, or names a flag: %s", bad, field, refusal)
		}
	}
}
