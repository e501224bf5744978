package hermetic

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"glider/internal/lib/durable"
	"glider/internal/lib/text"
	"glider/internal/proc/sandbox"
	"glider/internal/rules/hosts"
)

// Key is the setting that opens a kind of thing.
type Key string

// The keys.
const (
	Readable Key = "readable"
	Writable Key = "writable"
	Connect  Key = "connect"
	Variable Key = "env"
)

// Refusal is something of the user's that a command went for, and that is closed to it.
type Refusal struct {
	Key Key
	// What is a path, with ~ for the home folder, or a destination, or a variable's name.
	What string
}

// Causes words the refusals, to follow the command's name.
func Causes(refusals ...Refusal) string {
	verbs := map[Key]string{
		Readable: "may not read ", Writable: "may not write to ", Connect: "may not connect to ",
		Variable: "is not given the variable ",
	}
	var causes []string
	for _, r := range refusals {
		causes = append(causes, verbs[r.Key]+text.Inline(r.What))
	}
	return strings.Join(causes, ", and ")
}

var plainInYAML = text.Pattern(`^[~/.\w][\w/.@+-]+$`)

// Lines returns the config that opens all of the refusals: a line for `sandbox`, and one for `env`.
func Lines(refusals ...Refusal) (lines []string) {
	values := map[Key][]string{}
	for _, r := range refusals {
		value := r.What
		if r.Key == Variable {
			value += ": $" + r.What
		} else if !plainInYAML().MatchString(value) {
			value = strconv.Quote(value)
		}
		values[r.Key] = append(values[r.Key], value)
	}
	var lists []string
	for _, key := range []Key{Readable, Writable, Connect} {
		if values[key] != nil {
			lists = append(lists, string(key)+": ["+strings.Join(values[key], ", ")+"]")
		}
	}
	if lists != nil {
		lines = append(lines, "sandbox: {"+strings.Join(lists, ", ")+"}")
	}
	if values[Variable] != nil {
		lines = append(lines, "env: {"+strings.Join(values[Variable], ", ")+"}")
	}
	return lines
}

var (
	lacksFile = text.Pattern(`(?i)no such file|not found|ENOENT|does ?n.t exist|nonexistent|can(not|'t)|could ?n.t|unable to`)
	writes    = text.Pattern(`(?i)read-only|EROFS|(can(not|'t)|could ?n.t|unable to|failed to) ` +
		`(create|make|write|touch|remove|move)|\b(mkdir|mktemp|mkdtemp|chmod|unlink|rename)\b`)
	lacksServer = text.Pattern(`(?i)connect|\bdial\b|unreachable|permission denied`)
	pathInLine  = text.Pattern(`['"‘](~?/[^'"’]+)['"’]|(?:^|[\s=(]|://)(~?/[^\s'"’:,()\[\]]+)`)
	portInLine  = text.Pattern(`(?i)(?:localhost|127\.0\.0\.1|::1\]?|port)\W{1,3}(\d{2,5})\b`)
	unresolved  = text.Pattern(`(?i)(?:resolve host(?:name)?:?|ENOTFOUND|EAI_AGAIN|lookup|translate host name|` +
		`UnknownHostException:) "?([\w-]+(?:\.[\w-]+)+)|(?:ENETUNREACH|dial tcp) (\d+\.\d+\.\d+\.\d+:\d+)`)
	word = text.Pattern(`\w+`)
)

// mostRefusals is how many are named for one command.
const mostRefusals = 5

// Refusals returns what a command's line and output show that it lacked. refused is what its proxy turned down.
// Each is tried against the machine, so what the user lacks too is none.
func (e *Enclosure) Refusals(commandLine, output string, refused []hosts.Destination) (found []Refusal) {
	add := func(key Key, what string) {
		if refusal := (Refusal{key, what}); what != "" && len(found) < mostRefusals && !slices.Contains(found, refusal) {
			found = append(found, refusal)
		}
	}
	for _, destination := range refused {
		// No line would open that.
		if !e.command.Private || !destination.ServesModels() {
			add(Connect, string(destination))
		}
	}
	if e.command.Confined {
		mayRead, listening := e.Policy.Reader(), sync.OnceValue(sandbox.Listening)
		for line := range strings.Lines(output) {
			for _, parts := range pathsOfTrouble(line) {
				add(e.refusedPath(parts[1]+strings.TrimRight(parts[2], ".;"), line, mayRead))
			}
			add(Connect, string(e.refusedServer(line, listening)))
		}
	}
	for _, name := range word().FindAllString(commandLine+"\n"+output, -1) {
		if slices.Contains(e.withheld, name) && !slices.Contains(movers, name) {
			add(Variable, name)
		}
	}
	return found
}

func pathsOfTrouble(line string) [][]string {
	if !strings.Contains(line, "/") || !lacksFile().MatchString(line) && !sandbox.LooksRefused(line) {
		return nil
	}
	return pathInLine().FindAllStringSubmatch(line, 4)
}

// refusedPath returns "" for a path that the sandbox had no part in.
func (e *Enclosure) refusedPath(path, line string, mayRead func(string) bool) (Key, string) {
	c := e.command
	if rest, inHome := strings.CutPrefix(path, "~"); inHome {
		path = c.PrivateHome + rest
	}
	path = filepath.Clean(path)
	users := e.home.realPath(c.PrivateHome, path)
	isWrite := writes().MatchString(line)
	isGliders := slices.ContainsFunc(c.Shut, func(shut string) bool { return sandbox.Holds(shut, users) })
	switch {
	case isSocket(users) && (!e.Policy.MayConnect(users) || users != path && !durable.Exists(path)):
		return Connect, e.spell(users)
	case strings.HasPrefix(users, "/proc/"), isGliders:
		return "", ""
	case !isWrite && unix.Access(users, unix.R_OK) == nil && !mayRead(users) && !isAbove(users, c):
		return Readable, e.spell(users)
	case e.Policy.MayWrite(path) || !isWrite && !sandbox.LooksRefused(line):
		return "", ""
	}
	// A program that is named before its complaint is not what it wrote to.
	folder := users
	if info, err := os.Stat(users); err != nil || !info.IsDir() {
		folder = filepath.Dir(users)
		if err == nil && info.Mode()&0o111 != 0 && strings.HasPrefix(line, path) {
			return "", ""
		}
	}
	if folder == c.Home || folder == "/" {
		folder = users
	}
	existing := folder
	for !durable.Exists(existing) {
		existing = filepath.Dir(existing)
	}
	checkout, _ := c.locate(folder)
	if checkout != "" && !sandbox.Contains(checkout, c.Home) || unix.Access(existing, unix.W_OK) != nil {
		return "", ""
	}
	return Writable, e.spell(folder)
}

// isAbove is true for a folder that holds the home or the worktree, which many messages name in passing.
func isAbove(path string, c Command) bool {
	return sandbox.Holds(path, c.Home) || sandbox.Holds(path, c.Worktree)
}

// refusedServer returns what a client that follows no proxy could not reach, or "".
func (e *Enclosure) refusedServer(line string, listening func() []int) hosts.Destination {
	if e.command.Network == Offline || e.command.Network == Whole {
		return ""
	}
	var wanted hosts.Destination
	if parts := unresolved().FindStringSubmatch(line); parts != nil {
		wanted, _ = hosts.Parse(parts[1] + parts[2])
	}
	if parts := portInLine().FindStringSubmatch(line); parts != nil && lacksServer().MatchString(line) {
		port, _ := strconv.Atoi(parts[1])
		wanted = ""
		if slices.Contains(listening(), port) {
			wanted = hosts.At(hosts.Local, port)
		}
	}
	if slices.Contains(e.Policy.Network.Direct, wanted) {
		return ""
	}
	return wanted
}

// spell returns a path as the config should have it: from the top of a checkout, or of the home folder.
func (e *Enclosure) spell(path string) string {
	checkout, inside := e.place.locate(path)
	if checkout != "" && !sandbox.Contains(checkout, e.place.Home) && !isSocket(path) {
		return inside
	}
	if inside, isInside := e.home.inside(path); isInside {
		return filepath.Join("~", inside)
	}
	return path
}
