package sandbox

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"glider/internal/rules/hosts"
)

// Seatbelt starts no setuid program. ps is one, and neither writes nor starts another, so it runs outside.
const baseProfile = `(version 1)
(allow default)
(allow process-exec (literal "/bin/ps") (with no-sandbox))
(deny file-write*)
(allow file-write* (literal "/dev/null" "/dev/zero" "/dev/tty" "/dev/ptmx" "/dev/dtracehelper") (subpath "/dev/fd") (regex #"^/dev/ttys[0-9]+$"))
`

// profile is Seatbelt's rules, of which the last that matches decides. It compares real paths.
type profile struct {
	rules strings.Builder
	// paths are parameters, which keeps each from being read as policy.
	paths []string
}

func (p *profile) add(format string, args ...any) { fmt.Fprintf(&p.rules, format+"\n", args...) }

func (p *profile) below(path string) string {
	if !slices.Contains(p.paths, path) {
		p.paths = append(p.paths, path)
	}
	return fmt.Sprintf(`(subpath (param "PATH_%d"))`, slices.Index(p.paths, path))
}

// seatbeltArguments words the policy for sandbox-exec. listening is the ports of the user's servers.
func (p Policy) seatbeltArguments(listening []int) (arguments []string) {
	var worded profile
	p.wordFiles(&worded)
	p.wordNetwork(&worded, listening)
	for i, path := range worded.paths {
		arguments = append(arguments, "-D", fmt.Sprintf("PATH_%d=%s", i, path))
	}
	return append(arguments, "-p", baseProfile+worded.rules.String())
}

func (p Policy) wordFiles(worded *profile) {
	hidden, readable := p.reads()
	all := slices.Concat(hidden, readable)
	slices.SortStableFunc(all, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	for _, path := range all {
		effect := map[bool]string{true: "deny", false: "allow"}[slices.Contains(hidden, path)]
		worded.add("(%s file-read-data %s)", effect, worded.below(path))
	}
	for _, path := range resolveAll(p.Writable) {
		worded.add("(allow file-write* %s)", worded.below(path))
	}
	for _, path := range resolveAll(p.ReadOnly) {
		worded.add("(deny file-write* %s)", worded.below(path))
	}
	worded.add(`(deny file-write* (regex #"%s"))`, ownAppleTemp)
	for _, path := range resolveAll(p.Own) {
		worded.add("(allow file-write* %s)", worded.below(path))
	}
	// Tools list each folder above their own.
	worded.add("(allow file-read-data (vnode-type DIRECTORY))")
}

func (p Policy) wordNetwork(worded *profile, listening []int) {
	worded.add("(deny network-outbound (remote unix-socket))")
	for _, path := range resolveAll(slices.Concat(p.Own, p.Sockets)) {
		worded.add("(allow network-outbound (remote unix-socket %s))", worded.below(path))
	}
	if p.Network.Whole {
		return
	}
	worded.add(`(deny network-outbound (remote ip "*:*"))`)
	worded.add(`(allow network-outbound (remote ip "localhost:*"))`)
	for _, port := range p.Network.shutPorts(listening) {
		worded.add(`(deny network-outbound (remote ip "localhost:%d"))`, port)
	}
	// Seatbelt knows no host but this one.
	for _, destination := range p.Network.Direct {
		if destination.Host() != hosts.Local && destination.Port() != 0 {
			worded.add(`(allow network-outbound (remote ip "*:%d"))`, destination.Port())
		}
	}
	worded.add(`(deny network-inbound (local ip "*:*"))`)
	worded.add(`(allow network-inbound (local ip "localhost:*"))`)
}
