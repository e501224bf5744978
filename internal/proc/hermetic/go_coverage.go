package hermetic

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// GoProfiles is a glob of the profiles in the folder of WrapGo.
const GoProfiles = "*.out"

// unmeasuredFlags keep a `go test` as it is. It has coverage of its own, is timed, or does not simply build and run.
// With -race, the counters are atomic, and the order that they impose hides races.
func unmeasuredFlags() (flags []string) {
	const names = "cover covermode coverpkg coverprofile race bench fuzz c C n o list exec overlay toolexec"
	for name := range strings.FieldsSeq(names) {
		flags = append(flags, "-"+name, "--"+name, "-test."+name)
	}
	return flags
}

// IsMeasurable reports whether the wrapper may add coverage to a `go test` with that argument.
func IsMeasurable(argument string) bool {
	name, _, _ := strings.Cut(argument, "=")
	return !slices.Contains(unmeasuredFlags(), name)
}

// The wrapper leaves PATH first, so that a go command which a test starts is untouched. GOFLAGS would reach that too,
// and `go build`, and would have each `go test` write over the last one's profile.
// Before Go 1.20, -coverpkg links every package into each test.
const goWrapper = `#!/bin/sh
glider_folder=%s
PATH=:$PATH:
while [ "${PATH#*":$glider_folder:"}" != "$PATH" ]; do
	PATH=${PATH%%%%":$glider_folder:"*}:${PATH#*":$glider_folder:"}
done
PATH=${PATH#:}
PATH=${PATH%%:}
measurable() (
	set -f
	settings=$(go env GOVERSION GOFLAGS 2>/dev/null)
	case $settings in go1.[2-9][0-9]*) ;; *) exit 1 ;; esac
	for word in $settings "$@"; do
		case ${word%%%%=*} in %s) exit 1 ;; esac
	done
)
if [ "$1" = test ] && measurable "$@"; then
	shift
	exec go test -coverprofile="$glider_folder/$$.out" -coverpkg=%s "$@"
fi
exec go "$@"
`

// WrapGo puts a go command in a folder. First on PATH, it has each `go test` leave a profile of those packages there.
func WrapGo(folder string, packages []string) error {
	script := fmt.Sprintf(goWrapper,
		shellquote.Join(folder), strings.Join(unmeasuredFlags(), "|"), shellquote.Join(strings.Join(packages, ",")))
	return os.WriteFile(filepath.Join(folder, "go"), []byte(script), 0o700)
}

// PutFirstOnPath does so also where the config has set PATH.
func (e *Environment) PutFirstOnPath(folder string) {
	e.values["PATH"] = folder + string(os.PathListSeparator) + e.values["PATH"]
}
