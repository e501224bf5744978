package runner

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"glider/internal/data/config"
	"glider/internal/lib/text"
	"glider/internal/proc/hermetic"
	"glider/internal/proc/sandbox"
	"glider/internal/proc/supervise"
	"glider/queue"
)

// searchedOutput is how much of the end of a command's log is searched for refusals.
const searchedOutput = 256 << 10

// loggedSince returns the end of what the log has gained.
func (r *Runner) loggedSince(size int64) string {
	log, err := os.Open(r.Log)
	if err != nil {
		return ""
	}
	defer log.Close()
	logged, _ := io.ReadAll(io.NewSectionReader(log, max(size, r.logSize()-searchedOutput), searchedOutput))
	return string(logged)
}

// refusalWarnings words what kept a command from its work. who is the command, as a sentence starts with it.
func (r *Runner) refusalWarnings(who, output string, refusals []hermetic.Refusal) (warnings []string) {
	if obstacle, found := sandbox.ObstacleIn(output); r.Confined && found {
		return []string{fmt.Sprintf("%s: `%s` in %s", obstacle.Cause, obstacle.Config, config.File)}
	}
	for _, refusal := range refusals {
		warnings = append(warnings, who+" "+describe(refusal))
	}
	if len(warnings) == 0 && lacksLogin().MatchString(output) {
		warnings = append(warnings, who+" lacked a login, which the sandbox may have kept from it; "+
			"`sandbox.readable` in "+config.File+" opens a file, and `env` passes a variable on")
	}
	return warnings
}

// describe words refusals and their remedy, to follow a command. It is "" for none.
func describe(refusals ...hermetic.Refusal) string {
	if len(refusals) == 0 {
		return ""
	}
	return fmt.Sprintf("%s; if it needs that, add `%s` to %s",
		hermetic.Causes(refusals...), text.Inline(strings.Join(hermetic.Lines(refusals...), "` and `")), config.File)
}

var lacksLogin = text.Pattern(`(?i)permission denied \(publickey|could not read username|host key verification failed|` +
	`\bE401\b|ENEEDAUTH|ERR_PNPM_FETCH_401|(load|locate) (the default )?credentials`)

// noteRefusals keeps what an agent lacked for WarnOfRefusals.
func (r *Runner) noteRefusals(who string, enclosure *hermetic.Enclosure, logged int64, outcome supervise.Outcome) {
	earlier, output := r.refusedToAgents, r.loggedSince(logged)
	refused := outcome.Refused
	// A CLI that failed by itself may have needed any of them.
	if outcome.Report.Failure == queue.ReasonAgentError {
		refused = slices.Concat(refused, outcome.AlsoRefused)
	}
	r.refusedToAgents = func() (warnings []string) {
		if earlier != nil {
			warnings = earlier()
		}
		return append(warnings, r.refusalWarnings(who, output, enclosure.Refusals("", output, refused))...)
	}
}

// WarnOfRefusals warns of what the task's agents were refused. Call it only if their work came to nothing:
// an agent tries many things that it can do without.
func (r *Runner) WarnOfRefusals() {
	if r.refusedToAgents != nil {
		for _, warning := range r.refusedToAgents() {
			r.Warn("%s", warning)
		}
	}
	r.refusedToAgents = nil
}

// Leak returns the path in a checkout that a failed step probably tried to read, or "".
func (r *Runner) Leak(output string) string {
	return r.placeAt(r.Slot.Root, r.checkouts, nil).Leak(output)
}

func (r *Runner) explainFailure(kind Kind, step config.Step, output string) {
	if leak := r.Leak(output); r.Confined && leak != "" && !r.isHidden(leak) {
		r.Refusals = nil
		r.Warn("a %s command reaches %s, in a checkout, where it would find files that are not the task's and may not "+
			"read them; "+
			"have `setup` install the project inside the worktree, "+
			"or add a path that holds no sources to `sandbox.readable` in %s",
			kind, text.Inline(leak), config.File)
		return
	}
	who := fmt.Sprintf("the %s `%s`", kind, text.Headline(step.Run, 60))
	for _, warning := range r.refusalWarnings(who, output, r.Refusals) {
		r.Warn("%s", warning)
	}
}

// warnOfLeftInHome explains the failure of a command that may have looked for what setup put in its home folder.
func (r *Runner) warnOfLeftInHome(kind Kind, result queue.CheckResult) {
	const notFound = 127
	var wanted []hermetic.Refusal
	var paths []string
	for _, path := range r.leftInHome {
		if kind == Setup || result.ExitCode == notFound || strings.Contains(result.Output, path[1:]) {
			wanted = append(wanted, hermetic.Refusal{Key: hermetic.Writable, What: path})
			paths = append(paths, path)
		}
	}
	if len(wanted) > 0 {
		r.Warn("no later command has what setup wrote to %s; to keep that, add `%s` to %s, or install it in the worktree",
			text.List(paths), text.Inline(hermetic.Lines(wanted...)[0]), config.File)
	}
}

// isHidden reports whether the config hides a path, which is then no source.
func (r *Runner) isHidden(path string) bool {
	hidden := inCheckouts(r.Project.Config.Sandbox.Hidden, r.checkouts)
	return slices.ContainsFunc(hidden, func(folder string) bool { return sandbox.Contains(folder, path) })
}
