package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

const sandboxExec = "/usr/bin/sandbox-exec"

const baseProfile = `(version 1)
(allow default)
(deny file-write*)
(allow file-write* (literal "/dev/null" "/dev/zero" "/dev/tty" "/dev/ptmx" "/dev/dtracehelper") (subpath "/dev/fd") (regex #"^/dev/ttys[0-9]+$"))
`

// Seatbelt cannot be nested, so the only sure test is to try it.
var probe = sync.OnceValue(func() error { return exec.Command(sandboxExec, "-p", baseProfile, "/usr/bin/true").Run() })

// Available names this machine's sandbox, or says why it has none.
func Available() (string, error) {
	if err := probe(); err != nil {
		return "", fmt.Errorf("sandbox-exec does not work here (%w)", err)
	}
	return "Seatbelt", nil
}

// Start is os.StartProcess under the policy. argv[0] is a path.
func (p Policy) Start(argv []string, attributes *os.ProcAttr) (*os.Process, error) {
	var profile strings.Builder
	profile.WriteString(baseProfile)
	wrapper := []string{sandboxExec}
	for i, path := range p.Writable {
		// Seatbelt compares real paths, and /tmp is a symlink. Parameters keep a path from being read as policy.
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			wrapper = append(wrapper, "-D", fmt.Sprintf("WRITABLE_%d=%s", i, resolved))
			fmt.Fprintf(&profile, "(allow file-write* (subpath (param \"WRITABLE_%d\")))\n", i)
		}
	}
	return os.StartProcess(sandboxExec, slices.Concat(wrapper, []string{"-p", profile.String(), "--"}, argv), attributes)
}
