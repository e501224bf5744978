package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"
)

const sandboxExec = "/usr/bin/sandbox-exec"

var devices = []string{"/dev"}

// Seatbelt cannot be nested, so the only sure test is to try it.
var probe = sync.OnceValue(func() error { return exec.Command(sandboxExec, "-p", baseProfile, "/usr/bin/true").Run() })

// Available names this machine's sandbox, or says why it has none.
func Available() (string, error) {
	if err := probe(); err != nil {
		return "", fmt.Errorf("sandbox-exec does not work here (%w)", err)
	}
	return "Seatbelt", nil
}

// WhatHolds is for a machine that has a sandbox.
func WhatHolds(error, string) Holding {
	return Holding{Name: "Seatbelt", Open: []string{
		"your files' names", "your temp folder", "name lookups", "the Keychain's service",
		"servers of yours that start during a command", sharedCache,
	}}
}

// GivenNamespaces says why there are none.
func GivenNamespaces() (Namespaces, error) {
	return NoNamespaces, errors.New("macOS has one loopback for all")
}

var appleTemp = sync.OnceValue(func() string {
	printed, _ := exec.Command("/usr/bin/getconf", "DARWIN_USER_TEMP_DIR").Output()
	return string(printed)
})

// System returns the policy that opens the system's programs and settings, and nothing of any user's.
func System() Policy { return appleSystem(appleTemp()) }

// Listening returns the TCP ports on which this machine's servers listen.
func Listening() []int {
	printed, _ := exec.Command("/usr/sbin/netstat", "-an", "-p", "tcp").Output()
	return listeningIn(string(printed))
}

// Start is os.StartProcess under the policy. argv[0] is a path.
func (p Policy) Start(argv []string, attributes *os.ProcAttr) (started Started, err error) {
	if started.Doors, err = p.Network.OpenOutside(); err != nil {
		return started, fmt.Errorf("the sandbox could not start: %w", err)
	}
	argv = slices.Concat([]string{sandboxExec}, p.seatbeltArguments(Listening()), []string{"--"}, argv)
	started.Process, err = os.StartProcess(sandboxExec, argv, attributes)
	return started, err
}
