package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// Hatch is the path of a Unix socket that leads to the servers in a network namespace. Only root can enter a namespace
// from outside, so a process inside makes each connection, and hands it out.
type Hatch string

const (
	hatchPatience = 10 * time.Second
	// whichPorts is asked in the place of a port.
	whichPorts = 0
)

// ServeHatch answers from inside the namespace, until the listener is closed.
func ServeHatch(listener *net.UnixListener) {
	for {
		asker, err := listener.AcceptUnix()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err == nil {
			go answer(asker) //nolint:errcheck // the asker sees a refusal
		}
	}
}

func answer(asker *net.UnixConn) error {
	defer asker.Close()
	var port uint16
	if _, err := fmt.Fscanln(asker, &port); err != nil {
		return err
	}
	if port == whichPorts {
		return json.NewEncoder(asker).Encode(Listening())
	}
	server, err := net.DialTCP("tcp", nil, net.TCPAddrFromAddrPort(netip.AddrPortFrom(loopback, port)))
	if err != nil {
		server, err = net.DialTCP("tcp", nil, net.TCPAddrFromAddrPort(netip.AddrPortFrom(netip.IPv6Loopback(), port)))
	}
	if err != nil {
		return err
	}
	defer server.Close()
	raw, err := server.SyscallConn()
	if err != nil {
		return err
	}
	return raw.Control(func(fd uintptr) { _, _, _ = asker.WriteMsgUnix([]byte{0}, unix.UnixRights(int(fd)), nil) })
}

func (h Hatch) ask(port int) (*net.UnixConn, error) {
	// The whole path may be too long for a socket's.
	folder, err := os.Open(filepath.Dir(string(h)))
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	short := fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), filepath.Base(string(h)))
	inside, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: short})
	if err != nil {
		return nil, err
	}
	// If either fails, so does the reading of the answer.
	_ = inside.SetDeadline(time.Now().Add(hatchPatience))
	_, _ = fmt.Fprintln(inside, port)
	return inside, nil
}

// Ports returns those on which the namespace's servers listen. A hatch that is not there has none.
func (h Hatch) Ports() (ports []int) {
	const longestAnswer = 1 << 20
	inside, err := h.ask(whichPorts)
	if err != nil {
		return nil
	}
	defer inside.Close()
	_ = json.NewDecoder(io.LimitReader(inside, longestAnswer)).Decode(&ports)
	return ports
}

// Dial connects to one of them.
func (h Hatch) Dial(port int) (net.Conn, error) {
	inside, err := h.ask(port)
	if err != nil {
		return nil, err
	}
	defer inside.Close()
	rights := make([]byte, unix.CmsgSpace(4))
	_, size, _, _, err := inside.ReadMsgUnix(make([]byte, 1), rights)
	if err != nil {
		return nil, err
	}
	file, err := fileIn(rights[:size])
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return net.FileConn(file)
}

// fileIn returns the one descriptor that came with a message.
func fileIn(rights []byte) (*os.File, error) {
	messages, err := unix.ParseSocketControlMessage(rights)
	if err != nil || len(messages) == 0 {
		return nil, errors.Join(errNoDescriptor, err)
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil || len(fds) == 0 {
		return nil, errors.Join(errNoDescriptor, err)
	}
	for _, extra := range fds[1:] {
		_ = unix.Close(extra)
	}
	return os.NewFile(uintptr(fds[0]), "socket"), nil
}

var errNoDescriptor = errors.New("no socket came out of the sandbox")
