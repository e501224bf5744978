package sandbox

import (
	"path/filepath"
	"strconv"
	"strings"
)

// ownAppleTemp matches Glider's own scratch folders in a Mac user's temp folder, which stay shut when that is opened.
const ownAppleTemp = `^/private/var/folders/[^/]+/[^/]+/T/glider-`

// appleSystem is System on macOS. temp is what getconf prints for the user's temp folder.
func appleSystem(temp string) Policy {
	policy := Policy{
		Readable: []string{"/"},
		Hidden:   []string{"/Users", "/Volumes", "/private/tmp", "/private/var/tmp", "/private/var/folders"},
		// Names are looked up through the first, and the second takes log lines.
		Sockets: []string{"/private/var/run/mDNSResponder", "/private/var/run/syslog"},
	}
	temp = filepath.Clean(strings.TrimSpace(temp))
	// Apple's mktemp, xcrun and clang write there and in the cache folder beside it, whatever TMPDIR says.
	if strings.HasPrefix(temp, "/var/folders/") {
		policy.Writable = []string{temp, filepath.Join(filepath.Dir(temp), "C")}
	}
	return policy
}

// listeningIn reads the ports from what macOS's `netstat -an -p tcp` prints.
func listeningIn(printed string) (ports []int) {
	for line := range strings.Lines(printed) {
		fields := strings.Fields(line)
		if len(fields) < 6 || fields[5] != "LISTEN" {
			continue
		}
		if port, err := strconv.Atoi(fields[3][strings.LastIndexByte(fields[3], '.')+1:]); err == nil {
			ports = append(ports, port)
		}
	}
	return ports
}
