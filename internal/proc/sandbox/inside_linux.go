package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// Only a process inside new namespaces can furnish them. So Glider itself starts there, with this argument and the
// descriptor of a socket. It reads a launch from that, sends back its listeners or an error, and becomes the command.
const insideCommand = "__inside"

// launch is a command and its policy. With no Argv, it is only a trial.
type launch struct {
	Policy    Policy
	Argv, Env []string
}

// init never returns if this process was started in namespaces of its own. That is before most packages have
// started up, and in any program that can start a sandbox.
func init() {
	args := os.Args
	if len(args) != 3 || args[1] != insideCommand {
		return
	}
	// The confinement and the capabilities are this thread's, so it has to be the one that execs.
	runtime.LockOSThread()
	fd, _ := strconv.Atoi(args[2])
	syscall.CloseOnExec(fd)
	socket := os.NewFile(uintptr(fd), "launch")
	if err := become(socket); err != nil {
		_, _ = socket.WriteString(err.Error()) // if nobody listens, nobody is left to tell
		os.Exit(126)
	}
	os.Exit(0)
}

func become(socket *os.File) error {
	var l launch
	if err := json.NewDecoder(socket).Decode(&l); err != nil {
		return err
	}
	entrances := l.Policy.Network.entrances()
	if err := l.Policy.changeRoot(hostsLines(entrances), l.Argv == nil); err != nil {
		return err
	}
	if !l.Policy.Network.Whole {
		if err := openInside(socket, entrances); err != nil {
			return err
		}
	}
	if err := l.Policy.confineThread(); err != nil || l.Argv == nil {
		return err
	}
	return fmt.Errorf("%s: %w", l.Argv[0], syscall.Exec(l.Argv[0], l.Argv, l.Env))
}

// startInside takes the doors of a command that keeps the machine's network.
func (p Policy) startInside(argv []string, attributes os.ProcAttr, outside []Door) (Started, error) {
	self, err := os.Executable()
	if err != nil {
		return Started{}, err
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return Started{}, err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "launch"), os.NewFile(uintptr(pair[1]), "launch")
	defer ours.Close()
	command := launch{Policy: p, Argv: argv, Env: attributes.Env}
	arguments := []string{self, insideCommand, strconv.Itoa(len(attributes.Files))}
	attributes.Files = append(slices.Clone(attributes.Files), theirs)
	// The command's variables could have the loader run its code before there is a sandbox.
	attributes.Env = []string{"GOMAXPROCS=1", "GORACE=atexit_sleep_ms=0"}
	attributes.Sys = p.isolated(attributes.Sys)
	process, err := os.StartProcess(self, arguments, &attributes)
	_ = theirs.Close()
	if err != nil {
		return Started{}, fmt.Errorf("the sandbox could not start: %w", err)
	}
	_ = json.NewEncoder(ours).Encode(command) // a process that died has no answer either
	doors, err := receiveDoors(ours, p.Network.entrances())
	if err != nil {
		_, _ = process.Wait()
		return Started{}, fmt.Errorf("the sandbox could not start: %w", err)
	}
	if p.Network.Whole {
		doors = outside
	}
	return Started{Process: process, Doors: doors, HasOwnNetwork: !p.Network.Whole}, nil
}

// isolated adds the namespaces. Whoever may not make them may in a user namespace, as the same user.
func (p Policy) isolated(asked *syscall.SysProcAttr) *syscall.SysProcAttr {
	var attributes syscall.SysProcAttr
	if asked != nil {
		attributes = *asked
	}
	attributes.Cloneflags |= syscall.CLONE_NEWNS | syscall.CLONE_NEWIPC
	if !p.Network.Whole {
		attributes.Cloneflags |= syscall.CLONE_NEWNET
	}
	if uid, gid := os.Geteuid(), os.Getegid(); p.Namespaces == AsUser {
		attributes.Cloneflags |= syscall.CLONE_NEWUSER
		attributes.UidMappings = sameIDs(uid, "/proc/self/uid_map", unix.CAP_SETUID)
		attributes.GidMappings = sameIDs(gid, "/proc/self/gid_map", unix.CAP_SETGID)
		attributes.AmbientCaps = []uintptr{
			unix.CAP_SYS_ADMIN, unix.CAP_SYS_CHROOT, unix.CAP_NET_ADMIN, unix.CAP_NET_BIND_SERVICE,
			// A layer's files are written with the rights of whoever mounted it.
			unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_CHOWN,
		}
	}
	return &attributes
}

// sendDoor hands out a listener, with the number of its entrance.
func sendDoor(socket *os.File, number int, listener *net.TCPListener) error {
	defer listener.Close()
	file, err := listener.File()
	if err != nil {
		return err
	}
	defer file.Close()
	return unix.Sendmsg(int(socket.Fd()), fmt.Append(nil, number), unix.UnixRights(int(file.Fd())), nil, 0)
}

// receiveDoors reads until the command has started. What comes without a listener is an error.
func receiveDoors(socket *os.File, entrances []entrance) (doors []Door, err error) {
	message, rights := make([]byte, 4096), make([]byte, unix.CmsgSpace(4))
	for {
		n, m, _, _, err := unix.Recvmsg(int(socket.Fd()), message, rights, unix.MSG_CMSG_CLOEXEC)
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case err != nil || n == 0:
			return doors, err
		case m == 0:
			return nil, errors.New(string(message[:n]))
		}
		listener, err := listenerIn(rights[:m])
		number, notANumber := strconv.Atoi(string(message[:n]))
		if err := errors.Join(err, notANumber); err != nil {
			return nil, err
		}
		doors = append(doors, entrances[number].door(listener))
	}
}

func listenerIn(rights []byte) (net.Listener, error) {
	file, err := fileIn(rights)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return net.FileListener(file)
}

// GivenNamespaces returns how this machine gives namespaces, or why it does not.
func GivenNamespaces() (Namespaces, error) { return probeNamespaces() }

// Containers and AppArmor each refuse at another step, so the only sure test is to try it.
var probeNamespaces = sync.OnceValues(func() (Namespaces, error) {
	var refusal error
	for _, way := range possibleWays() {
		refusal = try(way)
		if refusal == nil {
			return way, nil
		}
	}
	for errors.Unwrap(refusal) != nil {
		refusal = errors.Unwrap(refusal)
	}
	return NoNamespaces, fmt.Errorf("this system gives no namespaces (%w)", refusal)
})

func possibleWays() []Namespaces {
	if os.Geteuid() == 0 {
		return []Namespaces{AsRoot, AsUser}
	}
	return []Namespaces{AsUser}
}

func try(way Namespaces) error { return Policy{Namespaces: way}.try() }

// try sets the sandbox up, and runs nothing in it.
func (p Policy) try() error {
	null, err := os.Open(os.DevNull)
	if err != nil {
		return err
	}
	defer null.Close()
	p.Readable = []string{"/proc"}
	started, err := p.startInside(nil, os.ProcAttr{Dir: "/", Files: []*os.File{null, null, null}}, nil)
	if err != nil {
		return err
	}
	state, err := started.Process.Wait()
	if err == nil && !state.Success() {
		return errors.New(state.String())
	}
	return err
}
