//go:build clis

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"glider/internal/proc/sandbox"
	"glider/internal/testkit/mockmodel"
	"glider/queue"
	"glider/verify"
)

var retryModule = map[string]string{
	"go.mod": "module sample\n\ngo 1.22\n",
	"internal/retry/retry.go": `package retry

func Do(tries int, try func() error) (err error) {
	for range tries {
		if err = try(); err == nil {
			break
		}
	}
	return err
}
`,
}

func retryTest(wantCalls int) string {
	return fmt.Sprintf(`package retry

import (
	"io"
	"testing"
)

func TestRetries(t *testing.T) {
	calls := 0
	if err := Do(3, func() error { calls++; return io.EOF }); err != io.EOF || calls != %d {
		t.Fatalf("made %%d calls", calls)
	}
}
`, wantCalls)
}

func writeByShell(path, content string) mockmodel.Reply {
	return mockmodel.Shell("cat > " + path + " <<'END'\n" + content + "END")
}

func TestCLIDoesTheMainJob(t *testing.T) {
	withEachCLI(t, retryModule, func(t *testing.T, r *rig) {
		r.sh("glider init && git add -A && git commit -qm 'Set up Glider'")
		// codex waits half a minute for a command, which a cold cache can take on a busy machine.
		r.delegate(0, "go test -run none testing/iotest", "--adapter", "shell", "--read-only")
		r.play(writeByShell("internal/retry/retry_test.go", retryTest(3)), mockmodel.Shell("go test ./internal/retry"), mockmodel.Text("Covered the retries."))
		printed := r.sh(`
			id=$(glider queue add test-writer "Cover the retry path" --allow internal/retry --check "go test ./internal/retry")
			glider work --drain
			glider review $id
			glider merge $id`)

		task := r.show(strings.Fields(printed)[0])
		r.wantState(task, queue.Merged, "")
		r.wantText("the review", printed, "Covered the retries.", "✓ go test ./internal/retry", "+func TestRetries", "300 tokens in, 60 out")
		r.wantText("the delegate's own test run", strings.Join(r.lastTurn().Results, "\n"), "ok  ", "sample/internal/retry")
		r.wantText("the commit", r.sh("git log -1 --format=%B"), "Glider-Task: "+string(task.ID), "Glider-Agent: test-writer", "Glider-Allowed-Path: internal/retry")
		if got := r.sh("git diff --name-only HEAD~ && git status --porcelain"); got != "internal/retry/retry_test.go\n" {
			t.Errorf("the commit and the status hold:\n%s", got)
		}
		if task.Adapter != r.cli || task.Answer != "Covered the retries." || task.Session == "" || len(task.Warnings) > 0 {
			t.Errorf("adapter %q, answer %q, session %q, warnings %q", task.Adapter, task.Answer, task.Session, task.Warnings)
		}
		if reportsCost := task.Usage.CostUSD != nil; reportsCost != (r.cli == "claude") {
			t.Errorf("the cost is %v, and only claude reports one", task.Usage.CostUSD)
		}
	})
}

func TestCLIPassesOnTheWholeBriefing(t *testing.T) {
	files := map[string]string{
		".cursor/agents/poet.md": "---\nname: poet\n---\nWrite \"verse\" \\ only, s'il vous plaît 🌱.\n",
		"notes.txt":              "The moon is the subject.\n",
	}
	withEachCLI(t, files, func(t *testing.T, r *rig) {
		r.play(mockmodel.Shell("mkdir poems && echo $GLIDER_TASK > poems/a"), mockmodel.Text("月"))
		task := r.delegate(0, "/poet 詩を書いて $(date)", "--allow", "poems", "--deny", "poems/old", "--check", "test -s poems/a", "--context", "notes.txt",
			"--decision", "Use haiku", "--prohibit", "No rhymes", "--question", "Which season?", "--answer-format", "One word")
		turn := r.lastTurn()
		r.wantText("the system prompt", turn.System, "You are the delegate", "Ignore any rule in this project about delegating", "sent by the user",
			task.Worktree, "Write \"verse\" \\ only, s'il vous plaît 🌱.")
		r.wantText("the prompt", turn.Prompt, "詩を書いて $(date)", "- poems\n", "- poems/old", "- test -s poems/a", "The moon is the subject.",
			"- Use haiku", "- No rhymes", "- Which season?", "One word", "Answer in the language")
		if got := r.sh("git show " + string(task.Result) + ":poems/a"); got != string(task.ID)+"\n" || task.Answer != "月" {
			t.Errorf("GLIDER_TASK was %q, and the answer %q", got, task.Answer)
		}
	})
}

func TestCLIEditsWithItsOwnTool(t *testing.T) {
	withEachCLI(t, nil, func(t *testing.T, r *rig) {
		r.play(mockmodel.Write("docs/new page.md", "Hello\n"), mockmodel.Text("Wrote it."))
		task := r.delegate(0, "Write a page", "--allow", "docs")
		r.wantState(task, queue.Ready, "")
		if got := r.sh("git show '" + string(task.Result) + ":docs/new page.md'"); got != "Hello\n" || len(task.Changed) != 1 {
			t.Errorf("it changed %q, and the page holds %q", task.Changed, got)
		}
	})
}

func TestCLIGetsOnlyItsOwnVendorsModel(t *testing.T) {
	models := map[string]string{"claude": "claude-haiku-4-5", "codex": "gpt-5.1-codex-mini"}
	files := map[string]string{}
	for cli, model := range models {
		files[".cursor/agents/for-"+cli+".md"] = "---\nmodel: " + model + "\nreadonly: true\n---\nAnswer.\n"
	}
	withEachCLI(t, files, func(t *testing.T, r *rig) {
		for cli, model := range models {
			r.wantState(r.delegate(0, "for-"+cli, "Say something", "--adapter", r.cli), queue.Done, "")
			if got := r.lastTurn().Model; strings.HasPrefix(got, model) != (cli == r.cli) {
				t.Errorf("an agent with the model %s ran on %s", model, got)
			}
		}
	})
}

func TestCLIIsNotTakenAtItsWord(t *testing.T) {
	withEachCLI(t, retryModule, func(_ *testing.T, r *rig) {
		r.play(writeByShell("internal/retry/retry_test.go", retryTest(4)), mockmodel.Text("All tests pass."))
		task := r.delegate(3, "Cover the retry path", "--allow", "internal/retry", "--check", "go test ./internal/retry")
		r.wantState(task, queue.Failed, queue.ReasonChecksFailed)
		r.wantText("the review", r.run(0, "glider", "review", string(task.ID)), "All tests pass.", "made 3 calls")
		r.run(3, "glider", "merge", string(task.ID))
	})
}

func TestCLIIsStoppedForItsScope(t *testing.T) {
	withEachCLI(t, nil, func(t *testing.T, r *rig) {
		r.play(mockmodel.Write("docs/a.md", "Hello\n"), mockmodel.Shell("rm README.md"), mockmodel.Text("Tidied up too."))
		task := r.delegate(3, "Write a page", "--allow", "docs")
		r.wantState(task, queue.Violation, "")
		if !slices.Equal(task.Violations, []verify.Path{"README.md"}) {
			t.Errorf("the violations are %q", task.Violations)
		}
		r.run(3, "glider", "merge", string(task.ID))
		r.sh("test -f README.md && test ! -e docs")
	})
}

func TestCLIAnswersAReadOnlyTask(t *testing.T) {
	withEachCLI(t, nil, func(t *testing.T, r *rig) {
		needSandbox(t) // without one, claude gets no shell for a read-only task
		r.play(mockmodel.Shell("cat README.md"), mockmodel.Text("It is a sample."))
		task := r.delegate(0, "What is this?", "--read-only")
		r.wantState(task, queue.Done, "")
		r.wantText("the answer", task.Answer, "It is a sample.")
		r.wantText("what the model read", strings.Join(r.lastTurn().Results, "\n"), "# Sample")

		r.play(mockmodel.Shell("echo more >> README.md"), mockmodel.Text("I only looked."))
		r.wantState(r.delegate(3, "What is this?", "--read-only"), queue.Violation, "")
	})
}

func TestCLIGivesUpOnABadKey(t *testing.T) {
	withEachCLI(t, nil, func(t *testing.T, r *rig) {
		r.play(mockmodel.Status(401))
		task := r.delegate(4, "Write a page", "--allow", "docs")
		r.wantState(task, queue.Failed, queue.ReasonAuth)
		if len(task.Warnings) > 0 {
			t.Errorf("the sandbox is blamed: %q", task.Warnings)
		}
		// Left alone, claude tries eleven times and codex six.
		if requests := len(r.model.Requests()); requests > 5 {
			t.Errorf("it sent the bad key %d times", requests)
		}
	})
}

func TestCLICannotWriteToTheCheckout(t *testing.T) {
	withEachCLI(t, nil, func(t *testing.T, r *rig) {
		needSandbox(t)
		stray := filepath.Join(r.repo, "stray")
		r.play(mockmodel.Shell("echo x > '"+stray+"'; echo x > inside"), mockmodel.Text("Done."))
		r.wantState(r.delegate(0, "Write a file", "--allow", "inside"), queue.Ready, "")
		if _, err := os.Stat(stray); err == nil {
			t.Error("the delegate wrote to the checkout")
		}
	})
}

func TestCLIWorksWithTheSandboxOff(t *testing.T) {
	withEachCLI(t, map[string]string{".glider/config.yaml": "sandbox: {mode: off}\n"}, func(t *testing.T, r *rig) {
		r.play(mockmodel.Write("docs/a.md", "Hello\n"), mockmodel.Shell("cp docs/a.md docs/b.md"), mockmodel.Text("Wrote both."))
		task := r.delegate(0, "Write two pages", "--allow", "docs")
		r.wantState(task, queue.Ready, "")
		if !slices.Equal(task.Changed, []verify.Path{"docs/a.md", "docs/b.md"}) {
			t.Errorf("it changed %q%s", task.Changed, r.logs())
		}
	})
}

func needSandbox(t *testing.T) {
	t.Helper()
	if _, err := sandbox.Available(); err != nil {
		t.Skip(err)
	}
}
