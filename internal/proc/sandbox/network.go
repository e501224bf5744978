package sandbox

import (
	"net"
	"net/netip"
	"slices"

	"glider/internal/rules/hosts"
)

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// openProxy listens on the machine's own loopback, for a command that shares it.
func (n Network) openProxy() ([]Door, error) {
	if n.Proxy == 0 {
		return nil, nil
	}
	listener, err := net.Listen("tcp", netip.AddrPortFrom(loopback, uint16(n.Proxy)).String())
	return []Door{{Listener: listener}}, err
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

// entrance is an address inside a network namespace that leads to a host's port outside, or with no host to the proxy.
type entrance struct {
	inside netip.Addr
	host   string
	port   int
}

// entrances gives each named host a loopback address of its own. An IP address stands for itself.
func (n Network) entrances() (all []entrance) {
	if n.Proxy != 0 {
		all = append(all, entrance{loopback, "", n.Proxy})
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
				all = append(all, entrance{netip.IPv6Loopback(), host, port})
			}
			if host != "" && host[0] != '*' && addresses[host].Is4() {
				all = append(all, entrance{addresses[host], host, port})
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
