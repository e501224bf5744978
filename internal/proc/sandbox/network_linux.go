package sandbox

import (
	"fmt"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// openInside raises a new network namespace's loopback, and hands out a listener for each entrance.
func openInside(socket *os.File, entrances []entrance) error {
	if err := configure("lo", unix.SIOCSIFFLAGS, func(request *unix.Ifreq) error {
		request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK)
		return nil
	}); err != nil {
		return os.NewSyscallError("raise the loopback", err)
	}
	for i, e := range entrances {
		if !e.inside.IsLoopback() {
			// A second entrance at one address finds it there. Listening reports any other failure.
			_ = configure(fmt.Sprint("lo:", i), unix.SIOCSIFADDR, func(request *unix.Ifreq) error {
				return request.SetInet4Addr(e.inside.AsSlice())
			})
		}
		listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(netip.AddrPortFrom(e.inside, uint16(e.port))))
		if err != nil && e.inside.Is6() {
			continue // IPv6 may be switched off
		}
		if err != nil {
			return err
		}
		if err := sendDoor(socket, i, listener); err != nil {
			return err
		}
	}
	return nil
}

func configure(device string, operation uint, fill func(*unix.Ifreq) error) error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket) //nolint:errcheck // nothing was sent
	request, err := unix.NewIfreq(device)
	if err != nil {
		return err
	}
	if err := fill(request); err != nil {
		return err
	}
	return unix.IoctlIfreq(socket, operation, request)
}

// Listening returns the TCP ports on which this machine's servers listen.
func Listening() (ports []int) {
	const listens = "0A"
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		content, _ := os.ReadFile(table) // without IPv6 there is no second
		for line := range strings.Lines(string(content)) {
			if fields := strings.Fields(line); len(fields) > 3 && fields[3] == listens {
				_, hex, _ := strings.Cut(fields[1], ":")
				port, _ := strconv.ParseUint(hex, 16, 16)
				ports = append(ports, int(port))
			}
		}
	}
	return ports
}
