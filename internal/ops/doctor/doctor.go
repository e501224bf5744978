// Package doctor says what is installed and what is wrong.
package doctor

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"glider/agents"
	"glider/internal/data/config"
	"glider/internal/engine/attempt"
	"glider/internal/engine/checks"
	"glider/internal/engine/merge"
	"glider/internal/engine/project"
	"glider/internal/engine/runner"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/adapter"
	"glider/internal/proc/git"
	"glider/internal/proc/sandbox"
)

// Level says how much a finding matters.
type Level string

// The levels. Only a Problem makes `glider doctor` fail.
const (
	OK      Level = "ok"
	Warning Level = "warning"
	Problem Level = "problem"
	// Fixed is what Repair has put right.
	Fixed Level = "fixed"
)

// Finding is one thing that was looked at.
type Finding struct {
	Level Level  `json:"level"`
	Topic string `json:"topic"`
	Text  string `json:"text"`
	Fix   string `json:"fix"`
}

func failed(topic string, err error) Finding {
	return Finding{Problem, topic, err.Error(), fault.NextStep(err)}
}

// HasProblem reports whether any finding is a Problem.
func HasProblem(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(finding Finding) bool { return finding.Level == Problem })
}

// Examine looks at the machine, and at the project that holds dir. It runs no agent CLI.
func Examine(ctx context.Context, dir string) []Finding {
	version, err := git.Version(ctx)
	if err != nil {
		return []Finding{failed("git", err)}
	}
	findings := append([]Finding{{OK, "git", version, ""}}, systemLimits(runtime.GOOS)...)
	p, err := project.Open(ctx, dir)
	if err != nil {
		return append(findings, failed("project", err))
	}
	return slices.Concat(findings, repository(ctx, p), confinement(p), secrecy(p), notices(p), adapters(p),
		agentFiles(p), queueState(ctx, p))
}

func repository(ctx context.Context, p *project.Project) []Finding {
	findings := append([]Finding{{OK, "project", p.Root, ""}}, promptHooks(p)...)
	if head, _ := p.Repo.Resolve(ctx, "HEAD"); head == "" {
		findings = append(findings, Finding{
			Warning, "project", "this branch has no commits yet, and a task starts from one", "run `git commit`",
		})
	}
	if !config.IsPlainPath(p.Config.Worktrees) {
		odd := p.Config.Worktrees + " has a hidden folder or a space in it, which fails the tests of some projects"
		findings = append(findings, Finding{Warning, "worktrees", odd, "set `worktrees` to another folder"})
	}
	if err := p.Repo.CheckIdentity(ctx); err != nil {
		findings = append(findings, Finding{Warning, "identity", err.Error(), ""})
	}
	if len(p.Config.Checks) == 0 {
		return append(findings, Finding{
			Warning, "checks", "none are configured, so only a task's own --check runs", "add `checks` to " + config.File,
		})
	}
	if !checks.HasPassedTrial(p) {
		untried := text.Count(len(p.Config.Checks), "command") + ", and this config has never passed `glider check`"
		return append(findings, Finding{Warning, "checks", untried, "run `glider check`"})
	}
	return append(findings, Finding{OK, "checks", text.Count(len(p.Config.Checks), "command"), ""})
}

func confinement(p *project.Project) []Finding {
	_, unavailable := sandbox.Available()
	switch confined, err := runner.Confinement(p.Config); {
	case err != nil:
		return []Finding{failed("sandbox", err)}
	case !confined && p.Config.Sandbox.Mode == config.SandboxOff:
		return []Finding{
			{
				Warning, "sandbox", "turned off, so delegates can write anywhere, and checks can read other checkouts",
				"set `sandbox.mode: auto`",
			},
		}
	case !confined:
		return []Finding{
			{
				Warning, "sandbox", fmt.Sprintf("none, so delegates can write anywhere, and checks can read other checkouts: %v",
					unavailable), "set `sandbox.mode: required` to refuse to run like this",
			},
		}
	}
	findings := []Finding{holding(p)}
	for _, folder := range p.Config.Sandbox.Writable {
		if sandbox.Holds(folder, p.Repo.Common) || sandbox.Holds(folder, p.Config.Worktrees) {
			findings = append(findings, Finding{
				Warning, "sandbox", folder + " is writable, and holds this repository or its task worktrees",
				"narrow `sandbox.writable`",
			})
		}
	}
	return findings
}

func adapters(p *project.Project) []Finding {
	var findings []Finding
	var missing []string
	for _, name := range adapter.Names(p.Config.AdapterCommands()) {
		if path, err := p.Program(name); err == nil {
			findings = append(findings, installedAdapter(p, name, path))
			findings = append(findings, leftOpen(p, name)...)
		} else {
			missing = append(missing, adapterLabel(p, name))
		}
	}
	if len(missing) > 0 {
		findings = append(findings, Finding{OK, "adapter", "not installed: " + text.List(missing), ""})
	}
	findings = append(findings, pauses(p)...)
	if err := runner.MayRunModel(p.Config); err != nil {
		findings = append(findings, Finding{Warning, "adapter", err.Error(), fault.NextStep(err)})
	}
	if err := p.CheckInstalled(p.AdapterName("")); fault.CodeOf(err) == fault.Usage {
		findings = append(findings, failed("adapter", fmt.Errorf("default_adapter: %w", err)))
	} else if err != nil {
		findings = append(findings, Finding{Warning, "adapter", err.Error(), fault.NextStep(err)})
	}
	return findings
}

func agentFiles(p *project.Project) []Finding {
	catalog := p.Agents()
	findings := []Finding{{OK, "agents", fmt.Sprintf("%d found", len(catalog.Agents)), ""}}
	for _, problem := range catalog.Problems {
		if problem.Severity == agents.Error {
			findings = append(findings, Finding{
				Warning, "agents", fmt.Sprintf("%s:%d: %s", problem.Path, problem.Line, problem.Message),
				"run `glider agents lint`",
			})
		}
	}
	for _, name := range p.Config.Verifiers {
		if _, err := catalog.Find(name); err != nil {
			findings = append(findings, Finding{Problem, "verifiers", err.Error(), "fix `verifiers` in " + config.File})
		}
	}
	return findings
}

func queueState(ctx context.Context, p *project.Project) []Finding {
	var findings []Finding
	notices, err := merge.CatchUp(ctx, p)
	if err != nil {
		findings = append(findings, failed("queue", err))
	}
	for _, notice := range notices {
		findings = append(findings, Finding{Warning, "queue", notice, ""})
	}
	broken, err := Invariants(ctx, p)
	if err != nil {
		broken = append(broken, failed("queue", err))
	}
	findings = append(findings, broken...)
	if !HasProblem(findings) {
		findings = append(findings, Finding{OK, "queue", "consistent", ""})
	}
	if moved := p.Pool().Moved(); len(moved) > 0 {
		findings = append(findings, Finding{
			Warning, "worktrees", "the repository has moved, and git does not work yet in " + text.List(moved), runFix,
		})
	}
	orphans, _ := attempt.Orphans(p)
	for _, id := range orphans {
		findings = append(findings, Finding{
			Warning, "queue", fmt.Sprintf("task %s is orphaned", id), fmt.Sprintf("run `glider queue reap %s`", id),
		})
	}
	aside, _ := p.Store.SetAsideFiles()
	for _, name := range aside {
		findings = append(findings, Finding{
			Warning, "queue", "a dropped file was set aside: " + name,
			"read " + filepath.Join(p.Store.AsideFolder(), name+".error"),
		})
	}
	return findings
}
