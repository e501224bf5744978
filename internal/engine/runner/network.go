package runner

import (
	"errors"
	"fmt"

	"glider/internal/data/config"
	"glider/internal/lib/text"
	"glider/internal/proc/hermetic"
	"glider/internal/proc/sandbox"
)

// networkOf returns a command's share of the network. step is the zero Step for an agent.
func (r *Runner) networkOf(role hermetic.Role, kind Kind, step config.Step) hermetic.Network {
	settings := r.Project.Config
	switch asked := settings.Sandbox.NetworkOf(step); {
	case role == hermetic.Setup:
		return hermetic.Whole
	// Its CLI may have the user's own gateway among its settings, which no list of models' hosts knows.
	case role == hermetic.Delegate && r.Private:
		return hermetic.Listed
	case asked == config.NetworkOn && r.Private:
		return hermetic.AllButModels
	case asked == config.NetworkOn:
		return hermetic.Whole
	case asked == config.NetworkOff && kind == Check:
		if gap := NetworkGap(settings, r.Confined); gap != nil {
			r.Warn("%v", gap)
		}
		return hermetic.Offline
	}
	return hermetic.Listed
}

// NetworkGap says why a check that is to have no network keeps some of it, or is nil.
func NetworkGap(settings config.Config, confined bool) error {
	if !settings.HasOfflineChecks() {
		return nil
	}
	if !confined {
		return errors.New("`network: off` is not enforced, as there is no sandbox")
	}
	if _, gap := sandbox.GivenNamespaces(); gap != nil {
		return fmt.Errorf("`network: off` is enforced only in part, as %w", gap)
	}
	return nil
}

var networkError = text.Pattern(`(?i)network is unreachable|could not resolve|name resolution|no such host|dial (tcp|udp)|` +
	`getaddrinfo|connection refused|couldn't connect|\bE(NETUNREACH|NOTFOUND|AI_AGAIN|CONNREFUSED)\b`)

// LacksNetwork reports whether a check's output looks like that of a command with no network.
func LacksNetwork(output string) bool { return networkError().MatchString(output) }
