// Package tasks holds what the primary does with the queue: add, explain, wait, retry, allow and reject.
package tasks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"glider/agents"
	"glider/internal/engine/checks"
	"glider/internal/engine/project"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/adapter"
	"glider/internal/rules/lifecycle"
	"glider/queue"
)

// The largest inputs that are accepted.
const (
	MaxPrompt      = 1 << 20
	MaxTaskFile    = 2 << 20
	MaxContextFile = 32 << 20
)

// Draft is a request as it was typed. Its paths are from the repository's root, and its ids may be parts.
type Draft struct {
	queue.Request
	WithUncommitted bool
	// Issue is the number or the address of the issue that gives the goal. The prompt then adds to it, and may be "".
	Issue string
	// Delegated says that the sender leaves it to Glider to start workers for the task.
	Delegated bool
	// Sender says who asks. The default is worked out from the environment.
	Sender string
	// Conversation identifies the sender's session, if that is known.
	Conversation string
	// ID is the id to use. The default is a new one.
	ID queue.ID
	// Veto, if set, may refuse the task once its agent and adapters are settled, before anything is stored.
	Veto func(*queue.Task) error
}

// Added is a queued task, and what its sender should know.
type Added struct {
	Task     *queue.Task
	Warnings []advice.Phrase
	// Choices says what was chosen for the task, and why.
	Choices []string
	// Background is true if the task's agent says that its sender should not wait for it.
	Background bool
}

// ReadFile reads a hand-written task file.
func ReadFile(path string) (queue.Request, error) {
	var request queue.Request
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return request, fault.New(fault.Usage, "%s is a folder", path).Next("name a task file")
	}
	content, err := text.ReadFile(path, MaxTaskFile)
	if err == nil {
		request, err = queue.ParseRequest(content)
	}
	if err != nil {
		return request, fault.New(fault.Usage, "task file %s: %w", filepath.Base(path), err).
			Next("see `glider queue add --help` for the format")
	}
	return request, nil
}

// Add checks a draft and queues it. It needs to write only inside the queue's folder.
// It writes nothing if the draft is refused.
func Add(ctx context.Context, p *project.Project, draft Draft) (Added, error) {
	if err := project.MayDelegate(); err != nil {
		return Added{}, err
	}
	named, err := namedIssue(ctx, p, draft)
	if err != nil {
		return Added{}, err
	}
	a := newCommon(ctx, p).adder(draft)
	a.issue = named
	if err := a.check(ctx); err != nil {
		return Added{}, err
	}
	if err := a.store(ctx); err != nil {
		return Added{}, notQueued(p, err)
	}
	return Added{Task: a.Task, Warnings: a.warnings, Choices: a.choices, Background: a.agent.IsBackground}, nil
}

// adder turns a draft into a task, one concern at a time.
type adder struct {
	*queue.Task

	p        *project.Project
	common   *common
	draft    Draft
	agent    agents.Agent
	warnings []advice.Phrase
	choices  []string
	// whyPrivate is set if the task's sender did not mark it so.
	whyPrivate string
	// head is the commit that uncommitted work is stored on.
	head queue.Commit
	// contextFiles are where the task's context is read from.
	contextFiles []string
	// item takes the place of {} if it is set, and unfilledPrompt is the prompt from before that.
	item, unfilledPrompt string
	// isMatch is true if a wildcard found the item, so that nobody has named it.
	isMatch bool
	// issue is nil unless the goal comes from one.
	issue *issue
}

func (a *adder) check(ctx context.Context) error {
	// A step's bad input is about its field, unless the error names another.
	for _, step := range []struct {
		check func() error
		field advice.Field
	}{
		{a.agentAndPrompt, advice.Agent},
		{a.fillItem, advice.Each},
		{a.names, advice.Title},
		{a.lineage, advice.After},
		{a.adapter, advice.Adapter},
		{a.fillScript, advice.Each},
		{a.takeIssue, advice.Issue},
		{a.scope, advice.AllowedPaths},
		{a.mustNotOpenProtected, advice.Each},
		{a.envelope, advice.Labels},
		{a.checks, advice.Checks},
		{a.startingPoint, ""},
		{func() error { return a.lockfiles(ctx) }, advice.AllowedPaths},
		{a.findContext, advice.Context},
		{a.findCopies, ""},
		{a.veto, ""},
		{ctx.Err, ""},
	} {
		if err := step.check(); err != nil {
			return fault.Blame(step.field, err)
		}
	}
	return nil
}

func (a *adder) warn(format string, args ...any) {
	a.warnings = append(a.warnings, advice.Sayf(format, args...))
}

func (a *adder) veto() error {
	if a.draft.Veto == nil {
		return nil
	}
	return a.draft.Veto(a.Task)
}

func (a *adder) agentAndPrompt() error {
	a.Prompt, a.Agent = strings.TrimSpace(a.Prompt), strings.TrimSpace(a.Agent)
	catalog := a.p.Agents()
	isScript := a.Agent == "" && a.issue == nil && adapter.IsShell(a.p.AdapterName("", a.Adapter))
	mentioned := false
	if name, rest, ok := catalog.Mention(a.Prompt); ok && a.Agent == "" && !isScript {
		a.Agent, a.Prompt, mentioned = name, strings.TrimSpace(rest), true
	}
	if _, err := catalog.Find(a.Prompt[:min(len(a.Prompt), 500)]); a.Agent == "" && a.Prompt != "" &&
		!errors.Is(err, agents.ErrNotFound) {
		a.Agent, a.Prompt = a.Prompt, ""
	}
	// An issue needs no prompt, so a lone word is more likely a misspelt agent.
	if a.Agent == "" && a.issue != nil && bareWord().MatchString(a.Prompt) {
		a.Agent, a.Prompt = a.Prompt, ""
	}
	if a.Agent == "" && a.Auto && a.issue != nil && a.Prompt == "" {
		a.chose("no agent, as an issue's text may not choose one")
	}
	if a.Agent == "" && a.Auto && !isScript && a.Prompt != "" {
		if err := a.chooseAgent(catalog); err != nil {
			return err
		}
	}
	if a.Agent != "" {
		var err error
		if a.agent, err = catalog.Find(a.Agent); err != nil && mentioned {
			return fault.New(fault.Usage, "%w", err).
				Next("a prompt that starts with /NAME names an agent; see %s, or start it with another word", advice.ListAgents)
		}
		if err != nil {
			return fault.New(fault.Usage, "%w", err).
				Next("%s%s", advice.ListAgents.Do(), advice.Either{Shell: "; a prompt of several words needs quotes"})
		}
		a.Agent = a.agent.Name
	}
	for i, name := range a.Verifiers {
		verifier, err := catalog.Find(name)
		if err != nil {
			return fault.New(fault.Usage, "verifier: %w", err).About(advice.Verifiers).
				Next("see %s", advice.ListAgents)
		}
		a.Verifiers[i] = verifier.Name
	}
	if a.issue != nil {
		return nil
	}
	return fault.Blame(advice.Prompt, checkPrompt(a.Prompt, a.Agent))
}

// checkPrompt refuses text that cannot be given to a delegate.
func checkPrompt(prompt, agent string) error {
	switch {
	case prompt == "" && agent != "":
		return fault.New(fault.Usage, "%q is an agent's name, and there is no prompt for it", agent).
			Next("say what to do%s", inPrompt(fmt.Sprintf(`%q "PROMPT"`, agent)))
	case prompt == "":
		return fault.New(fault.Usage, "the prompt is empty").
			Next("say what to do%s", inPrompt(`[AGENT] "PROMPT" --allow PATH`))
	case len(prompt) > MaxPrompt:
		return fault.New(fault.Usage, "the prompt is larger than the limit of %s", text.Size(MaxPrompt)).
			Next("put the bulk in a file, and pass that with %s", advice.Context)
	case strings.ContainsRune(prompt, 0):
		return fault.New(fault.Usage, "the prompt has a NUL byte, so it is not text").
			Next("save it as UTF-8, or pass a binary file with %s", advice.Context)
	}
	return nil
}

func inPrompt(arguments string) advice.Either {
	return advice.Either{Shell: ": glider queue add " + arguments, Elsewhere: " in prompt"}
}

func (a *adder) envelope() error {
	a.Priority = cmp.Or(a.Priority, queue.Normal)
	const mostRepairs = 10
	if a.Repair < 0 || a.Repair > mostRepairs {
		return fault.New(fault.Usage, "repair is %d, and must be from 0 to %d", a.Repair, mostRepairs).
			About(advice.Repair).
			Next("give %s a smaller number, such as 2", advice.Repair)
	}
	if a.MaxTokens < 0 {
		return badBudget(advice.MaxTokens)
	}
	if !(a.MaxUSD >= 0) || math.IsInf(a.MaxUSD, 0) {
		return badBudget(advice.MaxUSD)
	}
	var err error
	if a.Labels, err = CleanLabels(a.Labels); err != nil {
		return err
	}
	if len(a.Labels) > 0 && a.Interactive {
		return fault.New(fault.Usage, "an interactive task opens on this machine, so it cannot have a label").
			Next("leave %s out, or use %s", advice.Labels, advice.Adapter.As(adapter.Base(a.Adapter)+":headless"))
	}
	a.Deadline = strings.TrimSpace(a.Deadline)
	if a.Deadline == "" {
		return nil
	}
	deadline, ok := parseDeadline(a.Deadline, a.CreatedAt)
	if !ok {
		return fault.New(fault.Usage, "deadline %q is not a time", a.Deadline).
			About(advice.Deadline).
			Next("write a length of time such as 2h, or a time such as \"2030-01-31 17:00\"")
	}
	a.Deadline = deadline.UTC().Format(time.RFC3339)
	return nil
}

func badBudget(field advice.Field) error {
	return fault.New(fault.Usage, "a budget must be a positive number").About(field).
		Next("fix %s, or leave it out", field)
}

func (a *adder) checks() error {
	a.Checks = slices.Concat(a.agent.Checks, a.Checks)
	if a.MustFailFirst != "" && a.ReadOnly {
		return fault.New(fault.Usage, "a read-only task fixes nothing, so nothing can fail first").
			About(advice.MustFailFirst).
			Next("leave %s out, or use %s", advice.MustFailFirst, advice.Checks)
	}
	for _, step := range checks.StepsWithin(a.p.Config, a.Request, a.AllowedPaths) {
		if strings.TrimSpace(step.Run) == "" || strings.ContainsRune(step.Run, 0) {
			return fault.New(fault.Usage, "a check is empty or is not text").
				Next("give %s a command, or leave it out", advice.Checks)
		}
		if _, err := checks.ViewOf(step, step.Run, func(string) bool { return false }); err != nil {
			return err
		}
	}
	return nil
}

// CleanLabels checks labels that someone wrote, sorts them and drops repeats.
func CleanLabels[S ~string](written []S) ([]queue.Label, error) {
	var labels []queue.Label
	for _, one := range written {
		var label queue.Label
		if err := label.UnmarshalText([]byte(one)); err != nil {
			return nil, fault.New(fault.Usage, "%w", err).
				Next("write it as in %s %s", advice.Labels.As("gpu"), advice.Labels.As("os=linux"))
		}
		labels = append(labels, label)
	}
	slices.Sort(labels)
	return slices.Compact(labels), nil
}

func parseDeadline(written string, now time.Time) (time.Time, bool) {
	var from queue.Duration
	if from.UnmarshalText([]byte(written)) == nil {
		return now.Add(time.Duration(from)), true
	}
	for _, layout := range []string{
		time.RFC3339, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04", "2006-01-02T15:04:05",
	} {
		if deadline, err := time.ParseInLocation(layout, written, time.Local); err == nil {
			return deadline, true
		}
	}
	day, err := time.ParseInLocation(time.DateOnly, written, time.Local)
	return day.AddDate(0, 0, 1).Add(-time.Second), err == nil
}

func (a *adder) lineage() error {
	a.After = nil
	for _, written := range a.draft.After {
		for part := range strings.SplitSeq(string(written), ",") {
			dependency, err := a.common.dependency(part)
			if err != nil {
				return fmt.Errorf("after: %w", err)
			}
			if lifecycle.MayRestore(dependency) {
				return fault.New(fault.Usage, "after: task %s is %s", dependency.ID, dependency.State).
					Next("bring it back with %s, or leave it out of %s", advice.On(advice.Restore, dependency.ID), advice.After)
			}
			if state := dependency.State; isDropped(dependency) {
				return fault.New(fault.Usage, "after: task %s is %s, so it will never have a result", dependency.ID, state).
					Next("leave it out of %s", advice.After)
			}
			if dependency.Private && !dependency.ReadOnly && dependency.State != queue.Merged && !a.Private {
				a.Private, a.whyPrivate = true, fmt.Sprintf("it comes after the private task %s", dependency.ID)
				a.chose("the task is private, as %s", a.whyPrivate)
			}
			if !slices.Contains(a.After, dependency.ID) {
				a.After = append(a.After, dependency.ID)
			}
		}
	}
	stored := slices.DeleteFunc(slices.Clone(a.After), func(id queue.ID) bool { return a.common.unstored[id] != nil })
	if cause := a.p.BrokenDependency(&queue.Task{Request: queue.Request{After: stored}}); cause != "" {
		a.warn("this task cannot start yet: %s", cause)
	}
	parent := cmp.Or(string(a.Parent), os.Getenv("GLIDER_PARENT"))
	if parent == "" {
		return nil
	}
	var err error
	if a.Parent, err = a.common.resolveID(parent); err != nil {
		return fault.Blame(advice.Parent, fmt.Errorf("parent: %w", err))
	}
	return nil
}

// sender names the coding agent whose shell this is, or else the person.
func sender() string {
	for _, sign := range [][2]string{
		{"CLAUDECODE", "claude"}, {"CODEX_THREAD_ID", "codex"}, {"CODEX_SANDBOX", "codex"}, {"GEMINI_CLI", "gemini"},
		{"CURSOR_AGENT", "cursor-agent"}, {"OPENCODE", "opencode"},
	} {
		if os.Getenv(sign[0]) != "" {
			return sign[1]
		}
	}
	return cmp.Or(os.Getenv("USER"), "the user")
}
