package adapter

import "testing"

func TestCursorsAnswerOnItsLogin(t *testing.T) {
	query, _ := LoginQueryOf("cursor-agent")
	if !query.SaysYes(0, "✓ Logged in as me@example.com") || query.SaysYes(0, "Not logged in") {
		t.Error("the answer was misread")
	}
}
