package mcp

import (
	"context"

	"glider/internal/lib/fault"
	"glider/queue"
	"glider/verify"
)

type delegateInput struct {
	Prompt          string           `json:"prompt,omitempty" jsonschema:"The whole task: what to do, where, and what done means"`
	Agent           string           `json:"agent,omitempty" jsonschema:"A name from list_agents"`
	Adapter         string           `json:"adapter,omitempty" jsonschema:"The CLI that runs it, such as codex. NAME:interactive opens a terminal for the user, and returns no answer. Default: the agent's or the project's"`
	Model           string           `json:"model,omitempty" jsonschema:"Default: the agent's or the CLI's own"`
	Auto            bool             `json:"auto,omitempty" jsonschema:"Let Glider choose the agent and the adapter"`
	Private         bool             `json:"private,omitempty" jsonschema:"Use only a local model, never a hosted one"`
	AllowedPaths    []verify.Pattern `json:"allowed_paths,omitempty" jsonschema:"Files, folders or globs (*, **, ?) that it may change, from the repository's root. A protected path needs its name, and the user's switch. Required unless it is readonly or its agent has them"`
	DeniedPaths     []verify.Pattern `json:"denied_paths,omitempty" jsonschema:"Paths or globs inside the allowed ones that it may not change"`
	ReadOnly        bool             `json:"readonly,omitempty" jsonschema:"For a question or a review: any change is a violation"`
	ChangeOptional  bool             `json:"change_optional,omitempty" jsonschema:"An answer with no change counts as done, not as failed"`
	Checks          []string         `json:"checks,omitempty" jsonschema:"Shell commands that the result must pass. Glider runs them, on top of the project's"`
	MustFailFirst   string           `json:"must_fail_first,omitempty" jsonschema:"A check that proves a fix: it must also fail on the old code with only the new test files"`
	MayChangeTests  bool             `json:"may_change_tests,omitempty" jsonschema:"Only if it is to change old tests, or what defines a check"`
	Verifiers       []string         `json:"verifiers,omitempty" jsonschema:"Read-only agents that must pass the result"`
	Context         []string         `json:"context,omitempty" jsonschema:"Files to put in the briefing, from the repository's root"`
	AnswerFormat    string           `json:"answer_format,omitempty" jsonschema:"How it should answer"`
	FixedDecisions  []string         `json:"fixed_decisions,omitempty" jsonschema:"What is already decided"`
	Prohibitions    []string         `json:"prohibitions,omitempty" jsonschema:"What it must not do"`
	OpenQuestions   []string         `json:"open_questions,omitempty" jsonschema:"What is left for it to decide"`
	After           []queue.ID       `json:"after,omitempty" jsonschema:"Tasks whose results it builds on. It starts once they have passed"`
	Parent          queue.ID         `json:"parent,omitempty" jsonschema:"The task that caused this one, for the record"`
	Priority        string           `json:"priority,omitempty" jsonschema:"critical, high, normal or low"`
	Labels          []queue.Label    `json:"labels,omitempty" jsonschema:"Run only on a cluster worker with these"`
	Exclusive       bool             `json:"exclusive,omitempty" jsonschema:"Run with no other task running"`
	Timeout         string           `json:"timeout,omitempty" jsonschema:"Stop the delegate after this long, such as 10m"`
	Deadline        string           `json:"deadline,omitempty" jsonschema:"Only mark it overdue after this, such as 2h"`
	Base            string           `json:"base,omitempty" jsonschema:"The revision to start from. Default: the branch's tip"`
	WithUncommitted bool             `json:"with_uncommitted,omitempty" jsonschema:"Start from the files as they are, with uncommitted edits"`
	Repair          int              `json:"repair,omitempty" jsonschema:"How many times to send a failed check or a violation back"`
	Fallback        []string         `json:"fallback,omitempty" jsonschema:"Adapters to try in turn after a failure"`
	BestOf          []string         `json:"best_of,omitempty" jsonschema:"Adapters that each get the task, at the cost of a run each"`
	MaxTokens       int64            `json:"max_tokens,omitempty" jsonschema:"The task's budget in tokens"`
	MaxUSD          float64          `json:"max_usd,omitempty" jsonschema:"The task's budget in dollars"`
	Title           string           `json:"title,omitempty" jsonschema:"One line: its name, and its commit's subject"`
	Each            string           `json:"each,omitempty" jsonschema:"One task for each tracked file or folder that this glob matches. {} stands for it in prompt, title, paths and checks, and {{}} for braces"`
	Items           []string         `json:"items,omitempty" jsonschema:"The same for each of these texts"`
	Issue           string           `json:"issue,omitempty" jsonschema:"The goal is this issue, a number or URL that the user named; prompt is then optional"`
	IssuesLabelled  string           `json:"issues_labelled,omitempty" jsonschema:"The same for each open issue with this label and no task, as a batch"`
	Batch           string           `json:"batch,omitempty" jsonschema:"A name by which other tools take the tasks together"`
	DryRun          bool             `json:"dry_run,omitempty" jsonschema:"Only show what would be queued"`
	waitChoice
}

func (in delegateInput) request() (queue.Request, error) {
	request := queue.Request{
		Prompt: in.Prompt, Agent: in.Agent, Adapter: in.Adapter, Model: in.Model, Auto: in.Auto, Private: in.Private,
		AllowedPaths: in.AllowedPaths, DeniedPaths: in.DeniedPaths, ReadOnly: in.ReadOnly, ChangeOptional: in.ChangeOptional,
		MustFailFirst: in.MustFailFirst, MayChangeTests: in.MayChangeTests,
		Checks: in.Checks, Verifiers: in.Verifiers, Context: in.Context, AnswerFormat: in.AnswerFormat,
		FixedDecisions: in.FixedDecisions, Prohibitions: in.Prohibitions, OpenQuestions: in.OpenQuestions,
		After: in.After, Parent: in.Parent, Labels: in.Labels, Exclusive: in.Exclusive, Deadline: in.Deadline, Base: in.Base,
		Repair: in.Repair, Fallback: in.Fallback, BestOf: in.BestOf, MaxTokens: in.MaxTokens, MaxUSD: in.MaxUSD,
		Subject: in.Title, Batch: in.Batch,
	}
	if err := request.Timeout.UnmarshalText([]byte(in.Timeout)); err != nil {
		return request, fault.New(fault.Usage, "timeout: %w", err)
	}
	if in.Priority != "" {
		if err := request.Priority.UnmarshalText([]byte(in.Priority)); err != nil {
			return request, fault.New(fault.Usage, "%w", err)
		}
	}
	return request, nil
}

func (c *call) delegate(ctx context.Context, in delegateInput) (report, error) {
	request, err := in.request()
	if err != nil {
		return report{}, err
	}
	if err := c.shortenWait(in.MaxWait); err != nil {
		return report{}, err
	}
	draft := c.draft(ctx, request)
	draft.Issue = in.Issue
	draft.WithUncommitted = in.WithUncommitted
	if in.Each != "" || in.Items != nil || in.IssuesLabelled != "" || in.DryRun {
		return c.delegateEach(ctx, draft, in)
	}
	added, err := c.Add(ctx, draft)
	if err != nil {
		return report{}, err
	}
	c.warn(added.Warnings)
	ids := added.Task.Group
	if len(ids) == 0 {
		ids = []queue.ID{added.Task.ID}
	}
	out, err := c.start(ctx, ids, in.inBackground(added.Background))
	out.Choices = added.Choices
	return out, err
}
