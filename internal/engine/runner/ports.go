package runner

import (
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"syscall"

	"glider/internal/proc/sandbox"
)

// Blocks of ports lie below those that Linux and macOS give out by themselves.
const (
	portsInBlock = 10
	firstPort    = 20000
	portBlocks   = 1000
)

// ports returns the first of the runner's own. The one after its block is its proxy's.
func (r *Runner) ports() int {
	if r.port == 0 {
		r.port, r.reservation = reservePorts()
	}
	return r.port
}

func (r *Runner) ownsPort(port int) bool { return port >= r.ports() && port < r.ports()+portsInBlock }

// othersPorts returns all that another runner may have.
func (r *Runner) othersPorts() []sandbox.PortRange {
	return []sandbox.PortRange{
		{First: firstPort, Last: r.ports() - 1},
		{First: r.ports() + portsInBlock + 1, Last: firstPort + (portsInBlock+1)*portBlocks - 1},
	}
}

// leaveTakenPorts takes new ones if something listens on the runner's, as a service does whose stop command failed.
// That would pass for the next one, with its old data.
func (r *Runner) leaveTakenPorts() {
	if slices.ContainsFunc(sandbox.Listening(), r.ownsPort) {
		r.releasePorts()
	}
}

func (r *Runner) releasePorts() {
	if r.reservation != nil {
		_ = r.reservation.Close()
		r.port, r.reservation = 0, nil
	}
}

// reservePorts returns the first of ten free ports.
// Until the reservation is closed, no Glider on this machine gives them out again.
// The reservation is nil where nothing can listen at all.
func reservePorts() (first int, reservation io.Closer) {
	const mostTries = 100
	for range mostTries {
		first = firstPort + (portsInBlock+1)*rand.N(portBlocks)
		// The port after the block stands for it. The kernel frees that if this process dies.
		marker, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: first + portsInBlock})
		if err != nil {
			continue
		}
		if arePortsFree(first) {
			return first, marker
		}
		_ = marker.Close()
	}
	return first, nil
}

func arePortsFree(first int) bool {
	for port := first; port <= first+portsInBlock; port++ {
		if !canBind(port) {
			return false
		}
	}
	return true
}

// canBind never listens, so no connection is taken and no firewall asks about it.
func canBind(port int) bool {
	// No child may inherit the socket, which would keep the port busy.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err != nil {
		return false
	}
	defer syscall.Close(socket) //nolint:errcheck // nothing was sent
	return syscall.Bind(socket, &syscall.SockaddrInet4{Port: port}) == nil
}
