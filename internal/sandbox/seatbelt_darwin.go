package sandbox

import (
	"fmt"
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

// Wrap returns the command line that runs argv under the policy. argv[0] is a path.
func (p Policy) Wrap(argv []string) ([]string, error) {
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
	return slices.Concat(wrapper, []string{"-p", profile.String(), "--"}, argv), nil
}

// Intercept does nothing here: sandbox-exec does the confining.
func Intercept([]string) {}
