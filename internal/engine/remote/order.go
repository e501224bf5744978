package remote

import (
	"cmp"
	"slices"

	"glider/internal/data/config"
	"glider/internal/engine/attempt"
	"glider/internal/engine/project"
	"glider/internal/engine/runner"
	"glider/internal/engine/worker"
	"glider/internal/proc/adapter"
	"glider/internal/proc/git"
	"glider/internal/proc/supervise"
	"glider/queue"
	"glider/verify"
)

// Order is all that another machine needs to run one attempt, besides the code.
type Order struct {
	// Task is the task's file.
	Task []byte
	// Files is the commit that the delegate finds. The task's start is in its history.
	Files        queue.Commit
	ObjectFormat string
	Shallow      []queue.Commit
	LocalRules   git.LocalRules
	Needs        Needs
	Notes        attempt.Notes
	Context      [][]byte

	Checks, Setup []config.Step
	Services      []config.Service
	Keep          []config.Path
	Protected     []config.Pattern
	Timeout       queue.Duration
	Env           config.Env
	// Committed is the newest commit in the history of Files that the user made.
	Committed queue.Commit `json:",omitempty"`
	// Refs are those in the history of Files, and Tags is a pack of the objects that its tags name.
	Refs git.RefList
	Tags []byte
}

// Return is what that machine says of the attempt, besides the bundle of its work. None of it is trusted.
type Return struct {
	Adapter string
	// Resumed is true if the delegate's CLI went on with its earlier conversation.
	Resumed     bool
	RepliesRead []string
	// Outcome is nil if the delegate never ran.
	Outcome *supervise.Outcome
	// HasWork is true if there is a bundle. Its tips are the snapshot, and then any stashes.
	HasWork                              bool
	NestedRepositories                   []verify.Path
	Checks                               []queue.CheckResult
	WeakenedTests, Environment, Warnings []string
	OldTests                             []queue.OldTests
	Observed                             queue.Observed
	// Interrupted and Trouble are set if the attempt was stopped, or could not be carried through.
	Interrupted bool
	Trouble     string
}

// Needs is what a machine must have to run a task.
type Needs struct {
	Adapter string
	// Definition is the project's own for that adapter, if it has one.
	Definition *config.Adapter `json:",omitempty"`
	// Local is true if the adapter must reach no hosted model, as it reaches none on the primary.
	Local   bool
	Sandbox bool
	// HidesSecrets and Network hold on that machine too. Offline is true if any check is to have no network.
	HidesSecrets, Offline bool           `json:",omitempty"`
	Network               config.Network `json:",omitempty"`
	Labels                []queue.Label
	// Worker is set if only that one can resume the conversation.
	Worker worker.ID
}

// needsOf takes shared, the part of the project's config that may leave this machine.
func needsOf(p *project.Project, shared config.Config, task *queue.Task) Needs {
	needs := Needs{
		Adapter: task.Adapter, Local: task.Private || !p.IsHosted(task.Adapter),
		Sandbox: p.Config.Sandbox.Mode == config.SandboxRequired, Labels: task.Labels,
		HidesSecrets: p.Config.Sandbox.HidesSecrets(), Offline: p.Config.HasOfflineChecks(),
		Network: p.Config.Sandbox.Network,
	}
	if definition, defined := shared.Adapters[adapter.Base(task.Adapter)]; defined {
		definition.Writable = nil
		needs.Definition = &definition
	}
	return needs
}

// onto returns a machine's project with the adapter's definition. What its sandbox lets through stays its own choice.
func (n Needs) onto(own project.Project) *project.Project {
	if name := adapter.Base(n.Adapter); n.Definition != nil {
		definition := *n.Definition
		definition.Writable = own.Config.Adapters[name].Writable
		own.Config.Adapters = map[string]config.Adapter{name: definition}
	}
	if n.Sandbox {
		own.Config.Sandbox.Mode = config.SandboxRequired
	}
	if n.HidesSecrets {
		own.Config.Sandbox.Secrets = config.SecretsHidden
	}
	if n.Network == config.NetworkOff {
		own.Config.Sandbox.Network = n.Network
	}
	return &own
}

// AreMetBy reports whether a cluster worker can run such a task. Of own, only the config and the root count.
func (n Needs) AreMetBy(own project.Project, id worker.ID, labels []queue.Label) bool {
	p := n.onto(own)
	name := p.AdapterName("", n.Adapter)
	if n.Offline {
		p.Config.Sandbox.Network = config.NetworkOff
	}
	_, err := runner.Confinement(p.Config)
	// A prompt that was meant for any agent is no script.
	isMistaken := n.Adapter == config.AutoAdapter && adapter.IsShell(name)
	return err == nil && !isMistaken && p.CheckInstalled(name) == nil && !p.IsInteractive(name) &&
		(!n.Local || !p.IsHosted(name)) && runner.MayRun(p.Config, name) == nil &&
		cmp.Or(n.Worker, id) == id && n.HasLabelsIn(labels)
}

// HasLabelsIn reports whether a worker with those labels has all that are needed.
func (n Needs) HasLabelsIn(labels []queue.Label) bool {
	return !slices.ContainsFunc(n.Labels, func(label queue.Label) bool { return !slices.Contains(labels, label) })
}
