package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"

	"glider/internal/testkit/testrepo"
)

const terminalColumns = 60

// terminal is a shell script that runs on a pseudo-terminal, in a new repository.
type terminal struct {
	t        *testing.T
	keyboard io.Writer
	home     string

	mutex sync.Mutex
	shown strings.Builder
}

func openTerminal(t *testing.T, script string) *terminal {
	t.Helper()
	testrepo.SkipIfShort(t)
	t.Parallel()
	dir := t.TempDir()
	env, err := isolate(dir)
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(filepath.Join(dir, "bin", "sh"), "-ec", "git init -q repo; cd repo; git commit -q --allow-empty -m Start\n"+script)
	cmd.Dir, cmd.Env = dir, append(env, "TERM=xterm", "HOLD="+hold)
	device, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: terminalColumns, Rows: 24})
	if err != nil {
		t.Skip("this machine gives no pseudo-terminal:", err)
	}
	screen := &terminal{t: t, keyboard: device, home: filepath.Join(dir, "home")}
	go io.Copy(screen, device) //nolint:errcheck // it ends with an error when the terminal closes
	t.Cleanup(func() {
		screen.release()
		if t.Failed() {
			_ = cmd.Process.Kill()
		}
		_, _ = cmd.Wait(), device.Close()
	})
	return screen
}

func (s *terminal) Write(printed []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.shown.Write(printed)
}

// await returns all that was printed, escape codes included, once it matches.
func (s *terminal) await(pattern string) (shown string) {
	s.t.Helper()
	wanted := regexp.MustCompile(pattern)
	if !eventually(func() bool {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		shown = s.shown.String()
		return wanted.MatchString(shown)
	}) {
		s.t.Fatalf("no %#q in %q", pattern, shown)
	}
	return shown
}

// release ends every $HOLD.
func (s *terminal) release() { _ = os.WriteFile(filepath.Join(s.home, "open", "go"), nil, 0o666) }

func (s *terminal) press(keys string) {
	s.t.Helper()
	if _, err := io.WriteString(s.keyboard, keys); err != nil {
		s.t.Fatal(err)
	}
}

func TestTerminalShowsALiveLineForEachTask(t *testing.T) {
	screen := openTerminal(t, `
		glider queue add --adapter shell --read-only "printf '\033[2Jfirst %0200d\n' 0; { $HOLD } >/dev/null" >/dev/null 2>&1
		glider queue add --adapter shell --read-only "echo second; { $HOLD } >/dev/null" >/dev/null 2>&1
		glider work --drain & read -r line; touch "$HOME/open/go"; wait; echo ended`)
	shown := screen.await(`\x1b\[2A\x1b\[J.* shell \d+s .*first 0.*\n.* shell \d+s .*second`)
	for line := range strings.Lines(shown) {
		if strings.Contains(line, "\x1b[2J") || strings.Contains(line, " shell ") && ansi.StringWidth(line) >= terminalColumns {
			t.Errorf("this line would break the display: %q", line)
		}
	}
	screen.press("\n")
	shown = screen.await("ended")
	left := ansi.Strip(shown[strings.LastIndex(shown, ansi.EraseScreenBelow):])
	if strings.Count(ansi.Strip(shown), " done\r\nnext: glider review") != 2 || strings.Contains(left, " shell ") {
		t.Errorf("each live line should have become an outcome: %q", shown)
	}
}

func TestTerminalCtrlCSavesTheWork(t *testing.T) {
	screen := openTerminal(t, `
		id=$(glider queue add --adapter shell --allow a "echo partial > a; $HOLD" 2>/dev/null)
		trap : INT
		glider work --drain || echo "exit $?"
		git --no-pager show refs/glider/tasks/$id:a; echo ended`)
	screen.await("holding")
	screen.press("\x03")
	screen.await(`(?s)needs_attention \(interrupted\).*exit 130\s+partial\s+ended`)
}

func TestTerminalReviewGoesThroughThePager(t *testing.T) {
	screen := openTerminal(t, `
		id=$(glider delegate --sync --adapter shell --allow . 'seq 30000 > a; printf "\033[2J" > b' 2>/dev/null)
		git config core.pager 'echo "paged with $LESS"; head -1'
		glider review $id; echo "[quit early]"
		GLIDER_PAGER=missing glider review $id --stat; echo "[missing]"
		glider review $id --stat --no-pager; echo "[unpaged]"
		GLIDER_PAGER='tail -2' glider review $id --patch; echo "[patch]"`)
	shown := screen.await(`\[patch\]`)
	const want = `(?s)\Apaged with FX -R\s+[^\n]*\x1b\[33mready[^\n]*\n[^\n]*glider merge .*\[quit early\].*Files.*\[missing\].*Files.*\[unpaged\].*\+�\[2J.*\[patch\]`
	if !regexp.MustCompile(want).MatchString(shown) || strings.Count(shown, "paged with") != 1 {
		t.Errorf("got %q", shown)
	}
}

func TestTerminalOneKeyAcceptsChangedTests(t *testing.T) {
	screen := openTerminal(t, `
		echo 'true one' > lint.sh; git add lint.sh; git commit -qm Lint
		glider delegate --sync --adapter shell --allow . --check 'sh lint.sh' 'echo true > lint.sh' >/dev/null 2>&1 ||
			test $? = 3
		GLIDER_PAGER= glider review
		git --no-pager log -1; echo ended`)
	screen.await(`needs_attention: \[a\] accept the test changes.*\? `)
	screen.press("a")
	screen.await(`ready: \[m\] merge.*\? `)
	screen.press("m")
	screen.await(`(?s)Glider-Tests-Changed: accepted.*ended`)
}

func TestTerminalReviewWalksThroughWhatAwaits(t *testing.T) {
	screen := openTerminal(t, `
		for name in a b c d; do glider queue add --adapter shell --allow $name "echo first > $name"; done >ids 2>/dev/null
		glider work --drain >/dev/null 2>&1
		GLIDER_PAGER= glider review
		glider work --drain >/dev/null 2>&1
		for id in $(cat ids); do glider queue show $id --json | grep -E '^  "(state|detail)"'; done | tr -d ' \n'
		git --no-pager show HEAD:a refs/glider/tasks/$(sed -n 2p ids):b; echo ended`)
	screen.await(`(?s)\+.*first.*\(1/4\).*\[m\] merge.*\? `)
	screen.press("m")
	screen.await(`\(2/4\).*\? `)
	screen.press("r")
	screen.await(`reply \(`)
	screen.press("echo second > b\recho third >> b\r")
	screen.await(`\(3/4\).*\? `)
	screen.press("x")
	screen.await(`reason, if any`)
	screen.press("\x03")
	screen.await(`(?s)reason, if any.*\(3/4\).*\? `)
	screen.press("x")
	screen.await(`(?s)reason, if any.*reason, if any`)
	screen.press("wrong\r")
	screen.await(`\(4/4\).*\? `)
	screen.press("s")
	shown := screen.await("ended")
	const want = `(?s)still waiting: \w+\s.*"merged".*"ready".*"rejected","detail":"wrong".*"ready".*first\s+second\s+third\s+ended`
	if !regexp.MustCompile(want).MatchString(shown) {
		t.Errorf("got %q", shown)
	}
}
