package gate

import (
	"context"
	"fmt"
	"strings"

	"glider/agents"
	"glider/internal/engine/runner"
	"glider/internal/lib/text"
	"glider/internal/proc/adapter"
	"glider/internal/proc/git"
	"glider/internal/proc/supervise"
	"glider/internal/proc/worktree"
	"glider/internal/rules/briefing"
	"glider/queue"
	"glider/verify"
)

// Examination is one verifier's look at one change.
type Examination struct {
	Agent agents.Agent
	// Adapter is a known adapter's name.
	Adapter  string
	From, To queue.Commit
	// Trusted is the commit whose instruction files the verifier is given.
	Trusted queue.Commit
	Changed []verify.Path
	Goal    string
	// Checked is what the checks leave in doubt, or "".
	Checked string
	Timeout queue.Duration
}

// Finding is how an examination ended. Only one with no Reason is a pass.
type Finding struct {
	queue.VerifierResult
	Usage queue.Usage
	// report is what the verifier's CLI said of its run.
	report adapter.Report
	// Wrote lists the files that the verifier changed, which fails it.
	Wrote  []verify.Path
	Reason queue.Reason
	Detail string
}

// Run has the verifier judge the change, in a fresh checkout of it.
func (e Examination) Run(ctx context.Context, r *runner.Runner) (Finding, error) {
	finding := Finding{VerifierResult: queue.VerifierResult{Agent: e.Agent.Name, Verdict: verify.NoVerdict}}
	if err := r.Project.CheckInstalled(e.Adapter); err != nil {
		return finding, err
	}
	shown, err := e.withTrustedInstructions(ctx, r.Project.Repo)
	if err != nil {
		return finding, err
	}
	inputs, err := runner.Gather(ctx, r.Project, shown, nil)
	if err != nil {
		return finding, err
	}
	inputs.Base = e.From
	if err := r.Prepare(ctx, inputs); err != nil {
		return finding, err
	}
	prompt, err := e.prompt(ctx, r)
	if err != nil {
		return finding, err
	}
	r.Logf("verifier: %s", e.Agent.Name)
	run := adapter.Run{
		Briefing: prompt.Briefing, Message: prompt.Message, Script: e.Agent.Prompt,
		Model: e.Agent.ModelFor(e.Adapter), ReadOnly: true, Verifier: true,
	}
	outcome, err := r.Agent(ctx, e.Adapter, run, e.Timeout, false)
	if err != nil {
		return finding, err
	}
	if outcome.Ending == supervise.Stopped {
		return finding, runner.ErrInterrupted
	}
	left, err := r.Slot.Snapshot(ctx, worktree.Work{Task: r.Task, Start: shown, Message: "What a verifier left"})
	if err != nil {
		return finding, err
	}
	changes, err := r.Project.Repo.Changes(ctx, shown, left.Commit)
	finding.Wrote = append(git.Paths(changes), left.NestedRepositories...)
	finding.conclude(outcome)
	return finding, err
}

func (f *Finding) conclude(outcome supervise.Outcome) {
	f.Answer = outcome.Report.Answer
	f.Usage = outcome.Report.Usage
	f.report = outcome.Report
	verifier := "the verifier " + text.Inline(f.Agent)
	switch verdict := verify.ParseVerdict(f.Answer); {
	case len(f.Wrote) > 0:
		f.Verdict = verify.Fail
		f.Reason = queue.ReasonVerdictFail
		f.Detail = fmt.Sprintf("%s is read-only, and changed %s", verifier, text.List(f.Wrote))
	case outcome.Ending == supervise.TimedOut:
		f.Reason = queue.ReasonTimedOut
		f.Detail = verifier + " ran out of time"
	case verdict == verify.Fail:
		f.Verdict = verify.Fail
		f.Reason = queue.ReasonVerdictFail
		f.Detail = verifier + " said FAIL"
	case outcome.Report.Failure != "":
		f.Reason = outcome.Report.Failure
		f.Detail = verifier + " could not run: " + outcome.Report.Detail
	case verdict == verify.NoVerdict:
		f.Reason = queue.ReasonNoVerdict
		f.Detail = verifier + " did not end its answer with VERDICT: PASS or VERDICT: FAIL"
	default:
		f.Verdict = verify.Pass
	}
}

func (e Examination) prompt(ctx context.Context, r *runner.Runner) (briefing.Prompt, error) {
	const longestInstructions = 256 << 10
	verification := briefing.Verification{
		Agent: e.Agent.Name, AgentPrompt: strings.TrimSpace(e.Agent.Prompt), Worktree: r.Slot.Root, From: e.From, To: e.To,
		Changed: e.Changed, Goal: e.Goal, Checked: e.Checked,
	}
	names := []verify.Path{"AGENTS.md", "CLAUDE.md", "GEMINI.md"}
	files, err := r.Project.Repo.Files(ctx, e.Trusted, names...)
	if err != nil {
		return briefing.Prompt{}, err
	}
	for _, name := range names {
		if files[name].Kind() != verify.File {
			continue
		}
		content, err := r.Project.Repo.ReadBlob(ctx, files[name].Hash, longestInstructions)
		if err == nil {
			content, err = text.Decode([]byte(content))
		}
		if err != nil {
			r.Warn("%s was not given to the verifier: %v", name, err)
			continue
		}
		verification.Instructions = append(verification.Instructions, briefing.Attachment{Name: string(name), Text: content})
	}
	return verification.Render()
}
