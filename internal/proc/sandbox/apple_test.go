package sandbox

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

const appleUser = "/var/folders/6z/w51w9rgx2z34q5z6jhzps0t40000gn"

func TestApplesTempFoldersAreWritable(t *testing.T) {
	for printed, want := range map[string][]string{
		appleUser + "/T/\n": {appleUser + "/T", appleUser + "/C"},
		"":                  nil,
		"/tmp/\n":           nil,
	} {
		if got := appleSystem(printed).Writable; !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", printed, got, want)
		}
	}
}

func TestSeatbeltShutsGlidersScratchInASharedTempFolder(t *testing.T) {
	temp := "/private" + appleUser + "/T"
	own := temp + "/glider-ci-1/worktrees/1"
	for path, want := range map[string]bool{own: true, temp + "/tmp.Xy12": false, temp + "/xcrun_db-a": false, temp: false} {
		if regexp.MustCompile(ownAppleTemp).MatchString(path) != want {
			t.Errorf("%s: want it shut: %t", path, want)
		}
	}
}

func TestApplesListeningPorts(t *testing.T) {
	const printed = `Active Internet connections (including servers)
Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  192.168.1.5.50312      192.0.2.1.443          ESTABLISHED
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp6       0      0  ::1.6379               *.*                    LISTEN
tcp46      0      0  *.3000                 *.*                    LISTEN
`
	if got := listeningIn(printed); !slices.Equal(got, []int{5432, 6379, 3000}) {
		t.Errorf("got %v", got)
	}
}

func TestSeatbeltLetsOnlyPsOut(t *testing.T) {
	if strings.Count(baseProfile, "no-sandbox") != 1 || !strings.Contains(baseProfile, `(literal "/bin/ps") (with no-sandbox)`) {
		t.Errorf("got:\n%s", baseProfile)
	}
}

func TestObstacles(t *testing.T) {
	for output, want := range map[string]string{
		"sandbox-exec: sandbox_apply: Operation not permitted\nerror: Invalid manifest": "--disable-sandbox",
		"bwrap: setting up uid map: Permission denied":                                  "mounts of its own",
		"unshare: cannot change root filesystem propagation: Operation not permitted":   "mounts of its own",
		"unshare: cannot open /proc/self/uid_map: Permission denied":                    "user namespace",
		"sh: /usr/bin/sudo: Operation not permitted":                                    "setuid",
		"zsh:1: operation not permitted: top":                                           "setuid",
		`sudo: The "no new privileges" flag is set`:                                     "setuid",
		"mkdir: /Users/me/Desktop: Operation not permitted":                             "",
		"ok  reads /proc/self/uid_map\ntouch: /etc/x: Permission denied":                "",
	} {
		if got, found := ObstacleIn(output); found != (want != "") || !strings.Contains(got.Cause, want) {
			t.Errorf("%q: got %q, want %q", output, got.Cause, want)
		}
	}
}
