package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/rogpeppe/go-internal/testscript"
)

// chatScript stands in for an interactive CLI. It runs each line that is typed, and survives Ctrl-C.
const chatScript = `trap 'echo interrupted' INT
test -t 0 && grep -q 'Write the note' "$GLIDER_PROMPT_FILE" && echo "chat is open"
while :; do read -r line && eval "$line"; done
`

const chatConfig = "adapters: {chat: {command: [sh, -c, '. \"$HOME/open/chat\"'], default: interactive}}\n"

func openChat(t *testing.T, script string) *terminal {
	t.Helper()
	screen := openTerminal(t, "mkdir .glider; printf %s "+shellquote.Join(chatConfig)+" > .glider/config.yaml\n"+
		"git add -A; git commit -qm Configure; printf %s "+shellquote.Join(chatScript)+` > "$HOME/open/chat"`+"\n"+script)
	screen.await("chat is open")
	return screen
}

func TestInteractiveCLIHasThisTerminalToItself(t *testing.T) {
	screen := openChat(t, `
		other=$(glider queue add --adapter shell --read-only "$HOLD echo beside" 2>/dev/null)
		id=$(glider queue add --adapter chat --allow note "Write the note" 2>/dev/null)
		(until glider queue show --json $other | grep -q '"state": "done"'; do sleep 0.1; done; touch ~/open/done) &
		glider work --drain
		git --no-pager show refs/glider/tasks/$id:note; glider queue show --json $id | grep '"answer"'
		echo "type here"; read -r line; echo "the shell read $line"`)
	screen.press("\x03")
	screen.await("interrupted")
	// The other task ends meanwhile, and its outcome has to wait.
	screen.press("until test -e ~/open/done; do sleep 0.1; done; sleep 0.5; echo saw $((1+1))\r")
	screen.release()
	screen.await("saw 2")
	screen.press("kill -STOP $$; echo by hand > note; echo quit $((1+2)); exit\r")
	shown := screen.await(`(?s)quit 3.*done.*ready.*by hand.*"answer": "".*type here`)
	if during := shown[strings.Index(shown, "chat is open"):strings.Index(shown, "quit 3")]; strings.Contains(during, "\x1b") {
		t.Errorf("Glider printed while the CLI had the terminal: %q", during)
	}
	screen.press("ok\r")
	screen.await("ok\r\nthe shell read ok")
}

func TestInteractiveCLIIsTimedOutAndTheTerminalRestored(t *testing.T) {
	screen := openChat(t, `
		id=$(glider delegate --sync --adapter chat --allow pid --timeout 8s "Write the note") || echo "exit $?"
		kill -0 "$(git show refs/glider/tasks/$id:pid)" 2>/dev/null || echo "no survivor"`)
	screen.press(`printf '\033[?1049h'; (trap '' HUP TERM; exec sleep 600) & echo $! > pid` + "\r")
	screen.await(`(?s)\x1b\[\?1049h.*\x1b\[\?1049l.*timed_out.*exit 4\r\nno survivor`)
}

func TestInteractiveCLIThatFailsSaysWhy(t *testing.T) {
	screen := openChat(t, `glider delegate --sync --adapter chat --allow note "Write the note" || echo "exit $?"`)
	screen.press("echo no licence; exit 7\r")
	screen.await(`(?s)agent_error.*exited with code 7: no licence.*exit 4`)
}

// startTmux starts a private server. Its socket is not in the test's folder, whose path is too long for one.
func startTmux(env []string) (socket string, stop func(), err error) {
	folder, err := os.MkdirTemp("", "tmux")
	if err != nil {
		return "", func() {}, err
	}
	socket = filepath.Join(folder, "socket")
	server := exec.Command("tmux", "-S", socket, "-f", os.DevNull, "new-session", "-d", "-x", "100", "-y", "50", "--", "cat", "-")
	server.Env = env
	return socket, func() { _, _ = exec.Command("tmux", "-S", socket, "kill-server").Run(), os.RemoveAll(folder) }, server.Run()
}

// TestInteractiveInTmux runs the scripts in testdata/tmux. Each has a server of its own, which `tmux` reaches through $TMUX.
func TestInteractiveInTmux(t *testing.T) {
	if _, err := exec.LookPath("tmux"); err != nil {
		t.Skip("tmux is not installed")
	}
	params := scriptParams("testdata/tmux", "tmux", "stty")
	setUp := params.Setup
	params.Setup = func(env *testscript.Env) error {
		if err := setUp(env); err != nil {
			return err
		}
		socket, stop, err := startTmux(env.Vars)
		env.Defer(stop)
		if err != nil {
			env.T().Skip("tmux cannot start here:", err)
		}
		env.Setenv("TMUX", socket+",0,0")
		return os.WriteFile(filepath.Join(env.Getenv("HOME"), "open", "chat"), []byte(chatScript), 0o666)
	}
	testscript.Run(t, params)
}
