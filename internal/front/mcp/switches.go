package mcp

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"glider/internal/data/config"
	"glider/internal/engine/tasks"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/adapter"
	"glider/queue"
	"glider/verify"
)

// needSwitch refuses an action that the user has not turned on under `mcp` in their own config.
func needSwitch(isOn bool, key, action string) error {
	if isOn {
		return nil
	}
	return fault.New(fault.Usage, "%s is turned off over MCP", action).
		Next("do without it, or tell the user, who alone may set `mcp: {%s: true}` in %s", key, config.UserFile())
}

// draft starts every task that a client asks for, so that the switches see each one before it is stored.
func (c *call) draft(ctx context.Context, request queue.Request) tasks.Draft {
	return tasks.Draft{
		Request: request, Delegated: true, Sender: c.sender(), Conversation: c.conversation(),
		Veto: func(task *queue.Task) error { return c.vetTask(ctx, task) },
	}
}

// vetTask refuses a new task that holds from its start what allow could not give it later.
func (c *call) vetTask(ctx context.Context, task *queue.Task) error {
	return cmp.Or(
		c.vetShell(task),
		c.vetGrant(tasks.Grant{Tools: task.GrantedTools, ChangeTests: task.MayChangeTests}),
		c.vetProtected(ctx, task),
	)
}

// vetGrant refuses a grant for which a switch is off. Any kind but a tool or a host needs widen_scope, a new one too.
func (c *call) vetGrant(grant tasks.Grant) error {
	switches := c.Config.MCP
	for _, field := range grant.Fields() {
		what := cmp.Or(grantWords[field], "granting "+string(field))
		err := needSwitch(switches.WidenScope, "widen_scope", what)
		if field == advice.Tools || field == advice.Connect {
			err = needSwitch(switches.GrantTools, "grant_tools", what)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var grantWords = map[advice.Field]string{
	advice.Paths:       "widening a task's scope",
	advice.Tools:       "granting a tool",
	advice.Connect:     "granting a host",
	advice.ChangeTests: "accepting weakened tests",
	advice.Secret:      "accepting a secret",
	advice.LargeFile:   "accepting a large file",
}

// vetProtected refuses a scope that opens a path that the task's target protects.
func (c *call) vetProtected(ctx context.Context, task *queue.Task) error {
	opened, err := c.protectedOn(ctx, task, task.Target)
	if err != nil {
		return err
	}
	return c.vetOpened(opened)
}

// vetMove refuses to take a task to a branch on which its scope opens more than on its own target. "" is no move.
func (c *call) vetMove(ctx context.Context, task *queue.Task, branch queue.Branch) error {
	if branch == "" || task.State.Closed() {
		return nil
	}
	known, err := c.protectedOn(ctx, task, task.Target)
	if err != nil {
		return err
	}
	opened, err := c.protectedOn(ctx, task, branch)
	if err != nil {
		return err
	}
	return c.vetOpened(slices.DeleteFunc(opened, func(path verify.Path) bool { return slices.Contains(known, path) }))
}

// protectedOn returns the branch's protected paths that the task's scope opens, and its agent's file does not.
func (c *call) protectedOn(ctx context.Context, task *queue.Task, branch queue.Branch) ([]verify.Path, error) {
	settings, isKnown := c.configs[branch]
	if !isKnown {
		var err error
		if settings, err = c.ConfigOn(ctx, branch); err != nil {
			return nil, err
		}
		c.configs[branch] = settings
	}
	var ofAgent []verify.Pattern
	if agent, err := c.catalog().Find(task.Agent); err == nil {
		ofAgent = agent.AllowedPaths
	}
	return settings.ScopeOf(task.Request).OpensBeyond(ofAgent), nil
}

func (c *call) vetOpened(protected []verify.Path) error {
	return needSwitch(len(protected) == 0 || c.Config.MCP.WidenScope, "widen_scope",
		"allowing a protected path ("+text.List(protected)+")")
}

// vetShell refuses a task whose text any of its adapters would run as a script.
func (c *call) vetShell(task *queue.Task) error {
	adapters := slices.Concat([]string{task.Adapter}, task.Fallback, task.BestOf)
	for _, name := range task.Verifiers {
		if verifier, err := c.catalog().Find(name); err == nil {
			adapters = append(adapters, c.AdapterName(verifier.Adapter, task.Adapter))
		}
	}
	for _, written := range adapters {
		if adapter.IsShell(strings.ToLower(strings.TrimSpace(adapter.Base(written)))) {
			return needSwitch(c.Config.MCP.ShellAdapter, "shell_adapter", "the shell adapter")
		}
	}
	return nil
}
