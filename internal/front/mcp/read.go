package mcp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"glider/agents"
	"glider/internal/lib/text"
	"glider/queue"
	"glider/verify"
)

const mostListed = 30

type agentList struct {
	Agents   []agentEntry `json:"agents"`
	Adapters []string     `json:"adapters" jsonschema:"The adapters that are installed"`
	Notices  []string     `json:"notices,omitempty"`
}

type agentEntry struct {
	Name         string           `json:"name"`
	Description  string           `json:"description"`
	Model        string           `json:"model"`
	ReadOnly     bool             `json:"readonly"`
	IsBackground bool             `json:"is_background"`
	Adapter      string           `json:"adapter,omitempty"`
	AllowedPaths []verify.Pattern `json:"allowed_paths,omitempty" jsonschema:"The widest scope that its tasks may have"`
}

func (c *call) listAgents(context.Context, struct{}) (agentList, error) {
	catalog, list := c.Agents(), agentList{Agents: []agentEntry{}, Adapters: []string{}, Notices: c.Notices}
	for _, agent := range catalog.Agents {
		list.Agents = append(list.Agents, agentEntry{
			Name: agent.Name, Description: text.Headline(strings.Join(strings.Fields(agent.Description), " "), 400),
			Model:    agent.Model,
			ReadOnly: agent.ReadOnly, IsBackground: agent.IsBackground, Adapter: agent.Adapter, AllowedPaths: agent.AllowedPaths,
		})
	}
	if slices.ContainsFunc(catalog.Problems, func(problem agents.Problem) bool {
		return problem.Severity == agents.Error
	}) {
		list.Notices = append(list.Notices, "some agent files cannot be used; `glider agents lint` says why")
	}
	for _, name := range c.AdapterNames() {
		if c.CheckInstalled(name) == nil && (name != "shell" || c.Config.MCP.ShellAdapter) {
			list.Adapters = append(list.Adapters, name)
		}
	}
	return list, nil
}

type statusInput struct {
	IDs   []string `json:"ids,omitempty" jsonschema:"Default: all that await you or are in progress"`
	Batch string   `json:"batch,omitempty" jsonschema:"Sum up this batch instead"`
}

func (c *call) status(ctx context.Context, in statusInput) (report, error) {
	if in.Batch != "" {
		if len(in.IDs) > 0 {
			return report{}, idsOrBatch()
		}
		return c.reportBatch(ctx, in.Batch)
	}
	ids, err := c.resolve(in.IDs)
	if err != nil {
		return report{}, err
	}
	all, err := c.load(ids)
	if len(ids) == 0 {
		all, err = c.openTasks(ctx)
	}
	if err != nil {
		return report{}, err
	}
	return c.report(ctx, glance(), all...)
}

// openTasks returns what awaits the primary and what is in progress.
// Failures and answers pile up, so they come last.
func (c *call) openTasks(ctx context.Context) ([]*queue.Task, error) {
	open, err := c.Inbox(ctx, "")
	if err != nil {
		return nil, err
	}
	listing, err := c.All()
	going := slices.DeleteFunc(listing.Tasks, func(task *queue.Task) bool {
		return !task.State.InProgress() ||
			slices.ContainsFunc(open, func(listed *queue.Task) bool { return listed.ID == task.ID })
	})
	failures := slices.IndexFunc(open, func(task *queue.Task) bool {
		return task.State == queue.Failed || task.State == queue.Done
	})
	if failures < 0 {
		failures = len(open)
	}
	open = slices.Insert(open, failures, going...)
	if len(open) > mostListed {
		c.Notices = append(c.Notices, fmt.Sprintf("these are %d of %d tasks; `glider queue list` shows all",
			mostListed, len(open)))
	}
	return open[:min(len(open), mostListed)], err
}
