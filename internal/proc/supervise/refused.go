package supervise

import (
	"io"
	"os"
	"strings"

	"glider/internal/proc/adapter"
	"glider/internal/rules/hosts"
)

// sortRefusals tells what a command went for from what its CLI asked for in passing, as for telemetry.
// A CLI's log has each command, each output and each error, and so names any host that mattered.
// from is where the job's part of the log starts.
func sortRefusals(job Job, from int64, all []hosts.Destination) (named, unnamed []hosts.Destination) {
	if len(all) == 0 || job.Format == adapter.FormatText {
		return all, nil
	}
	log, err := os.Open(job.Log)
	if err != nil {
		return all, nil
	}
	defer log.Close()
	var logged strings.Builder
	_, _ = io.Copy(&logged, io.NewSectionReader(log, from, 2*MaxLog)) // what could be read still names what it does
	for _, destination := range all {
		if strings.Contains(logged.String(), destination.Host()) || destination.Host() == hosts.Local {
			named = append(named, destination)
		} else {
			unnamed = append(unnamed, destination)
		}
	}
	return named, unnamed
}

func sizeOf(file string) int64 {
	info, err := os.Stat(file)
	if err != nil {
		return 0
	}
	return info.Size()
}
