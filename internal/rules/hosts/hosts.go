// Package hosts says where a command may connect to.
package hosts

import (
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"path"
	"strconv"
	"strings"

	"glider/internal/lib/text"
)

// Destination is a host, a host with a port, or the path of a Unix socket. A host that starts with "*." stands for
// every name below it. This machine is always spelt localhost, and always has a port.
type Destination string

// Local is the name of this machine.
const Local = "localhost"

var hostName = text.Pattern(`^(\*\.[a-z0-9_-]+\.)?([a-z0-9_][a-z0-9_-]*\.)*[a-z0-9_][a-z0-9_-]*$`)

// Parse reads a destination as a user writes it, which may be as a URL.
func Parse(written string) (Destination, error) {
	trimmed := strings.TrimSpace(written)
	if socket := strings.TrimPrefix(trimmed, "unix://"); path.IsAbs(socket) {
		return Destination(path.Clean(socket)), nil
	}
	if !strings.Contains(trimmed, "://") {
		trimmed = "//" + trimmed
	}
	address, err := url.Parse(trimmed)
	if err != nil || !isHost(address.Hostname()) {
		return "", fmt.Errorf("%q is no host; write it as docs.example.com, localhost:5432 or /run/x.sock", written)
	}
	port := usualPorts[address.Scheme]
	if address.Port() != "" {
		number, err := strconv.ParseUint(address.Port(), 10, 16)
		if err != nil || number == 0 {
			return "", fmt.Errorf("the port of %q is not from 1 to 65535; correct it", written)
		}
		port = int(number)
	}
	host := normal(address.Hostname())
	if host == Local && port == 0 {
		return "", fmt.Errorf("%q would be every server on this machine; name one, as in localhost:5432", written)
	}
	return At(host, port), nil
}

// usualPorts are those that a URL of each kind leaves out.
var usualPorts = map[string]int{
	"http": 80, "https": 443, "ws": 80, "wss": 443, "ssh": 22, "postgres": 5432, "postgresql": 5432, "mysql": 3306,
	"redis": 6379, "rediss": 6379, "mongodb": 27017, "amqp": 5672, "nats": 4222,
}

func isHost(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil || hostName().MatchString(normal(host))
}

func normal(host string) string {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if ip, err := netip.ParseAddr(host); err == nil && (ip.Unmap().IsLoopback() || ip.IsUnspecified()) {
		return Local
	}
	return host
}

// At returns the destination for a host and a port. Another machine's web ports are left out, as is 0.
func At(host string, port int) Destination {
	host = normal(host)
	if host == Local || port != 0 && !isWebPort(port) {
		return Destination(net.JoinHostPort(host, strconv.Itoa(port)))
	}
	if strings.Contains(host, ":") {
		return Destination("[" + host + "]")
	}
	return Destination(host)
}

func isWebPort(port int) bool { return port == 80 || port == 443 }

// IsSocket reports whether the destination is the path of a Unix socket.
func (d Destination) IsSocket() bool { return path.IsAbs(string(d)) }

// Host is "" for a socket.
func (d Destination) Host() string { return d.address().Hostname() }

// Port is 0 for a socket, and for a host whose web ports are meant.
func (d Destination) Port() int {
	port, _ := strconv.Atoi(d.address().Port())
	return port
}

func (d Destination) address() *url.URL {
	if d.IsSocket() {
		return &url.URL{}
	}
	return &url.URL{Host: string(d)}
}

// Covers reports whether opening d opens other.
func (d Destination) Covers(other Destination) bool {
	if below, isPattern := strings.CutPrefix(d.Host(), "*"); isPattern {
		return d.Port() == other.Port() && strings.HasSuffix(other.Host(), below)
	}
	return d == other
}

// AnyCovers reports whether one of the list covers the destination.
func AnyCovers(list []Destination, wanted Destination) bool {
	for _, opened := range list {
		if opened.Covers(wanted) {
			return true
		}
	}
	return false
}
