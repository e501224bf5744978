package sandbox

import (
	"regexp"

	"glider/internal/lib/text"
)

// Obstacle is a refusal that opening the folder in its message would not fix.
type Obstacle struct {
	// Cause says what was refused, and what to do.
	Cause string
	// Config is the line of config that lets it through.
	Config string
}

const noSandbox = "sandbox: {mode: off}"

var obstacles = []struct {
	sign func() *regexp.Regexp
	Obstacle
}{
	{text.Pattern(`sandbox_apply\w*: Operation not permitted`), Obstacle{
		"a program started a sandbox of its own, which macOS refuses inside Glider's; " +
			"turn that one off, as `swift build --disable-sandbox` does, or else Glider's", noSandbox,
	}},
	{
		text.Pattern(`(?m)^bwrap: .*(Permission denied|Operation not permitted)|` +
			`^unshare: (cannot change root filesystem propagation|mount .* failed)`),
		Obstacle{
			"a program needs mounts of its own, which Linux refuses inside Glider's sandbox; " +
				"run it without bubblewrap or a mount namespace, or turn Glider's sandbox off", noSandbox,
		},
	},
	{text.Pattern(`/proc/(self|\d+)/(uid_map|gid_map|setgroups)\b.*(?i:permission denied|read-only file)`), Obstacle{
		"a program makes a user namespace, for which it has to write in /proc; " +
			"open that, unless Glider runs as root, whose commands could then change the kernel's settings",
		"sandbox: {writable: [/proc]}",
	}},
	{
		text.Pattern(`"no new privileges" flag is set|(?i)\b(sudo|top|crontab): operation not permitted|` +
			`operation not permitted: (sudo|top|crontab)\b`),
		Obstacle{"a setuid program, such as sudo, cannot run inside the sandbox; do without it, or turn that off", noSandbox},
	},
}

// ObstacleIn returns the obstacle that a sandboxed command's output shows, if any.
func ObstacleIn(output string) (Obstacle, bool) {
	for _, known := range obstacles {
		if known.sign().MatchString(output) {
			return known.Obstacle, true
		}
	}
	return Obstacle{}, false
}

var refusal = text.Pattern(`(?i)permission denied|read-only file system|operation not permitted|\bE(ACCES|PERM|ROFS)\b`)

// LooksRefused reports whether a command's output has what programs print when the sandbox refuses them.
func LooksRefused(output string) bool { return refusal().MatchString(output) }
