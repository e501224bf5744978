package outgoing

import (
	"strings"
	"testing"

	"glider/queue"
)

func TestWhatADelegateWasToldStaysPrivate(t *testing.T) {
	t.Setenv("SHOP_API_KEY", "made-up-9f3k2")
	screen := For(&queue.Task{Request: queue.Request{Prompt: "Fix the count\n\n" +
		"The log: login failed for pat@example.com with password made-up-4711 at the second shop.\n" +
		"Run curl -u ada:made-up-77 on git@example.com:shop.git. The token base64 is in token v2/file.go"}}).
		Told("Our biggest customer leaves us next week unless this one is fixed")
	screen = screen.Knowing(InDecrypted("[db]\npin = 8812\nhost: \"vault.internal\"\non = yes\n")...)
	for said, want := range map[string]string{
		"pat@example.com used made-up-4711":   "[masked] used [masked]",
		"Tried made-up-77 and made-up-9f3k2":  "Tried [masked] and [masked]",
		"Set DB_PASSWORD=made-up-55x":         "Set DB_PASSWORD=[masked]",
		"8812 at vault.internal, yes":         "[masked] at [masked], yes",
		"git@example.com, base64, v2/file.go": "git@example.com, base64, v2/file.go",
		"The password check now fails twice":  "The password check now fails twice",

		"As asked:\n> Our biggest customer leaves us next\n> week unless this one is fixed. Done": "As asked:\n> […]. Done",
		"Saw: login failed for pat@example.com with password made-up-4711 at the second shop!":    "Saw: […]!",
	} {
		if got := screen.Retell(said); got != want {
			t.Errorf("%q became %q, want %q", said, got, want)
		}
	}
	if own := "Thanks to ada@example.org; token v1-2-3-4"; New().Certain(own) != own {
		t.Errorf("the user's own words became %q", New().Certain(own))
	}
	if token := "ghp_" + strings.Repeat("a1B", 12); (Screen{}).Certain(token) != "[masked]" {
		t.Error("a token got through")
	}
}
