package runner

import (
	"maps"
	"slices"

	"glider/internal/proc/sandbox"
	"glider/internal/proc/supervise"
	"glider/internal/rules/hosts"
)

// served has the runner's ports on which a service listens, and the way to each. That is "" on the machine's loopback.
type served map[int]sandbox.Hatch

func (s served) has(port int) bool {
	_, found := s[port]
	return found
}

func (s served) besides(others served) []int {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s)), others.has)
}

func (r *Runner) served() served {
	found := served{}
	add := func(ports []int, way sandbox.Hatch) {
		for _, port := range ports {
			if r.ownsPort(port) && !found.has(port) {
				found[port] = way
			}
		}
	}
	if len(r.services.running) > 0 {
		add(sandbox.Listening(), "")
	}
	// A service's namespace also has the doors to those before it.
	for _, s := range r.services.running {
		add(s.annex.Cell.Hatch().Ports(), s.annex.Cell.Hatch())
	}
	return found
}

// leadToServices lets a sandboxed job reach the runner's services, and no other runner's.
func (r *Runner) leadToServices(job *supervise.Job) {
	network := &job.Sandbox.Network
	if len(r.Project.Config.Services) > 0 {
		network.Others = r.othersPorts()
	}
	network.Hatches = map[int]sandbox.Hatch{}
	for port, hatch := range r.served() {
		if hatch != "" {
			network.Hatches[port] = hatch
			continue
		}
		local := []hosts.Destination{hosts.At(hosts.Local, port)}
		network.Direct = slices.Concat(network.Direct, local)
		job.Proxy.Chosen = slices.Concat(job.Proxy.Chosen, local)
	}
}

// openServices puts their ports on the machine's loopback, for a command that has no sandbox.
func (r *Runner) openServices() (shut func(), _ error) {
	hatches := r.served()
	maps.DeleteFunc(hatches, func(_ int, hatch sandbox.Hatch) bool { return hatch == "" })
	doors, err := sandbox.Network{Hatches: hatches}.OpenOutside()
	for _, door := range doors {
		go supervise.ServeHatchDoor(door)
	}
	return func() {
		for _, door := range doors {
			_ = door.Listener.Close()
		}
	}, err
}
