package checks

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/data/config"
	"glider/internal/engine/project"
	"glider/internal/engine/runner"
	"glider/internal/lib/durable"
	"glider/internal/lib/text"
	"glider/internal/proc/hermetic"
	"glider/internal/proc/sandbox"
	"glider/internal/rules/toolchain"
	"glider/queue"
	"glider/verify"
)

// Advice is the likely cause of a failed trial.
type Advice struct {
	Cause string `json:"cause"`
	// Config is the line to add to the config, or "" if the cause lies elsewhere.
	Config string `json:"config"`
}

// suggested returns the steps that the project's files suggest, and that the config does not have yet, as YAML.
func suggested(p *project.Project) (setup, checks []string) {
	for _, suggestion := range toolchain.Detect(os.DirFS(p.Root), hermetic.IsInstalled) {
		isNew := func(command string, steps []config.Step) bool {
			return !slices.ContainsFunc(steps, func(step config.Step) bool {
				return step.Run == command && string(step.Dir) == suggestion.Dir
			})
		}
		for _, command := range suggestion.Setup {
			if isNew(command, p.Config.Setup) {
				setup = append(setup, stepText(suggestion, toolchain.Check{Run: command}))
			}
		}
		for _, check := range suggestion.Checks {
			if isNew(check.Run, p.Config.Checks) {
				checks = append(checks, stepText(suggestion, check))
			}
		}
	}
	return setup, checks
}

func stepText(of toolchain.Suggestion, check toolchain.Check) string {
	if of.Dir == "" && check.Report == "" {
		return flow(check.Run)
	}
	fields := []string{"run: " + flow(check.Run)}
	if of.Dir != "" {
		fields = append(fields, "dir: "+flow(of.Dir))
	}
	if len(of.Paths) > 0 {
		fields = append(fields, "paths: "+list(of.Paths...))
	}
	if check.Report != "" {
		fields = append(fields, "report: "+flow(check.Report))
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

func list(values ...string) string { return flow(values) }

// flow writes a value on one line as YAML reads it, whatever it holds.
func flow[T string | []string](value T) string {
	var written strings.Builder
	encoder := json.NewEncoder(&written)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // strings always encode
	return strings.TrimSpace(written.String())
}

func checksLine(p *project.Project) string {
	if _, checks := suggested(p); len(checks) > 0 {
		return "checks: [" + strings.Join(checks, ",") + "]"
	}
	return "checks: [YOUR TEST COMMAND]"
}

func setupLine(p *project.Project) string {
	if setup, _ := suggested(p); len(setup) > 0 {
		return "setup: [" + strings.Join(setup, ",") + "]"
	}
	return "setup: [YOUR INSTALL COMMAND]"
}

func adviseOnNoChecks(p *project.Project) Advice {
	return Advice{"no checks are configured, so any change in scope is ready", checksLine(p)}
}

// adviseOnRefusals has an Advice for each line of config that they take.
func adviseOnRefusals(command string, refusals []hermetic.Refusal) (all []Advice) {
	isVariable := func(refusal hermetic.Refusal) bool { return refusal.Key == hermetic.Variable }
	others := slices.DeleteFunc(slices.Clone(refusals), isVariable)
	variables := slices.DeleteFunc(slices.Clone(refusals), func(r hermetic.Refusal) bool { return !isVariable(r) })
	for _, group := range [][]hermetic.Refusal{others, variables} {
		for _, line := range hermetic.Lines(group...) {
			cause := fmt.Sprintf("`%s` fails: it %s", text.Headline(command, 60), hermetic.Causes(group...))
			all = append(all, Advice{cause, line})
		}
	}
	return all
}

func adviseOnSetup(r *runner.Runner, failed *runner.SetupError) []Advice {
	if len(r.Refusals) > 0 {
		return adviseOnRefusals(failed.Command, r.Refusals)
	}
	advice := diagnose(r, failed.CheckResult)
	if failed.ExitCode == notFound {
		advice = Advice{"install that program, or change `setup`", ""}
	}
	advice.Cause = strings.TrimSuffix(failed.Error()+"; "+advice.Cause, "; ")
	return []Advice{advice}
}

func adviseOnFailure(r *runner.Runner, done execution) []Advice {
	result := done.CheckResult
	if len(done.refusals) > 0 {
		return adviseOnRefusals(result.Command, done.refusals)
	}
	advice := diagnose(r, result)
	red := fmt.Sprintf("the branch itself is probably red (%s); fix it and commit, as only committed files are checked",
		runner.Cause(result.Output))
	advice.Cause = fmt.Sprintf("`%s` fails: %s", text.Headline(result.Command, 60), cmp.Or(advice.Cause, red))
	return []Advice{advice}
}

var (
	missingDependency = text.Pattern(`(?i)cannot find (module|package)|no module named|ERR_MODULE_NOT_FOUND|command not found`)
	builtFile         = text.Pattern(`(^|/)(bin|build|dist|out|target|lib|node_modules)/`)
	unsignedManager   = text.Pattern(`pnpm@\S+ has no registry signature`)
	portInUse         = text.Pattern(`(?i)EADDRINUSE|address already in use`)
)

// diagnose returns the zero Advice for a failure that looks like the project's own.
func diagnose(r *runner.Runner, result queue.CheckResult) Advice {
	p := r.Project
	output := result.Output
	leak := r.Leak(output)
	missing := missingFile(p, r.Slot.Root, result.Command+"\n"+output)
	obstacle, obstructed := sandbox.ObstacleIn(output)
	switch {
	case result.ExitCode == runner.TimedOutCode:
		return Advice{"it ran out of time", "timeout: 1h"}
	case unsignedManager().MatchString(output):
		return Advice{
			"pnpm found no signature for the version that `packageManager` pins, which happens with a mirror that " +
				"serves none; install that version of pnpm, or use a registry that has signatures", "",
		}
	case strings.Contains(output, "Could not find Hex"):
		return Advice{"Mix needs Hex; install it for yourself with `mix local.hex`", ""}
	case p.Config.HasOfflineChecks() && runner.LacksNetwork(output):
		return Advice{
			"it probably needs the network; have `setup` fetch what it needs, or switch that on for it",
			"checks: [{run: COMMAND, network: on}]",
		}
	case leak != "" && r.Confined:
		return Advice{
			"it reaches " + text.Inline(leak) + ", in your checkout; install the project inside the worktree", setupLine(p),
		}
	case r.Confined && obstructed:
		return Advice(obstacle)
	case portInUse().MatchString(output):
		return Advice{"its port is taken; let it use one of the task's own", "env: {PORT: $GLIDER_PORT}"}
	// A copy of what was built from the checkout would be tested in the place of the task's sources.
	case toolchain.IsSource(verify.Path(missing)), builtFile().MatchString(missing):
		return Advice{
			"it needs " + text.Inline(missing) + ", which is not in the commit; commit it, or build it in the worktree",
			"setup: [YOUR BUILD COMMAND]",
		}
	case missing != "":
		return Advice{
			"it needs " + text.Inline(missing) +
				", which is in your checkout and not in the commit; commit it, or have it copied", "copy: " + list(missing),
		}
	case r.Confined && runner.LacksNetwork(output):
		return Advice{
			"it probably needs a server that the sandbox keeps from it; open that one, if it is not the test's own",
			`sandbox: {connect: ["HOST:PORT"]}`,
		}
	case r.Confined && sandbox.LooksRefused(output):
		return Advice{"the sandbox probably refused it a path that it does not name", "sandbox: {writable: [FOLDER]}"}
	case result.ExitCode == notFound, missingDependency().MatchString(output):
		return Advice{"a program or a dependency is missing in a fresh worktree, or is not installed", setupLine(p)}
	}
	return Advice{}
}

// missingFile returns a file that the output names, and that the checkout has where the worktree has not.
func missingFile(p *project.Project, worktree, output string) string {
	for word := range strings.FieldsFuncSeq(output, func(r rune) bool {
		return strings.ContainsRune(" \t\n'\"`:,()", r)
	}) {
		name := filepath.Clean(strings.TrimPrefix(word, worktree+"/"))
		info, err := os.Stat(filepath.Join(p.Root, name))
		if filepath.IsLocal(name) && err == nil && !info.IsDir() && !durable.Exists(filepath.Join(worktree, name)) {
			return name
		}
	}
	return ""
}

func adviseOnBlindness(r *runner.Runner, t *Trial) Advice {
	p := r.Project
	cause := fmt.Sprintf("no check noticed that %s had been broken", text.Count(t.BrokenFiles, "file"))
	switch {
	case t.BrokenFiles == 0:
		return Advice{
			"the commit has no file to break besides its tests and settings, so no check could notice; commit the sources", "",
		}
	case p.Config.Sandbox.Mode == config.SandboxOff:
		return Advice{cause + ": with the sandbox off they may be testing your checkout", "sandbox: {mode: auto}"}
	case !slices.ContainsFunc(t.Checks, func(check TriedCheck) bool { return check.Tests > 0 }):
		return Advice{cause + ": they probably run no tests, or hide their exit code", checksLine(p)}
	}
	return Advice{
		cause + ": they probably test an installed or built copy of the project, or hide their exit code", setupLine(p),
	}
}
