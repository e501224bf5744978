package main

import (
	"strconv"
	"testing"

	"glider/queue"
)

func TestMCPKeepsFromANewTaskWhatItKeepsFromAllow(t *testing.T) {
	m := newMCPRig(t)
	m.play("echo good > a")
	const fields = `{"prompt": "Write {}", `
	for _, wide := range []string{
		`"allowed_paths": ["a"], "may_change_tests": true`, `"allowed_paths": ["a", ".glider/config.yaml"]`,
	} {
		for _, way := range []string{``, `, "items": ["a", "b"]`, `, "dry_run": true`} {
			m.refused("delegate", fields+wide+way+"}", "widen_scope")
		}
		plan := "name: wide\ndefaults: {" + wide + "}\ntasks: [{name: one, prompt: Write}]\n"
		m.write("repo/wide.yaml", plan)
		m.refused("apply_plan", `{"file": "wide.yaml"}`, "widen_scope")
		m.refused("apply_plan", `{"yaml": `+strconv.Quote(plan)+`}`, "widen_scope")
	}
	m.refused("delegate", fields+`"allowed_paths": ["{}"], "items": ["a", "AGENTS.md"]}`, "widen_scope", "AGENTS.md")
	m.call("status", `{}`) // nothing was queued

	m.write("repo/.claude/agents/ci.md", "---\nname: ci\ndescription: CI\nallowed_paths: [., .husky]\n---\nFix CI.\n")
	m.refused("delegate", `{"agent": "ci", "prompt": "Fix it", "allowed_paths": [".glider"]}`, "widen_scope")
	m.call("delegate", `{"agent": "ci", "prompt": "Fix it", "allowed_paths": ["a", ".husky/pre-commit"]}`, queue.Ready)
	m.turnOn("widen_scope")
	m.call("delegate", `{"prompt": "Write", "allowed_paths": ["a", "AGENTS.md"]}`, queue.Ready)
}

func TestMCPTakesWhatIsProtectedFromTheBranchThatATaskIsFor(t *testing.T) {
	m := newMCPRig(t)
	m.play("echo good > a")
	m.sh("git switch -qc strict && echo 'protected: [a]' >> .glider/config.yaml && git commit -qam Protect && git switch -q -")
	const plan = "name: p\ntasks: [{name: one, prompt: Write, allowed_paths: [a], target: strict}]\n"
	m.refused("apply_plan", `{"yaml": `+strconv.Quote(plan)+`}`, "widen_scope")
	task := m.call("delegate", `{"prompt": "Write", "allowed_paths": ["a"]}`, queue.Ready)[0]
	m.refused("merge", task.with(`"into": "strict"`), "widen_scope")
	m.refused("retry", task.with(`"target": "strict"`), "widen_scope")
	m.turnOn("widen_scope")
	m.call("merge", task.with(`"into": "strict"`), queue.Merged)
}
