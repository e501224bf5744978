package mcp

import (
	"slices"
	"strings"

	"glider/internal/data/config"
	"glider/internal/lib/fault"
	"glider/internal/proc/adapter"
	"glider/queue"
)

// needSwitch refuses an action that the user has not turned on under `mcp` in their own config.
func needSwitch(isOn bool, key, action string) error {
	if isOn {
		return nil
	}
	return fault.New(fault.Usage, "%s is turned off over MCP", action).
		Next("do without it, or tell the user, who alone may set `mcp: {%s: true}` in %s", key, config.UserFile())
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
