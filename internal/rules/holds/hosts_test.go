package holds

import (
	"slices"
	"testing"

	"glider/internal/rules/hosts"
	"glider/queue"
)

func TestOnlyAGrantThatWouldHelpIsOffered(t *testing.T) {
	task := &queue.Task{Request: queue.Request{Private: true}, GrantedHosts: []hosts.Destination{"*.granted.test"}}
	got := HostsToGrant(task, []hosts.Destination{
		"docs.test", "DOCS.test:443", "api.openai.com", "a.granted.test", "*.all.test", "/run/x.sock", "$(id)", "localhost",
		"localhost:5432",
	})
	if want := []hosts.Destination{"docs.test", "localhost:5432"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
