package doctor

import (
	"strings"

	"glider/internal/data/config"
	"glider/internal/engine/project"
	"glider/internal/engine/runner"
	"glider/internal/proc/sandbox"
)

// holding says in one line what the sandbox is on this machine, and what it cannot shut.
func holding(p *project.Project) Finding {
	_, refusal := sandbox.GivenNamespaces()
	holds := sandbox.WhatHolds(refusal, p.Config.Worktrees)
	if len(holds.Open) == 0 {
		return Finding{OK, "sandbox", holds.Name + ": your files, their modes, your sockets and the network are shut", ""}
	}
	return Finding{OK, "sandbox", holds.Name + "; it leaves open " + strings.Join(holds.Open, "; "), ""}
}

// secrecy says what the config has opened for all tasks, or has asked for in vain.
func secrecy(p *project.Project) (findings []Finding) {
	confined, err := runner.Confinement(p.Config)
	if err != nil {
		return nil // confinement has said why nothing runs
	}
	if !p.Config.Sandbox.HidesSecrets() {
		findings = append(findings, Finding{
			OK, "secrets", "visible, as the config says: tasks can read ~/.ssh and your other files and variables, " +
				"and a result may add a key unnoticed", "",
		})
	}
	if p.Config.Sandbox.Network == config.NetworkOn {
		findings = append(findings, Finding{OK, "network", "on, as the config says: tasks reach every host and port", ""})
	}
	if gap := runner.NetworkGap(p.Config, confined); gap != nil {
		findings = append(findings, Finding{
			Warning, "network", gap.Error(), "set `sandbox.mode: required` to refuse to run like this",
		})
	}
	return findings
}
