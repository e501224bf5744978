// Package adapter knows how to start each agent CLI and how to read what it prints. It starts no process.
package adapter

import (
	"maps"
	"slices"
)

// Adapter describes one agent CLI.
type Adapter interface {
	// Program is the executable to look for on PATH.
	Program() string
	// Format names the Decoder for the CLI's stdout.
	Format() Format
	// Command says how to start run, and may write files in run.Private.
	Command(run Run) (Command, error)
}

// Run is one attempt at a task. Its paths are absolute.
type Run struct {
	Worktree string
	// Private is an existing folder outside the worktree that the delegate can read.
	Private string
	// Briefing holds the standing instructions. A resumed conversation keeps its first one.
	Briefing string
	// Message is the task envelope. It starts with fixed text, or claude could take it for a slash command.
	Message string
	// Script is the user's raw prompt, which the shell adapter runs.
	Script string
	// Model is "" for the CLI's default.
	Model    string
	ReadOnly bool
	// Verifier may run commands, and loses the editing tools that the CLI lets go of. It loads none of the
	// repository's CLI settings, hooks, MCP servers, skills or instruction files such as AGENTS.md.
	Verifier bool
	// Confined says that Glider's own sandbox surrounds the CLI.
	Confined bool
	// Writable lists the folders besides the worktree that commands need, for a CLI's own sandbox.
	Writable []string
	// Session is the conversation to resume, or "".
	Session string
	// GrantedTools are extra tools that the user allowed. They give no editing tool to a read-only run or a verifier.
	GrantedTools []string
	// MaxUSD is the most that the run may spend, or 0 for no limit. Only claude can be told.
	MaxUSD float64
	// Getenv is nil for this process's own variables.
	Getenv Getenv

	// These come from the template.
	args        []string
	interactive bool
}

func (r Run) mayEdit() bool { return !r.ReadOnly && !r.Verifier }

// mayRunCommands is false where nothing would keep a read-only run's commands from writing outside the worktree.
func (r Run) mayRunCommands() bool { return !r.ReadOnly || r.Confined || r.Verifier }

// Command is a process to start in the worktree.
type Command struct {
	Argv []string
	// Env holds NAME=value additions to the environment.
	Env []string
	// Stdin is all of the input. Close the stream after it: codex waits for the end.
	Stdin string
	// Through is the hidden command of Glider that starts Argv and talks to it, or "".
	Through string
}

// Hosted is the order in which `auto` looks for an installed CLI. It leaves out agy, whose bare name is interactive.
var Hosted = []string{"claude", "codex", "gemini", "opencode", "cursor-agent", "copilot", "qwen"}

// Unverified lists the adapters that are built from documentation alone.
var Unverified = []string{"cursor-agent", "agy"}

var builtIn = map[string]Adapter{
	"claude": claude{}, "codex": codex{}, "gemini": gemini{}, "opencode": opencode{},
	"cursor-agent": cursor{}, "agy": agy{}, "copilot": copilot{}, "qwen": qwen{}, "ollama": ollama{}, "shell": shell{},
}

// Names returns the built-in and the configured adapters, sorted.
func Names(configured map[string][]string) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(builtIn)), maps.Keys(configured))
	slices.Sort(names)
	return slices.Compact(names)
}
