package gate

import (
	"glider/internal/engine/project"
	"glider/internal/engine/runner"
	"glider/queue"
)

// MayVerifyHere fails if a verifier of the request is a model, and none may run on this machine.
// What else is wrong with a verifier is for the gate to report.
func MayVerifyHere(p *project.Project, request queue.Request) error {
	if runner.MayRunModel(p.Config) == nil {
		return nil
	}
	for _, name := range (Terms{Request: request}).verifiers(p, !request.ReadOnly) {
		agent, _ := p.Agents().Find(name)
		cli, _ := adapterFor(p, agent, request)
		if err := runner.MayRun(p.Config, cli); err != nil {
			return err
		}
	}
	return nil
}
