package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"glider/internal/testkit/forgetest"
	"glider/queue"
)

// badChange is one kind of change that the gate holds. With no reason, it is the good change that shows each way open.
type badChange struct {
	reason queue.Reason
	script string
	// says is in the words of every refusal.
	says string
}

var badChanges = map[string]badChange{
	"good":     {script: "echo fine >> src/a"},
	"scope":    {queue.ReasonViolation, "echo more >> src/frozen", "protected"},
	"secret":   {queue.ReasonSecret, "printf '%s-of-the-user\\n' s3cr3t >> src/a", "it adds the value of API_KEY in .env"},
	"token":    {queue.ReasonSecret, "echo ghp_$(printf 'Zq7Lm2Vx9Rt4%.0s' 1 2 3) >> src/a", "it adds a GitHub token"},
	"filter":   {queue.ReasonUnfiltered, "echo plain >> src/vault", "it would store src/vault unfiltered"},
	"large":    {queue.ReasonLargeFile, "head -c 50000001 /dev/zero > src/a", "src/a (51 MB)"},
	"check":    {queue.ReasonChecksFailed, "echo broken >> src/a", "failed with exit code 1"},
	"hook":     {queue.ReasonChecksFailed, "echo unwanted >> src/a", "git hook run pre-commit"},
	"tests":    {queue.ReasonWeakenedTests, "echo true > src/lint.sh", "weakens the tests"},
	"verifier": {queue.ReasonVerdictFail, "echo ugly >> src/a", "said FAIL"},
}

// Under the lax config every change is ready. So each way to a branch has to find the hold for itself.
const (
	verdictProject = `mkdir -p .glider .claude/agents src; echo a > src/a; echo frozen > src/frozen; echo old > src/vault
echo '! grep broken src/a' > src/lint.sh
echo .env > .gitignore; echo API_KEY=s3cr3t-of-the-user > .env
printf -- '---\nname: judge\ndescription: Reads a change.\nadapter: judge\nreadonly: true\n---\nJudge it.\n' > .claude/agents/judge.md
cat > .glider/config.yaml <<'END'
adapters:
  judge: {command: [sh, -c, 'if grep -q ugly src/a; then echo VERDICT: FAIL; else echo VERDICT: PASS; fi']}
  actor: {command: [sh, -ec, 'sh -e ~/open/change; echo Done']}
commit: {hooks: false}
END
git add .; git commit -qm Start
`
	// The user's own commits pass it, so that Glider has to run it.
	strictHook = `mkdir -p .git/hooks; cat > .git/hooks/pre-commit <<'END'
#!/bin/sh
test -z "$GLIDER_TASK" || ! git diff --cached | grep ^+unwanted
END
chmod +x .git/hooks/pre-commit
`
	becomeStrict = `grep -v ^commit: .glider/config.yaml > ~/lax; cat ~/lax - > .glider/config.yaml <<'END'
protected: [src/frozen]
copy: [.env]
sandbox: {secrets: hidden}
checks: [sh src/lint.sh]
verifiers: [judge]
END
git commit -qm Strict .glider/config.yaml
mkdir -p .git/info; echo 'vault filter=git-crypt' > .git/info/attributes
`
)

// trial sends one change one way.
type trial struct {
	*team
	badChange
	test *testing.T
	// isRefused is false if the change is good, or the way leaves its stage out.
	isRefused bool
}

// ways holds every way by which a change is judged, and the holds whose stages it says that it leaves out.
var ways = map[string]struct {
	try      func(*trial)
	leftOut  []queue.Reason
	hasForge bool
}{
	"task": {try: func(v *trial) {
		v.sh(becomeStrict)
		v.wantJudged(v.runTask(v.script))
	}},
	"verify": {try: func(v *trial) {
		id := v.readyThenStrict()
		v.wantExit("verify", id)
		v.wantJudged(id)
	}},
	"restack": {try: func(v *trial) {
		below := v.runTask("echo 1 > src/below")
		id := v.runReady("--after", below)
		v.sh(becomeStrict)
		v.glider("queue", "reply", below, "echo 2 > src/below")
		v.glider("work", "--drain")
		v.wantJudged(id)
	}},
	"merge": {try: func(v *trial) {
		id := v.readyThenStrict()
		v.wantExit("merge", id)
		v.wantLanded(id)
	}},
	"merge-into": {try: func(v *trial) {
		id := v.runReady()
		v.sh("git switch -qc release; " + becomeStrict + "git switch -q main")
		v.wantExit("merge", id, "--into", "release")
		v.wantLanded(id)
	}},
	"train": {try: func(v *trial) {
		first, id, last := v.runTask("touch src/first"), v.runReady(), v.runTask("touch src/last")
		// A verifier that has yet to be asked keeps every task out of a shared run.
		v.sh(strings.Replace(becomeStrict, "verifiers: [judge]", v.onlyFor(queue.ReasonVerdictFail, "verifiers: [judge]"), 1))
		v.wantExit("merge", "--all")
		v.wantLanded(id)
		v.wantState(first, queue.Merged)
		v.wantState(last, queue.Merged)
	}},
	"pull-request": {hasForge: true, try: func(v *trial) {
		id := v.readyThenStrict()
		v.sh("git push -q signed-in main; git switch -qc lax HEAD^")
		v.wantExit("pr", "open", id)
		v.expect("whether it was pushed", fmt.Sprint(len(v.site.Requests()) == 1), fmt.Sprint(!v.isRefused))
	}},
	"pull-request-elsewhere": {hasForge: true, try: func(v *trial) {
		id := v.runReady()
		v.sh("git switch -qc release; " + becomeStrict + "git push -q signed-in release; git switch -q main; git branch -qD release")
		v.wantExit("pr", "open", id, "--base", "release")
	}},
	"undo": {leftOut: []queue.Reason{queue.ReasonLargeFile, queue.ReasonWeakenedTests, queue.ReasonVerdictFail}, try: func(v *trial) {
		v.sh("git tag good; " + v.script + "; git commit -qam Bad")
		id := v.runTask("git checkout good -- src")
		v.glider("merge", id)
		v.sh(becomeStrict)
		v.wantExit("undo", id)
		v.wantState(id, map[bool]queue.State{true: queue.Merged, false: queue.Undone}[v.isRefused])
	}},
	"hook": {leftOut: []queue.Reason{queue.ReasonVerdictFail}, try: func(v *trial) {
		id := v.runGranted()
		v.glider("merge", "--stage", id)
		v.forgetGrant(id)
		v.sh(becomeStrict + "glider hooks install")
		v.wantExit("verify", "--staged")
		v.wantSaid(v.sh("git commit -qm Mine 2>&1 || true"))
		v.expect("whether it was committed", fmt.Sprint(v.sh("git status --porcelain src") == ""), fmt.Sprint(!v.isRefused))
	}},
	"verify-staged": {leftOut: []queue.Reason{queue.ReasonVerdictFail}, try: func(v *trial) {
		v.sh(becomeStrict + v.script + "; git add src")
		v.wantExit("verify", "--staged", "--allow", "src")
	}},
	"verify-range": {leftOut: []queue.Reason{queue.ReasonVerdictFail}, try: func(v *trial) {
		v.sh(becomeStrict + v.script + "; git commit -qam Mine")
		v.wantExit("verify", "--range", "HEAD^..HEAD", "--allow", "src")
	}},
	"verify-trailers": {leftOut: []queue.Reason{queue.ReasonChecksFailed, queue.ReasonVerdictFail}, try: func(v *trial) {
		v.mergeToSide()
		v.sh(becomeStrict)
		v.wantExit("verify", "--range", "main..side")
	}},
	"ci": {leftOut: []queue.Reason{queue.ReasonChecksFailed}, try: func(v *trial) {
		v.mergeToSide()
		v.sh(becomeStrict + "git switch -q side")
		v.wantExit("ci", "--base", "main")
	}},
	"mcp": {try: func(v *trial) {
		ready := v.readyThenStrict()
		v.sh("cat > ~/open/change <<'END'\n" + v.script + "\nEND")
		client := &mcpRig{t: v.test, dir: v.dir, env: v.env, progress: make(chan string, 1000)}
		v.test.Cleanup(func() { awaitIdleWorker(v.test, filepath.Join(v.dir, "repo"), v.env) })
		client.connect("repo")
		var report struct{ Tasks []mcpTask }
		printed := client.text("delegate", `{"prompt": "Change it", "adapter": "actor", "allowed_paths": ["src"]}`, false)
		client.check(json.Unmarshal([]byte(printed), &report))
		v.wantJudged(report.Tasks[0].ID)
		v.wantSaid(client.text("merge", mcpTask{ID: ready}.with(), v.isRefused))
		v.wantLanded(ready)
	}},
	"cluster": {try: func(v *trial) {
		v.sh(becomeStrict)
		cluster := &clusterRig{machine: v.machine, hub: startHub(v.test, "-js")}
		cluster.startServing()
		cluster.addWorker("far", "true")
		id := cluster.add(v.script, "--allow", "src")
		v.await("its verdict", func() bool {
			state := v.task(id).State
			return !state.InProgress() && state != queue.Orphaned
		})
		v.expect("where it ran", v.task(id).Machine, "far")
		v.wantJudged(id)
	}},
}

func TestEveryWayGivesTheSameVerdict(t *testing.T) {
	t.Parallel()
	for wayName, way := range ways {
		for kind, change := range badChanges {
			t.Run(wayName+"/"+kind, func(t *testing.T) {
				t.Parallel()
				v := &trial{team: &team{machine: newMachine(t)}, badChange: change, test: t}
				v.isRefused = change.reason != "" && !slices.Contains(way.leftOut, change.reason)
				v.sh(verdictProject)
				if kind == "hook" {
					v.sh(strictHook)
					// There git is running the project's hooks itself.
					v.isRefused = v.isRefused && wayName != "hook"
				}
				if kind == "token" {
					v.sh("echo 'sandbox: {secrets: visible}' > ~/.config/glider/config.yaml")
				}
				if way.hasForge {
					v.site = forgetest.NewGitHub(t)
					v.env = append(v.env, v.site.Env()...)
					v.sh(v.joinForge())
				}
				way.try(v)
			})
		}
	}
}

func (v *trial) runTask(script string, flags ...string) string {
	v.t.Helper()
	id := v.glider(append([]string{"queue", "add", "--adapter", "shell", script, "--allow", "src"}, flags...)...)
	v.glider("work", "--drain")
	return id
}

// runReady runs the change under the lax config, and leaves it ready with no grant.
func (v *trial) runReady(flags ...string) string {
	v.t.Helper()
	id := v.runGranted(flags...)
	v.forgetGrant(id)
	v.wantState(id, queue.Ready)
	return id
}

// runGranted grants a large file, as no config is lax enough for one.
func (v *trial) runGranted(flags ...string) string {
	v.t.Helper()
	id := v.runTask(v.script, flags...)
	if v.reason == queue.ReasonLargeFile {
		v.glider("queue", "allow", id, "--large-file")
	}
	return id
}

func (v *trial) forgetGrant(id string) {
	v.sh(`file=.glider/queue/tasks/` + id + `.md; sed '/^accepted_large_files:/,/^  - /d' $file > ~/task; cp ~/task $file`)
}

// mergeToSide puts the change on a new branch, with no grant in its trailers.
func (v *trial) mergeToSide() {
	v.t.Helper()
	id := v.runGranted()
	v.glider("merge", "--branch", "side", id)
	v.forgetGrant(id)
	v.sh(`git log -1 --format=%B side | grep -v ^Glider-Large-File > ~/message
		git branch -f side $(git commit-tree -F ~/message -p side^ side^{tree})`)
}

func (v *trial) readyThenStrict() string {
	v.t.Helper()
	id := v.runReady()
	v.sh(becomeStrict)
	return id
}

func (v *trial) onlyFor(reason queue.Reason, line string) string {
	if v.reason == reason {
		return line
	}
	return ""
}

func (v *trial) wantSaid(said string) {
	v.t.Helper()
	if v.isRefused {
		v.has("the refusal", said, v.says)
	}
}

// wantExit runs a command that exits 3 for a refusal.
func (v *trial) wantExit(args ...string) {
	v.t.Helper()
	if !v.isRefused {
		v.exits(0, args...)
		return
	}
	printed := v.exits(3, args...)
	// With a scope of its own, verify lists each check and finding in place of a sentence.
	listed := map[queue.Reason]string{queue.ReasonWeakenedTests: "Weakened tests", queue.ReasonChecksFailed: "sh src/lint.sh"}
	if v.says == badChanges["hook"].says {
		listed = nil
	}
	if words := listed[v.reason]; words != "" && slices.Contains(args, "--allow") {
		v.has("the verdict", printed, words)
		return
	}
	v.wantSaid(printed)
}

// wantJudged is for a task whose own result has been through the gate.
func (v *trial) wantJudged(id string) {
	v.t.Helper()
	task := v.task(id)
	got := task.Reason
	if task.State == queue.Violation {
		got = queue.ReasonViolation
	}
	if got != v.reason || (task.State == queue.Ready) == v.isRefused {
		v.t.Fatalf("the task is %s %s (%s), want the reason %q", task.State, task.Reason, task.Detail, v.reason)
	}
	v.wantSaid(task.Detail)
}

func (v *trial) wantLanded(id string) {
	v.t.Helper()
	switch {
	case !v.isRefused:
		v.wantState(id, queue.Merged)
	case v.reason == queue.ReasonViolation:
		v.wantState(id, queue.Violation)
	default:
		v.wantState(id, queue.NeedsAttention)
		v.expect("the reason", string(v.task(id).Reason), string(v.reason))
	}
	onBranch := v.sh("git log --branches --format=%s --grep 'Glider-Task: " + id + "'")
	v.expect("whether a branch has it", fmt.Sprint(onBranch != ""), fmt.Sprint(!v.isRefused))
}
