package checks

import "glider/internal/rules/hosts"

// Reaching returns the plan of a task that has been granted those destinations.
// How its checks went then says nothing of a task without them, nor the other way round.
func (p Plan) Reaching(granted []hosts.Destination) Plan {
	if len(granted) == 0 || p.Key == "" {
		return p
	}
	p.reach = digest("%q", granted)
	p.Key = digest("%s %s", p.Key, p.reach)
	return p
}
