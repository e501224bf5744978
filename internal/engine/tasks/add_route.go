package tasks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"glider/agents"
	"glider/internal/data/config"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/proc/adapter"
	"glider/queue"
)

const markedPrivate = "it is marked private"

func (a *adder) chose(format string, args ...any) {
	a.choices = append(a.choices, fmt.Sprintf(format, args...))
}

// chooseAgent is for --auto, when the task names no agent.
func (a *adder) chooseAgent(catalog agents.Catalog) error {
	if len(catalog.Agents) == 0 {
		a.chose("no agent, as none is defined")
		return nil
	}
	agent, why, err := catalog.Choose(a.Prompt, len(a.AllowedPaths) > 0 && !a.ReadOnly)
	if err != nil {
		return fault.New(fault.Usage, "%w", err).
			Next("name one%s; see %s", advice.Either{Shell: `: glider queue add AGENT "PROMPT"`}, advice.ListAgents)
	}
	a.Agent = agent.Name
	a.chose("agent %s: %s", agent.Name, why)
	return nil
}

// adapter settles what runs the task, and what may after it.
func (a *adder) adapter() error {
	a.Model = strings.TrimSpace(a.Model)
	if strings.EqualFold(a.Model, "inherit") {
		a.Model = ""
	} else if strings.HasPrefix(a.Model, "-") {
		return fault.New(fault.Usage, "%q is not a model's name", a.Model).
			About(advice.Model).
			Next("give %s a name, or leave it out", advice.Model)
	}
	a.BestOf, a.Fallback = a.adapterNames(a.BestOf), a.adapterNames(a.Fallback)
	if err := a.checkBestOf(); err != nil {
		return fault.Blame(advice.BestOf, err)
	}
	if len(a.BestOf) > 0 {
		a.Adapter = a.BestOf[0]
	} else if err := a.route(); err != nil {
		return err
	}
	a.Adapter = a.p.AdapterName(a.Model, a.Adapter, a.agent.Adapter)
	a.Interactive = a.p.IsInteractive(a.Adapter)
	var tried []string
	for _, name := range slices.Concat([]string{a.Adapter}, a.Fallback) {
		if slices.Contains(tried, adapter.Base(name)) {
			return fault.New(fault.Usage, "the fallback %s is a CLI that will already have failed", name).
				About(advice.Fallback).
				Next("give %s another adapter", advice.Fallback)
		}
		tried = append(tried, adapter.Base(name))
	}
	for _, name := range slices.Concat([]string{a.Adapter}, a.Fallback, a.BestOf[min(1, len(a.BestOf)):]) {
		if err := a.checkAdapter(name); err != nil {
			return fault.Blame(a.fieldNaming(name), err)
		}
	}
	for _, name := range slices.Concat(a.Fallback, a.BestOf) {
		if err := a.p.CheckModel(name, a.agent.ModelFor(name)); err != nil {
			return fault.Blame(a.fieldNaming(name), err)
		}
	}
	return fault.Blame(advice.Model, a.p.CheckModel(a.Adapter, cmp.Or(a.Model, a.agent.ModelFor(a.Adapter))))
}

// fieldNaming returns the field of the request that gave one of the task's adapters.
func (a *adder) fieldNaming(name string) advice.Field {
	switch {
	case slices.Contains(a.BestOf, name):
		return advice.BestOf
	case slices.Contains(a.Fallback, name):
		return advice.Fallback
	}
	return advice.Adapter
}

func (a *adder) adapterNames(written []string) (names []string) {
	for name := range strings.SplitSeq(strings.Join(written, ","), ",") {
		if strings.TrimSpace(name) != "" {
			names = append(names, a.p.AdapterName("", name))
		}
	}
	return names
}

func (a *adder) checkBestOf() error {
	switch {
	case len(a.BestOf) == 1:
		return fault.New(fault.Usage, "%s needs two adapters or more", advice.BestOf).
			Next("list them%s", advice.Either{
				Shell: " with commas: --best-of claude,codex", Elsewhere: ", such as claude and codex",
			})
	case len(a.BestOf) > 0 && (a.Adapter != "" || a.Model != "" || len(a.Fallback) > 0):
		return fault.New(fault.Usage, "%s names the adapters, so it cannot go with %s, %s or %s",
			advice.BestOf, advice.Adapter, advice.Model, advice.Fallback).
			Next("leave those out")
	}
	return nil
}

func (a *adder) checkAdapter(name string) error {
	if name != config.AutoAdapter {
		if _, err := a.p.Adapter(name); err != nil {
			return err
		}
	}
	switch {
	case a.Private && (name == config.AutoAdapter || a.p.IsHosted(name)):
		return fault.New(fault.Usage, "the task is private, as %s, and %s may use a hosted model",
			cmp.Or(a.whyPrivate, markedPrivate), name).
			Next("use %s, or mark a config adapter `local: true`", advice.Adapter.As("ollama"))
	case a.Repair > 0 && adapter.IsShell(name):
		return fault.New(fault.Usage, "a shell script cannot act on evidence, so %s would only run it again", advice.Repair).
			About(advice.Repair).
			Next("leave %s out", advice.Repair)
	}
	if err := a.p.CheckInstalled(name); err != nil && len(a.Labels) == 0 && !HasCluster(a.p) {
		a.warn("%v, so a worker here cannot run this task; %s", err, fault.Advice(err))
	} else if caveat := a.p.Caveat(name); err == nil && caveat != nil {
		a.warn("%s; %s", caveat.Text, caveat.Fix)
	}
	return nil
}

func isAuto(name string) bool {
	return strings.TrimSpace(name) == "" || strings.EqualFold(strings.TrimSpace(name), config.AutoAdapter)
}

// route picks an installed adapter by the config's routes.
// It leaves the adapter unset if the agent or the default should decide.
func (a *adder) route() error {
	isLeftToGlider := isAuto(a.agent.Adapter) && (a.Auto || a.Private || isAuto(a.p.Config.DefaultAdapter))
	if !isAuto(a.Adapter) || !isLeftToGlider && !a.Auto {
		return nil
	}
	// With --auto, privacy outranks the agent's own adapter.
	routes := a.p.Config.Routes
	for _, route := range routes {
		if !route.Private {
			continue
		}
		if match := route.Match(a.allWords(), a.Context); match != "" || a.Private {
			return a.routePrivately(route, match)
		}
	}
	if !isLeftToGlider || a.Private || a.Model != "" {
		return nil
	}
	asker := adapter.Base(a.Sender)
	for _, route := range routes {
		match, name := route.Match(a.Prompt, a.Context), a.p.AdapterName("", route.Adapter)
		if match == "" {
			continue
		}
		err := a.p.CheckInstalled(name)
		if err == nil && adapter.Base(name) != asker {
			a.Adapter = name
			a.chose("adapter %s: the route for %s, as %s", name, route.Name, match)
			return nil
		}
		if fault.CodeOf(err) == fault.Usage {
			return fmt.Errorf("the route for %s: %w", route.Name, err)
		}
	}
	a.routeToAnother(asker)
	return nil
}

func (a *adder) routeToAnother(asker string) {
	for _, name := range append([]string{a.p.AdapterName("")}, adapter.Hosted...) {
		if adapter.Base(name) != asker && a.p.CheckInstalled(name) == nil &&
			(name == a.p.AdapterName("") || !a.p.IsInteractive(name)) {
			a.Adapter = name
			if a.Auto || name != a.p.AdapterName("") {
				a.chose("adapter %s: no route leads to an installed CLI, and this is the first that is not the one asking", name)
			}
			return
		}
	}
	if a.p.CheckInstalled(a.p.AdapterName("")) == nil {
		a.chose("adapter %s: it is the one asking, but no other CLI is installed", a.p.AdapterName(""))
	}
}

func (a *adder) routePrivately(route config.Route, match string) error {
	if !a.Private {
		a.whyPrivate = match
	}
	why := cmp.Or(a.whyPrivate, markedPrivate)
	a.Adapter, a.Private = a.p.AdapterName("", route.Adapter), true
	own := a.p.AdapterName("", a.agent.Adapter)
	if !a.p.IsHosted(own) && (!adapter.IsShell(own) || !isAuto(a.agent.Adapter)) {
		a.Adapter = own
		a.chose("adapter %s: it is local, and the work is private, as %s", own, why)
		return nil
	}
	if err := a.p.CheckInstalled(a.Adapter); err != nil {
		return fault.New(fault.Usage, "this is private work, as %s, so it goes only to %s: %v", why, a.Adapter, err).
			Next("set that up; or, if the work is not private, name an adapter with %s", advice.Adapter)
	}
	a.chose("adapter %s: the route for %s, as %s", a.Adapter, route.Name, why)
	return nil
}

// candidates returns the task, and after it one more for each further adapter of a best-of run.
func (a *adder) candidates() []*queue.Task {
	all := []*queue.Task{a.Task}
	for i, name := range a.BestOf[min(1, len(a.BestOf)):] {
		rival := *a.Task
		rival.ID, rival.Adapter, rival.Interactive = a.common.newID(), name, a.p.IsInteractive(name)
		rival.CreatedAt = a.CreatedAt.Add(time.Duration(i + 1))
		all = append(all, &rival)
	}
	for _, task := range all {
		for _, member := range all[:len(a.BestOf)] {
			task.Group = append(task.Group, member.ID)
		}
	}
	return all
}
