package adapter

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

const (
	opencodeConfig     = "OPENCODE_CONFIG_CONTENT"
	opencodePermission = "OPENCODE_PERMISSION"
)

// opencode is the OpenCode CLI.
type opencode struct{}

func (opencode) Program() string { return "opencode" }

func (opencode) Format() Format { return FormatOpencode }

func (o opencode) Command(run Run) (Command, error) {
	if err := run.checkArguments(); err != nil {
		return Command{}, err
	}
	instructions, err := opencodeInstructions(run)
	if err != nil {
		return Command{}, err
	}
	permissions, err := opencodePermissions(run)
	if err != nil {
		return Command{}, err
	}
	// opencode rewrites the project's opencode.json when it loads it, which would count as the delegate's change.
	env := []string{instructions, permissions, "OPENCODE_DISABLE_PROJECT_CONFIG=1"}
	if run.Verifier {
		env = append(env, "OPENCODE_DISABLE_EXTERNAL_SKILLS=1")
	}
	options := slices.Concat(option("--model", run.Model), option("--session", run.Session), run.args)
	if run.interactive {
		command, err := run.opening(append([]string{o.Program()}, options...), "--prompt=", run.Message)
		command.Env = env
		return command, err
	}
	// Without a title, it spends a model call on making one up.
	argv := []string{o.Program(), "run", "--format=json", "--auto", "--dir=" + run.Worktree, "--title=Glider task"}
	// Only its log tells of a limit, which it waits out in silence.
	argv = append(argv, "--print-logs", "--log-level=ERROR")
	return Command{Argv: append(argv, options...), Env: env, Stdin: run.Message}, nil
}

func opencodeInstructions(run Run) (string, error) {
	briefing, err := run.writePrivate("briefing.md", run.Briefing)
	if err != nil {
		return "", err
	}
	settings, err := objectIn(opencodeConfig)
	if err != nil {
		return "", err
	}
	var files []string
	_ = json.Unmarshal(settings["instructions"], &files) // the user need not have any
	// With the project's config off, it no longer looks for these itself.
	for _, name := range []string{"AGENTS.md", "CLAUDE.md"} {
		if _, err := os.Stat(filepath.Join(run.Worktree, name)); err == nil && !run.Verifier {
			files = append(files, filepath.Join(run.Worktree, name))
			break
		}
	}
	if settings["instructions"], err = json.Marshal(append(files, briefing)); err != nil {
		return "", err
	}
	return objectVariable(opencodeConfig, settings)
}

// opencodePermissions is the only read-only mode that holds: its plan agent can still write from the shell.
func opencodePermissions(run Run) (string, error) {
	const allow, deny = `"allow"`, `"deny"`
	rules, err := objectIn(opencodePermission)
	if err != nil {
		return "", err
	}
	for _, tool := range run.GrantedTools {
		if slices.Contains([]string{"write", "multiedit", "patch", "apply_patch"}, tool) {
			tool = "edit" // one permission covers them all
		}
		rules[tool] = json.RawMessage(allow)
	}
	if !run.mayEdit() {
		rules["edit"] = json.RawMessage(deny)
	}
	if !run.mayRunCommands() {
		rules["bash"] = json.RawMessage(deny)
	}
	return objectVariable(opencodePermission, rules)
}

// objectIn returns the JSON object that the user keeps in an environment variable, so that it can be added to.
func objectIn(variable string) (map[string]json.RawMessage, error) {
	object := map[string]json.RawMessage{}
	written := os.Getenv(variable)
	if written != "" && (json.Unmarshal([]byte(written), &object) != nil || object == nil) {
		return nil, fmt.Errorf("%s does not hold a plain JSON object; fix it, or run `unset %[1]s`", variable)
	}
	return object, nil
}

func objectVariable(variable string, object map[string]json.RawMessage) (string, error) {
	encoded, err := json.Marshal(object)
	return variable + "=" + string(encoded), err
}
