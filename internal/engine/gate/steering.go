package gate

import (
	"context"
	"path"
	"slices"
	"strings"

	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

// What coding CLIs read instructions, hooks and MCP servers from, in any folder.
var steering = []string{
	"agents.md", "agents.override.md", "claude.md", "claude.local.md", "gemini.md", ".cursorrules", ".mcp.json",
	"opencode.json", "opencode.jsonc", "qwen.md", "copilot-instructions.md",
	".agents", ".claude", ".codex", ".cursor", ".gemini", ".glider", ".opencode", ".qwen", ".copilot",
}

// What copilot reads in .github, which also holds files that a verifier must see.
var steeringInGitHub = []string{
	"agents", "copilot", "extensions", "hooks", "instructions", "lsp.json", "mcp.json", "skills",
}

func isSteeringName(file verify.Path) bool {
	var parent string
	for segment := range strings.SplitSeq(strings.ToLower(string(file)), "/") {
		steersGitHub := parent == ".github" && slices.Contains(steeringInGitHub, segment)
		if slices.Contains(steering, segment) || steersGitHub {
			return true
		}
		parent = segment
	}
	return false
}

// withTrustedInstructions returns the change with every file that steers an agent as the trusted commit has it,
// so that a change cannot instruct its own judge.
func (e Examination) withTrustedInstructions(ctx context.Context, repo *git.Repo) (queue.Commit, error) {
	links, err := repo.Symlinks(ctx, e.Trusted)
	if err != nil {
		return "", err
	}
	steers := steeringPaths(links)
	back, err := repo.Changes(ctx, e.To, e.Trusted)
	back = slices.DeleteFunc(back, func(change git.Change) bool { return !steers(change.Path) })
	if err != nil {
		return e.To, err
	}
	if len(back) == 0 {
		return e.To, nil
	}
	return repo.Edit(ctx, e.To, back, "The change, with the agent files of its base")
}

// steeringPaths returns a test for the paths that steer an agent: by their name,
// or because a symlink that does leads to them.
func steeringPaths(links map[verify.Path]string) func(verify.Path) bool {
	var targets []verify.Path
	steers := func(file verify.Path) bool {
		return isSteeringName(file) ||
			slices.ContainsFunc(targets, func(target verify.Path) bool { return target.Contains(file) })
	}
	for known := -1; known < len(targets); {
		known = len(targets)
		for link, written := range links {
			// A link to the root would hide the whole change from its judge.
			if target := verify.Path(path.Join(path.Dir(string(link)), written)); steers(link) && !steers(target) &&
				target != verify.Root {
				targets = append(targets, target)
			}
		}
	}
	return steers
}
