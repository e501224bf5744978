package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestTerminalBoardFitsWideAndHostileText(t *testing.T) {
	screen := openTerminal(t, `
		glider queue add --adapter shell --read-only "$(printf ': \033[2J%s' 再試行の経路を試験で覆う再試行の経路を試験で覆う再試行の経路を試験で覆う)" >/dev/null 2>&1
		glider board; echo ended`)
	shown := screen.await("ended")
	for line := range strings.Lines(shown) {
		if strings.Contains(line, "\x1b[2J") || ansi.StringWidth(line) > terminalColumns {
			t.Errorf("this line would break the display: %q", line)
		}
	}
	if !regexp.MustCompile(`\\x1b\[2J再試行.*…`).MatchString(shown) {
		t.Errorf("the title should be spelt out and cut: %q", shown)
	}
}

func TestTerminalWatchedBoardRedrawsScrollsAndRestores(t *testing.T) {
	for name, key := range map[string]string{"q": "q", "Ctrl-C": "\x03"} {
		t.Run(name, func(t *testing.T) {
			screen := openTerminal(t, `
				{ `+hold+` for i in $(seq 30); do glider queue add --adapter shell --read-only "echo number $i"; done; } >/dev/null 2>&1 &
				glider board --watch; echo "exit $?"; read -r line; echo "got $line"`)
			screen.await(`(?s)\x1b\[\?1049h.*no tasks.*q quits`)
			screen.release()
			if shown := screen.await(`lines 1-23 of 34`); strings.Contains(shown, "number 30") {
				t.Errorf("the board ran past the screen: %q", shown)
			}
			screen.press("\x1b[B")
			screen.await(`lines 2-24 of 34`)
			screen.press(" ")
			screen.await(`(?s)number 30.*lines 12-34 of 34`)
			screen.press(key)
			screen.await(`\x1b\[\?25h\x1b\[\?1049lexit 0`)
			screen.press("echoed\r")
			screen.await(`echoed\r\ngot echoed`)
		})
	}
}
