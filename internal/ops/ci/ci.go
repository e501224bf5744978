// Package ci runs verifier agents over a change that has no task, and needs no queue.
package ci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"glider/agents"
	"glider/internal/data/config"
	"glider/internal/data/store"
	"glider/internal/engine/gate"
	"glider/internal/engine/project"
	"glider/internal/engine/runner"
	"glider/internal/engine/screen"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/internal/rules/holds"
	"glider/internal/rules/secrets"
	"glider/queue"
	"glider/verify"
)

// Options say what is judged, and by whom.
type Options struct {
	Base string
	// Agents are the verifiers. The default is the config's.
	Agents  []string
	Adapter string
	Timeout queue.Duration
	// ConfigFrom is the revision that supplies the config and the agents. The default is Base.
	ConfigFrom string
	// AcceptsNoSandbox lets models run on a machine that has none. Where there is one, it is used.
	AcceptsNoSandbox bool
}

// Status is how a verifier's run ended.
type Status string

// The statuses.
const (
	Passed Status = "pass"
	Failed Status = "fail"
	// Broken is a verifier that could not run, which says nothing about the change.
	Broken Status = "error"
)

// Verifier is one verifier's run.
type Verifier struct {
	Agent   string         `json:"agent"`
	Adapter string         `json:"adapter"`
	Status  Status         `json:"status"`
	Verdict verify.Verdict `json:"verdict"`
	Reason  queue.Reason   `json:"reason"`
	Detail  string         `json:"detail"`
	Answer  string         `json:"answer"`
	Wrote   []verify.Path  `json:"wrote"`
	Usage   queue.Usage    `json:"usage"`
	Seconds float64        `json:"seconds"`
}

// Report is the outcome of a run.
type Report struct {
	Passed    bool                 `json:"passed"`
	Base      queue.Commit         `json:"base"`
	Head      queue.Commit         `json:"head"`
	Changed   []verify.Path        `json:"changed"`
	Verifiers []Verifier           `json:"verifiers"`
	Commits   []gate.CommitVerdict `json:"commits"`
	// Holds is what refuses the change as a whole, and LeftOut the stages of the gate that it was not put to as a whole.
	Holds    []queue.Hold `json:"holds"`
	LeftOut  []gate.Stage `json:"left_out"`
	Warnings []string     `json:"warnings"`
	// Decrypted is what would give away an encrypted file, which no comment may hold.
	Decrypted []secrets.Known `json:"-"`
}

// ExitCode tells a change that was refused from one that could not be judged.
func (r Report) ExitCode() fault.Code {
	has := func(status Status) bool {
		return slices.ContainsFunc(r.Verifiers, func(v Verifier) bool { return v.Status == status })
	}
	if has(Failed) || len(r.Holds) > 0 || slices.ContainsFunc(r.Commits, gate.CommitVerdict.IsRefused) {
		return fault.Refused
	}
	if has(Broken) {
		return fault.NoResult
	}
	return fault.OK
}

// Run judges Base...HEAD of the repository that holds dir.
func Run(ctx context.Context, dir string, options Options) (Report, error) {
	if err := project.MayDelegate(); err != nil {
		return Report{}, err
	}
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return Report{}, err
	}
	span, err := gate.ResolveSpan(ctx, repo, options.Base, "HEAD")
	if err != nil {
		return Report{}, err
	}
	trusted, err := repo.Resolve(ctx, cmp.Or(options.ConfigFrom, options.Base))
	isCommit := err == nil && trusted != ""
	if !isCommit {
		return Report{}, fault.New(fault.Usage, "--config-from: %q is not a commit in this clone", options.ConfigFrom).
			Next("fetch it, or use HEAD")
	}
	scratch, err := os.MkdirTemp("", "glider-ci-")
	if err != nil {
		return Report{}, err
	}
	defer os.RemoveAll(scratch)
	p, err := openTrusted(ctx, repo, trusted, scratch)
	if err != nil {
		return Report{}, err
	}
	if options.AcceptsNoSandbox {
		p.Config.UsersMode = config.SandboxOff
	}
	run := &run{Options: options, p: p, span: span, trusted: trusted, scratch: scratch}
	return run.judge(ctx)
}

// openTrusted opens the repository with the config and the agents of the trusted commit, and worktrees under scratch.
func openTrusted(ctx context.Context, repo *git.Repo, trusted queue.Commit, scratch string) (*project.Project, error) {
	p := &project.Project{Repo: repo, Dir: repo.Dir(), Root: filepath.Join(scratch, "trusted")}
	// All of it is checked out, since an agent file may be a symlink and an adapter a script.
	checkout, err := repo.Untrusted(repo.GitDir, p.Root)
	if err := errors.Join(err, os.Mkdir(p.Root, 0o700)); err != nil {
		return nil, err
	}
	if err := checkout.WithIndex(filepath.Join(scratch, "index")).Reset(ctx, trusted); err != nil {
		return nil, err
	}
	if p.Config, err = config.Load(p.Root); err != nil {
		return nil, fmt.Errorf("in commit %.12s: %w", trusted, err)
	}
	p.Config.Worktrees = filepath.Join(scratch, "worktrees")
	p.Store, err = store.Open(repo)
	return p, err
}

type run struct {
	Options

	p       *project.Project
	span    gate.Span
	trusted queue.Commit
	scratch string
}

func (r *run) judge(ctx context.Context) (Report, error) {
	report := Report{Base: r.span.From, Head: r.span.To, Verifiers: []Verifier{}, Warnings: []string{}}
	examinations, err := r.plan()
	if err != nil {
		return report, err
	}
	if err := r.judgeFiles(ctx, &report); err != nil {
		return report, err
	}
	claims, err := r.claims(ctx)
	if err != nil {
		return report, err
	}
	switch {
	case len(report.Changed) == 0:
		report.Warnings = append(report.Warnings, "HEAD changes nothing since the base, so no verifier ran")
		examinations = nil
	case len(report.Holds) > 0:
		report.Warnings = append(report.Warnings, "the change is held, so no verifier was shown it")
		examinations = nil
	default:
		confined, err := runner.Confinement(r.p.Config)
		if err := cmp.Or(err, r.mayRun(examinations)); err != nil {
			return report, err
		}
		if !confined {
			report.Warnings = append(report.Warnings,
				"there is no sandbox, so the change's tests can write anywhere that this job can")
		}
	}
	report.Verifiers = make([]Verifier, len(examinations))
	var all sync.WaitGroup
	for i, examination := range examinations {
		examination.Changed = report.Changed
		examination.Goal = claims
		all.Go(func() { report.Verifiers[i] = r.examine(ctx, examination, i) })
	}
	all.Wait()
	report.Passed = report.ExitCode() == fault.OK
	return report, errors.Join(context.Cause(ctx), r.removeWorktrees(context.WithoutCancel(ctx)))
}

// mayRun fails if a verifier is a model, and none may run on this machine.
func (r *run) mayRun(examinations []gate.Examination) error {
	for _, examination := range examinations {
		if err := runner.MayRun(r.p.Config, examination.Adapter); err != nil {
			return fault.New(fault.NoResult, "%w", err).
				Next("on a throwaway machine, pass --accept-no-sandbox; or, %s", fault.NextStep(err))
		}
	}
	return nil
}

// judgeFiles puts each task's commits, and then the whole change, through the stages that run nothing.
// A person's own commits have no scope and may change the tests, and the checks are other jobs of the same CI.
func (r *run) judgeFiles(ctx context.Context, report *Report) error {
	reader, err := runner.NewIdle(ctx, r.p, "ci", filepath.Join(r.scratch, "gate.log"))
	if err != nil {
		return err
	}
	defer reader.Close()
	if report.Commits, err = gate.JudgeHistory(ctx, reader, r.span); err != nil {
		return err
	}
	commits, err := r.p.Repo.Log(ctx, r.span.To, r.span.Base)
	if err != nil {
		return err
	}
	if report.Decrypted, err = screen.Decrypted(ctx, r.p.Repo, r.span.From, r.span.To); err != nil {
		return err
	}
	report.LeftOut = []gate.Stage{gate.Scope, gate.Checks, gate.Hooks, gate.Tests}
	// The verifiers come afterwards, side by side.
	terms, err := gate.Terms{Omit: report.LeftOut}.Without(gate.Verifiers).Accepting(ctx, r.p.Repo, commits)
	if err != nil {
		return err
	}
	evidence, err := gate.Run(ctx, reader, r.span.From, r.span.To, terms)
	report.Changed = evidence.Changed
	report.Holds = append([]queue.Hold{}, holds.Of(evidence, terms.Grants)...)
	report.Warnings = append(report.Warnings, reader.Warnings...)
	return err
}

func (r *run) plan() ([]gate.Examination, error) {
	names := r.Agents
	if len(names) == 0 {
		names = r.p.Config.Verifiers
	}
	const firstChange = "for the change that first adds it, pass --config-from HEAD"
	if len(names) == 0 {
		return nil, fault.New(fault.Usage, "no verifier is named, here or in the config of commit %.12s", r.trusted).
			Next("pass --agent NAME, or list `verifiers` in %s; %s", config.File, firstChange)
	}
	catalog := r.p.Agents()
	var examinations []gate.Examination
	for _, name := range names {
		agent, err := catalog.Find(name)
		if errors.Is(err, agents.ErrNotFound) {
			return nil, fault.New(fault.Usage, "in commit %.12s: %w", r.trusted, err).
				Next("agents are read from the base; %s", firstChange)
		}
		if err != nil {
			return nil, fault.New(fault.Usage, "in commit %.12s: %w", r.trusted, err).Next("fix that file; %s", firstChange)
		}
		adapter := r.p.AdapterName("", r.Adapter, agent.Adapter)
		if err := r.p.CheckInstalled(adapter); fault.CodeOf(err) == fault.Usage {
			return nil, err
		}
		if !slices.ContainsFunc(examinations, func(e gate.Examination) bool { return e.Agent.Name == agent.Name }) {
			examinations = append(examinations, gate.Examination{
				Agent: agent, Adapter: adapter, From: r.span.From, To: r.span.To, Trusted: r.trusted, Timeout: r.Timeout,
			})
		}
	}
	return examinations, nil
}

// claims returns what the change says of itself: the messages of its latest commits.
func (r *run) claims(ctx context.Context) (string, error) {
	const mostCommits, longestMessage = 50, 2000
	commits, err := r.p.Repo.Log(ctx, r.span.To, r.span.Base)
	var messages []string
	for _, commit := range commits[max(0, len(commits)-mostCommits):] {
		messages = append(messages, text.Safe(strings.TrimSpace(commit.Message[:min(len(commit.Message), longestMessage)])))
	}
	return strings.Join(messages, "\n\n"), err
}

func (r *run) examine(ctx context.Context, examination gate.Examination, n int) Verifier {
	started := time.Now()
	finding := gate.Finding{VerifierResult: queue.VerifierResult{Verdict: verify.NoVerdict}}
	commands, err := runner.New(ctx, r.p, "ci", filepath.Join(r.scratch, fmt.Sprintf("%d.log", n)))
	if err == nil {
		finding, err = examination.Run(ctx, commands)
		commands.Close()
	}
	result := Verifier{
		Agent: examination.Agent.Name, Adapter: examination.Adapter, Status: Broken, Verdict: finding.Verdict,
		Reason: finding.Reason, Detail: finding.Detail,
		Answer: finding.Answer, Wrote: append([]verify.Path{}, finding.Wrote...), Usage: finding.Usage,
		Seconds: time.Since(started).Round(time.Millisecond).Seconds(),
	}
	switch {
	case err != nil:
		result.Reason = queue.ReasonSetup
		detail := fmt.Sprintf("the verifier %s could not run: %v; %s", result.Agent, err, fault.NextStep(err))
		result.Detail = strings.TrimSuffix(detail, "; ")
	case finding.Reason == "":
		result.Status = Passed
	case holds.RuleFor(finding.Reason).Exit == fault.Refused:
		result.Status = Failed
	}
	return result
}

func (r *run) removeWorktrees(ctx context.Context) error {
	pool := r.p.Pool()
	roots, err := pool.Roots()
	for _, root := range roots {
		slot, idleErr := pool.Idle(root)
		err = errors.Join(err, idleErr)
		if slot != nil {
			err = errors.Join(err, slot.Remove(ctx))
			slot.Release()
		}
	}
	return err
}
