package sandbox

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"

	llsyscall "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// Available names this machine's sandbox, or says why it has none.
func Available() (string, error) {
	abi, err := usableABI()
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Landlock, ABI %d", abi), nil
}

func usableABI() (int, error) {
	abi, err := llsyscall.LandlockGetABIVersion()
	if err != nil {
		return 0, fmt.Errorf("this kernel does not offer Landlock (%w)", err)
	}
	if abi < 2 {
		return 0, errors.New("this kernel's Landlock would break renames between folders; Linux 5.19 or newer is needed")
	}
	return abi, nil
}

// WhatHolds is for a machine that has a sandbox. refusal is the error of GivenNamespaces,
// and layers is the folder below which those would be kept.
func WhatHolds(refusal error, layers string) Holding {
	abi, _ := usableABI()
	holding := holdingOf(abi, refusal)
	if refusal == nil && tryLayers(layers) != nil {
		holding.Open = append(holding.Open, sharedCache+", as "+layers+" cannot hold an overlayfs layer")
	}
	return holding
}

func holdingOf(abi int, refusal error) Holding {
	if refusal == nil {
		holding := Holding{Name: fmt.Sprintf("Landlock, ABI %d, with namespaces", abi)}
		if abi < firstWithSockets {
			holding.Open = []string{"the sockets in folders that a task may read"}
		}
		return holding
	}
	open := []string{sharedCache, "your files' names, modes and times", "UDP and other hosts' ports from 1024 up"}
	if abi < firstWithPorts {
		open[2] = "the network, for a program that ignores the proxy"
	}
	open = append(open, "/dev/shm and your terminals")
	if abi < firstWithSockets {
		open = append(open, "your Unix sockets")
	}
	return Holding{Name: fmt.Sprintf("Landlock, ABI %d, alone, as %v", abi, refusal), Open: open}
}

// Start is os.StartProcess under the policy. argv[0] is a path.
func (p Policy) Start(argv []string, attributes *os.ProcAttr) (started Started, err error) {
	// These are open before the command starts, whichever way it does.
	if p.Network.Whole {
		if started.Doors, err = p.Network.OpenOutside(); err != nil {
			return started, fmt.Errorf("the sandbox could not start: %w", err)
		}
	}
	if p.Namespaces == WhereGiven {
		p.Namespaces = possibleWays()[0]
		inside, err := p.startInside(argv, *attributes, started.Doors)
		if err == nil {
			return inside, nil
		}
		// Only a machine that refuses a trial too gets less. Any other failure is the command's own.
		given, _ := GivenNamespaces()
		if given == p.Namespaces {
			return started, err
		}
		p.Namespaces = given
	}
	if p.Namespaces != NoNamespaces {
		return p.startInside(argv, *attributes, started.Doors)
	}
	started.MayChangeModes = true
	if !p.Network.Whole {
		if started.Doors, err = p.Network.OpenOutside(); err != nil {
			return started, fmt.Errorf("the sandbox could not start: %w", err)
		}
	}
	// A child inherits the confinement of the thread that starts it, so one thread is confined, starts it and ends.
	onPassingThread(func() {
		if err = p.confineThread(); err != nil {
			err = fmt.Errorf("the sandbox could not start: %w", err)
			return
		}
		started.Process, err = os.StartProcess(argv[0], argv, attributes)
	})
	return started, err
}

// confineThread cannot be undone.
func (p Policy) confineThread() error {
	ruleset, err := p.ruleset()
	if err != nil {
		return err
	}
	defer ruleset.Close()
	if err := errors.Join(dropCapabilities(), unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)); err != nil {
		return err
	}
	return llsyscall.LandlockRestrictSelf(int(ruleset.Fd()), 0)
}

// keptByRoot are what installers and servers expect of root. None reaches past the sandbox.
var keptByRoot = []int{
	unix.CAP_CHOWN, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_FSETID, unix.CAP_KILL, unix.CAP_SETGID,
	unix.CAP_SETUID, unix.CAP_SETFCAP, unix.CAP_NET_BIND_SERVICE,
}

// dropCapabilities leaves this thread none but root's. With no new privileges, no program that it starts regains one.
func dropCapabilities() error {
	header, sets := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return os.NewSyscallError("capget", err)
	}
	var kept uint32
	for capability := range 32 {
		if os.Geteuid() == 0 && slices.Contains(keptByRoot, capability) {
			kept |= 1 << capability
		}
	}
	sets = [2]unix.CapUserData{{Effective: sets[0].Effective & kept, Permitted: sets[0].Permitted & kept}}
	return os.NewSyscallError("capset", unix.Capset(&header, &sets[0]))
}

// onPassingThread calls do on a thread that ends with it. That cannot be the main thread, which Go never ends.
func onPassingThread(do func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		if unix.Gettid() != os.Getpid() {
			do()
			return
		}
		onPassingThread(do)
		runtime.UnlockOSThread()
	}()
	<-done
}
