package holds

import (
	"slices"
	"strings"

	"glider/internal/lib/advice"
	"glider/internal/rules/hosts"
	"glider/queue"
)

// HostsToGrant returns those of the destinations that a delegate was refused for which the user is offered a grant.
// The list is the delegate's doing, or a cluster worker's word, so it is checked and kept short.
func HostsToGrant(task *queue.Task, refused []hosts.Destination) (offered []hosts.Destination) {
	const most = 5
	for _, written := range refused {
		destination, err := hosts.Parse(string(written))
		isOneHost := err == nil && !destination.IsSocket() && !strings.HasPrefix(string(destination), "*")
		isFutile := task.Private && destination.ServesModels() || hosts.AnyCovers(task.GrantedHosts, destination)
		if isOneHost && !isFutile && !slices.Contains(offered, destination) {
			offered = append(offered, destination)
		}
	}
	return offered[:min(len(offered), most)]
}

func hostSteps(task *queue.Task) []advice.Step {
	steps := []advice.Step{grantOfDenied(task), advice.Saying(task.ID, "TEXT")}
	return append(steps, advice.Every(task.ID, advice.Logs, advice.Reject)...)
}
