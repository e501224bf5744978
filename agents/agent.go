// Package agents finds and reads the agent files of Cursor, Claude Code, Codex, Gemini CLI, OpenCode and Copilot.
//
// It reads what the author evidently meant, even where the vendor's own tool would skip the file. A restriction is
// never guessed at: a file whose readonly or allowed_paths is unclear cannot be used until it is fixed.
package agents

import "glider/verify"

// Agent is one usable definition. Its slices are never nil.
type Agent struct {
	// Name is as written and may hold any printable character, so it is not safe as a path or a branch name.
	Name        string `json:"name"`
	Description string `json:"description"`
	// Model is as written, or "inherit". ModelFor says what to pass to a CLI.
	Model string `json:"model"`
	// ReadOnly covers every vendor's way of saying so.
	ReadOnly     bool `json:"readonly"`
	IsBackground bool `json:"is_background"`
	// Path is the file as found under the root given to Discover, with links unresolved.
	Path   string `json:"path"`
	Level  Level  `json:"level"`
	Vendor Vendor `json:"vendor"`
	// Adapter is the adapter that the agent asks for, or "".
	Adapter string `json:"adapter"`
	// AllowedPaths is the widest scope that a task may have. Empty means that the task decides.
	AllowedPaths []verify.Pattern `json:"allowed_paths"`
	// Checks are commands to run on the agent's result.
	Checks []string `json:"checks"`
	// Shadows lists the files of the same name that lost to this one.
	Shadows []string `json:"shadows"`
	Prompt  string   `json:"-"`
}

// Level says where an agent was found: "project" or "user".
type Level string

const (
	levelProject Level = "project"
	levelUser    Level = "user"
)

// Vendor says whose folder held an agent: "cursor", "claude", "codex", "gemini", "opencode" or "copilot".
type Vendor string

const (
	vendorCursor   Vendor = "cursor"
	vendorClaude   Vendor = "claude"
	vendorCodex    Vendor = "codex"
	vendorGemini   Vendor = "gemini"
	vendorOpenCode Vendor = "opencode"
	vendorCopilot  Vendor = "copilot"
)
