package sandbox

import (
	"maps"
	"net"
	"net/netip"
	"slices"

	"glider/internal/rules/hosts"
)

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// OpenOutside listens on the machine's own loopback, for a command that shares it.
// It returns the doors that it has opened even with an error.
func (n Network) OpenOutside() (doors []Door, _ error) {
	for _, e := range (Network{Proxy: n.Proxy, Hatches: n.Hatches}).entrances() {
		listener, err := net.Listen("tcp", netip.AddrPortFrom(e.inside, uint16(e.port)).String())
		if err != nil && e.inside.Is6() {
			continue // IPv6 may be switched off
		}
		if err != nil {
			return doors, err
		}
		doors = append(doors, e.door(listener))
	}
	return doors, nil
}

// openPorts are those of the proxy and of the direct destinations. Another host's web ports go through the proxy.
func (n Network) openPorts() []int {
	ports := []int{n.Proxy}
	for _, destination := range n.Direct {
		ports = append(ports, destination.Port())
	}
	return slices.DeleteFunc(ports, func(port int) bool { return port == 0 })
}

// shutPorts are those on which the user's servers and proxies listen, unless they have been opened.
func (n Network) shutPorts(listening []int) []int {
	open := n.openPorts()
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(slices.Concat(listening, n.Shut)))),
		func(port int) bool { return slices.Contains(open, port) })
}

// entrance is an address inside a network namespace that leads to a host's port outside, or through a hatch.
// With neither, it leads to the proxy.
type entrance struct {
	inside netip.Addr
	host   string
	port   int
	hatch  Hatch
}

func (e entrance) door(listener net.Listener) Door {
	return Door{Listener: listener, Host: e.host, Hatch: e.hatch, Port: e.port}
}

// entrances gives each named host a loopback address of its own. An IP address stands for itself.
func (n Network) entrances() (all []entrance) {
	if n.Proxy != 0 {
		all = append(all, entrance{inside: loopback, port: n.Proxy})
	}
	for _, port := range slices.Sorted(maps.Keys(n.Hatches)) {
		for _, inside := range []netip.Addr{loopback, netip.IPv6Loopback()} {
			all = append(all, entrance{inside: inside, port: port, hatch: n.Hatches[port]})
		}
	}
	addresses, next := map[string]netip.Addr{hosts.Local: loopback}, netip.AddrFrom4([4]byte{127, 77, 0, 1})
	for _, destination := range slices.Compact(slices.Sorted(slices.Values(n.Direct))) {
		host := destination.Host()
		if ip, err := netip.ParseAddr(host); err == nil {
			addresses[host] = ip
		}
		if _, known := addresses[host]; !known {
			addresses[host], next = next, next.Next()
		}
		ports := []int{destination.Port()}
		if destination.Port() == 0 {
			ports = []int{80, 443}
		}
		for _, port := range ports {
			if host == hosts.Local {
				all = append(all, entrance{inside: netip.IPv6Loopback(), host: host, port: port})
			}
			if host != "" && host[0] != '*' && addresses[host].Is4() {
				all = append(all, entrance{inside: addresses[host], host: host, port: port})
			}
		}
	}
	return all
}

// hostsLines returns what a hosts file needs to lead each name to its entrance.
func hostsLines(entrances []entrance) (lines string) {
	for i, e := range entrances {
		isNamed := e.host != "" && e.host != hosts.Local && e.host != e.inside.String()
		if isNamed && (i == 0 || entrances[i-1].host != e.host) {
			lines += e.inside.String() + " " + e.host + "\n"
		}
	}
	return lines
}
