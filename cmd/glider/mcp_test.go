package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"glider/queue"
)

const writeA = `{"prompt": "Write a", "allowed_paths": ["a"], "checks": ["grep good a"]}`

func TestMCPListsItsToolsAndTheAgents(t *testing.T) {
	m := newMCPRig(t)
	listed, err := m.session.ListTools(t.Context(), nil)
	m.check(err)
	var names []string
	size := 0
	for _, tool := range listed.Tools {
		schema, err := json.Marshal(tool.InputSchema)
		m.check(err)
		names, size = append(names, tool.Name), size+len(tool.Name)+len(tool.Description)+len(schema)
		if strings.Contains(string(schema), `"null"`) {
			t.Errorf("%s has a field of two types: %s", tool.Name, schema)
		}
	}
	// Every conversation pays for this text.
	t.Logf("names, descriptions and input schemas take %d bytes", size)
	if size >= 14_000 {
		t.Error("that is not under 14 kB")
	}
	if want := strings.Fields("allow apply_plan cancel delegate list_agents logs merge pull_request reject reply result retry show_plan status verify wait"); !slices.Equal(slices.Sorted(slices.Values(names)), want) {
		t.Errorf("the tools are %q", names)
	}
	m.write("repo/.claude/agents/scout.md", "---\nname: scout\ndescription: Finds things\nreadonly: true\n---\nLook.\n")
	m.want(m.text("list_agents", `{}`, false), `"name":"scout"`, `"description":"Finds things"`, `"readonly":true`, `"adapters":["actor","understudy"]`)
}

func TestMCPDelegatesAndMerges(t *testing.T) {
	m := newMCPRig(t)
	m.play(`echo good > a; echo LOGGED >&2; echo I wrote it`)
	task := m.call("delegate", writeA, queue.Ready)[0]
	m.want(task.Verdict, "all in scope", "ran 1 check")
	m.want(m.sh("test ! -e a; glider queue show --json "+task.ID), `"sender": "codex"`, `"conversation": "thread-1"`)
	if printed := m.text("result", task.with(), false); task.Answer != "I wrote it" || strings.Contains(printed, "LOGGED") || len(printed) > 600 {
		t.Errorf("the result is not the conclusion alone: %s", printed)
	}
	m.want(m.call("result", task.with(`"include_diff": true`), queue.Ready)[0].Diff, "+good")
	if listed := m.call("status", `{}`, queue.Ready)[0]; listed.Answer != "" {
		t.Errorf("status gives the answer: %+v", listed)
	}
	merged := m.call("merge", task.with(`"message": "Add a"`), queue.Merged)[0]
	m.want(m.sh("git log -1 --format='%H %s'; cat a"), merged.Commit+" Add a\ngood")
	m.call("status", `{}`)
}

func TestMCPKeepsAClaimApartFromTheVerdictAndTakesAReply(t *testing.T) {
	m := newMCPRig(t)
	m.play(`case $PROMPT in *"make it good"*) echo good > a;; *) echo bad > a;; esac; seq 5000; echo All tests pass`)
	task := m.call("delegate", `{"prompt": "Write a", "allowed_paths": ["a"], "checks": ["cat a; grep -q good a"]}`, queue.Failed)[0]
	m.want(task.Verdict+task.CheckResults[0].Output, "a check failed", "bad")
	m.want(task.Answer, "left out", "All tests pass")
	if len(task.Answer) > 4200 {
		t.Errorf("the answer has %d bytes", len(task.Answer))
	}
	m.refused("merge", task.with(), "not ready", "call result")
	m.call("reply", task.with(`"text": "make it good"`), queue.Ready)
	m.call("reject", task.with(`"reason": "not needed"`), queue.Rejected)
	m.refused("merge", task.with(), "not ready")
}

func TestMCPHoldsWeakenedTestsAndProvesAFix(t *testing.T) {
	m := newMCPRig(t)
	m.sh(`mkdir tests; echo 'grep good a' > tests/a.sh; git add -A; git commit -qm Test`)
	const request = `{"prompt": "Fix a", "allowed_paths": ["a", "tests"], "checks": ["sh tests/a.sh"]`
	m.play(`echo true > tests/a.sh`)
	task := m.call("delegate", request+"}", queue.NeedsAttention)[0]
	m.want(m.text("result", task.with(), false),
		`"reason":"weakened_tests"`, `"weakened_tests":["the check`, `"tests/a.sh: the test script`, "change_tests")
	m.refused("allow", task.with(`"change_tests": true`), "widen_scope")
	m.refused("delegate", request+`, "may_change_tests": true}`, "widen_scope")
	m.turnOn("widen_scope")
	m.call("delegate", request+`, "may_change_tests": true}`, queue.Ready)
	m.call("allow", task.with(`"change_tests": true`), queue.Ready)

	m.play(`echo good > a`)
	m.call("delegate", request+`, "must_fail_first": "grep good a"}`, queue.Ready)
	m.want(m.call("delegate", request+`, "must_fail_first": "true"}`, queue.Failed)[0].Detail, "proves no fix")
}

func TestMCPWaitIsBoundedAndTheTaskOutlivesTheServer(t *testing.T) {
	m := newMCPRig(t)
	m.play(hold + "echo good > a")
	m.connect("repo", "glider", "mcp", "--max-wait=200ms")
	task := m.call("delegate", writeA, going)[0]
	m.want(task.Next, "Call wait")
	m.want(<-m.progress, task.ID+" is ")
	ids := `{"ids": ["` + task.ID + `"]`
	m.call("wait", ids+`, "max_wait": "24h"}`, going)

	m.connect("repo")
	m.call("wait", ids+`, "max_wait": "0"}`, going)
	for len(m.progress) > 0 {
		<-m.progress
	}
	ctx, giveUp := context.WithCancel(t.Context())
	go func() { <-m.progress; giveUp() }()
	if _, err := m.try(ctx, "wait", ids+"}"); err == nil {
		t.Error("a wait that was given up returned a result")
	}
	m.connect("repo")
	m.write("home/open/go", "")
	m.call("wait", ids+"}", queue.Ready)
}

func TestMCPIsBackgroundDecidesWhetherDelegateWaits(t *testing.T) {
	m := newMCPRig(t)
	m.write("repo/.claude/agents/slow.md", "---\nname: slow\ndescription: Slow\nreadonly: true\nis_background: true\n---\nThink.\n")
	m.play(`case $PROMPT in *Linger*) ` + hold + ` ;; esac; echo Thought`)
	held := m.call("delegate", `{"agent": "slow", "prompt": "Linger here"}`, going)[0]
	m.call("delegate", `{"agent": "slow", "prompt": "Be quick", "is_background": false}`, queue.Done)
	quick := m.call("delegate", `{"prompt": "Be quick", "readonly": true, "is_background": true}`, going)[0]
	m.call("wait", fmt.Sprintf(`{"ids": [%q, %q], "any": true}`, held.ID, quick.ID), going, queue.Done)
	m.call("status", `{}`, going) // both answers have been read
	m.call("cancel", held.with(), queue.Cancelled)
}

func TestMCPWaitStartsATaskThatAMergeHasFreed(t *testing.T) {
	m := newMCPRig(t)
	m.write("repo/.glider/config.yaml", actorConfig+"wait_for_review: true\n")
	m.play("echo good >> a")
	first := m.call("delegate", writeA, queue.Ready)[0]
	second := m.call("delegate", writeA, queue.Queued)[0]
	m.want(second.Detail+second.Next, first.ID, "Waiting will not start it")
	m.call("merge", first.with(), queue.Merged)
	m.call("wait", `{"ids": ["`+second.ID+`"]}`, queue.Ready)
}

func TestMCPDoesNotWaitForAnInteractiveTask(t *testing.T) {
	m := newMCPRig(t)
	m.connect("repo", "glider", "mcp", "--max-wait=24h")
	task := m.call("delegate", `{"prompt": "Pair", "allowed_paths": ["a"], "adapter": "actor:interactive", "is_background": false}`, queue.Queued)[0]
	m.want(task.Next, "No answer will come", "glider work --drain")
	m.call("wait", `{"ids": ["`+task.ID+`"]}`, queue.Queued)
	m.call("cancel", task.with(), queue.Cancelled)
}

func TestMCPSaysWhatRoutingChose(t *testing.T) {
	m := newMCPRig(t)
	m.write("repo/.glider/config.yaml", actorConfig+"routes: [{name: riddles, adapter: understudy, words: [riddle]}]\n")
	m.play("echo A map")
	m.want(m.text("delegate", `{"prompt": "Solve the riddle", "readonly": true, "auto": true}`, false), `"adapter":"understudy"`, `"choices":[`, "the route for riddles")
}

func TestMCPRanksTheCandidatesOfBestOf(t *testing.T) {
	m := newMCPRig(t)
	m.play("echo good > a")
	both := m.call("delegate", `{"prompt": "Write a", "allowed_paths": ["a"], "best_of": ["actor", "understudy"]}`, queue.Ready, queue.Ready)
	if both[0].Rank+both[1].Rank != 3 {
		t.Errorf("the candidates are not ranked: %+v", both)
	}
	m.call("merge", both[1].with(), queue.Merged)
	m.call("status", `{"ids": ["`+both[0].ID+`"]}`, queue.Rejected)
}

func TestMCPNeedsTheUsersSwitchToLoosenATask(t *testing.T) {
	m := newMCPRig(t)
	m.play("echo bad > a; echo x > b")
	task := m.call("delegate", writeA, queue.Violation)[0]
	widen, grant, skip := task.with(`"paths": ["b"]`), task.with(`"tools": ["WebFetch"]`), task.with(`"skip_checks": true, "reason": "flaky"`)
	m.refused("allow", widen, "widen_scope", ".config/glider/config.yaml")
	m.refused("allow", grant, "grant_tools")
	m.refused("allow", task.with(`"connect": ["docs.example.com"]`), "grant_tools")
	m.refused("merge", skip, "skip_checks")

	m.write("repo/.glider/config.yaml", actorConfig+"mcp: {widen_scope: true}\n")
	m.refused("allow", widen, "a project cannot turn on")
	m.write("repo/.glider/config.yaml", actorConfig)

	m.turnOn("skip_checks")
	m.refused("merge", skip, "not ready")
	m.turnOn("grant_tools")
	m.refused("allow", task.with(`"paths": ["b"], "tools": ["Other"]`), "widen_scope")
	m.call("allow", grant, queue.Violation)
	m.call("allow", task.with(`"connect": ["docs.example.com"]`), queue.Violation)
	m.want(m.sh("glider queue show --json "+task.ID+" | tr -d ' \n'"), `"granted_tools":["WebFetch"]`,
		`"granted_hosts":["docs.example.com"]`)
	m.turnOn("widen_scope")
	m.call("allow", widen, queue.Failed)
	m.turnOn("skip_checks")
	m.want(m.call("merge", skip, queue.Merged)[0].Verdict, "checks were skipped")
}

func TestMCPNeedsTheUsersSwitchForShellHoweverItIsReached(t *testing.T) {
	m := newMCPRig(t)
	m.write("repo/.claude/agents/script.md", "---\nname: script\ndescription: Runs it\nadapter: shell\n---\nRun.\n")
	request := func(field string) string { return `{"prompt": "echo x > a", "allowed_paths": ["a"], ` + field + `}` }
	for _, field := range []string{
		`"adapter": "shell"`, `"adapter": " Shell "`, `"adapter": "shell:headless"`, `"fallback": ["shell"]`,
		`"best_of": ["actor", "shell"]`, `"agent": "script"`, `"verifiers": ["script"]`,
	} {
		m.refused("delegate", request(field), "shell_adapter")
	}
	m.write("repo/.glider/config.yaml", "routes: [{name: scripts, adapter: shell, words: [echo]}]\n")
	m.refused("delegate", request(`"private": false`), "shell_adapter")
	m.write("repo/.glider/config.yaml", "default_adapter: shell\n")
	m.refused("delegate", request(`"repair": 0`), "shell_adapter")
	m.want(m.sh("glider queue list --json"), "[]")

	typed := mcpTask{ID: strings.TrimSpace(m.sh("glider queue add --allow b 'echo x > b' 2>/dev/null"))}
	m.refused("reply", typed.with(`"text": "echo y > b"`), "shell_adapter")
	m.turnOn("shell_adapter")
	m.call("delegate", request(`"adapter": "shell"`), queue.Ready)
}

func TestMCPRefusesADelegate(t *testing.T) {
	m := newMCPRig(t)
	m.play("mkdir sub; pwd > sub/where; " + hold)
	task := m.call("delegate", `{"prompt": "Hold", "allowed_paths": ["sub"], "is_background": true}`, going)[0]
	var shown queue.Task
	eventually(func() bool {
		m.check(json.Unmarshal([]byte(m.sh("glider queue show --json "+task.ID)), &shown))
		_, err := os.Stat(shown.Worktree + "/sub/where")
		return err == nil || !shown.State.InProgress()
	})
	for _, server := range [][]string{
		{"repo", "GLIDER_TASK=" + task.ID, "glider", "mcp"},
		{shown.Worktree + "/sub", "glider", "mcp"},
		{shown.Worktree, "glider", "-C", m.dir + "/repo", "mcp"},
		{"home", "GLIDER_WORKSPACE=" + shown.Worktree, "glider", "mcp"},
	} {
		m.connect(server[0], server[1:]...)
		m.refused("delegate", writeA, "a delegate cannot delegate")
		m.refused("cancel", task.with(), "a delegate cannot")
	}
	m.connect("repo")
	m.call("status", `{}`, going)
}

func TestMCPExplainsBadInput(t *testing.T) {
	m := newMCPRig(t)
	m.refused("delegate", `{"prompt": "Do it"}`, "no scope", "with allowed_paths, or make it readonly")
	m.refused("delegate", `{"prompt": " ", "readonly": true}`, "say what to do in prompt")
	m.refused("delegate", `{"prompt": "Do it", "allow": ["a"]}`, "allow")
	m.refused("delegate", `{"prompt": "Do it", "allowed_paths": ["../a"]}`, "../a")
	m.refused("delegate", `{"prompt": "Do it", "agent": "nobody"}`, "call list_agents")
	m.refused("delegate", `{"prompt": "Do it", "readonly": true, "max_wait": "30"}`, "max_wait", "unit")
	m.refused("delegate", `{"prompt": "Do it", "readonly": true, "priority": "hihg"}`, "high")
	m.refused("result", `{"id": "nothing"}`, "nothing")
	m.refused("wait", `{"ids": []}`, "ids is empty")
	m.want(m.sh("glider queue list --json"), "[]")
	m.connect("home")
	m.refused("status", `{}`, "repository")
}

func TestMCPDropsThePlaceholdersOfUnsetVariables(t *testing.T) {
	m := newMCPRig(t)
	m.connect("repo", "GLIDER_TASK=${env:GLIDER_TASK}", "GLIDER_WORKSPACE=${workspaceFolder}", "OPENAI_API_KEY=${OPENAI_API_KEY}",
		"GEMINI_API_KEY=", "ANTHROPIC_API_KEY=made-up", "glider", "mcp", "--max-wait=3m")
	m.play("env | grep _API_KEY=")
	if task := m.call("delegate", `{"prompt": "Look", "readonly": true}`, queue.Done)[0]; task.Answer != "ANTHROPIC_API_KEY=made-up" {
		t.Errorf("the delegate saw %s", task.Answer)
	}
}
