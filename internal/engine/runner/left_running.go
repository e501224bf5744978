package runner

import (
	"fmt"
	"os"

	"glider/internal/data/config"
	"glider/internal/lib/text"
	"glider/internal/proc/supervise"
)

// startsContainer finds what leaves a server with Docker's daemon, and no process here.
var startsContainer = text.Pattern(
	`\b(docker|podman)[ -](compose\b[^;&|\n]* up\b|run\b[^;&|\n]* (-d|--detach)\b)`)

// noteLeftRunning writes to the slot, as a later use of that may skip setup.
func (r *Runner) noteLeftRunning(step config.Step, outcome supervise.Outcome) {
	if outcome.LeftRunning || startsContainer().MatchString(step.Run) {
		_ = os.WriteFile(r.Slot.LeftRunning(), []byte(step.Run), 0o600) // it is only for advice
	}
}

// LeftRunning says that setup seems to start a server, and what to do about that, or is "".
func (r *Runner) LeftRunning() string {
	command, err := os.ReadFile(r.Slot.LeftRunning())
	if err != nil || len(r.inputs.setup) == 0 {
		return ""
	}
	return fmt.Sprintf("the setup command `%s` leaves something running, which checks cannot count on; "+
		"if that is a server, make it a service, under `services` in %s", text.Headline(string(command), 60), config.File)
}
