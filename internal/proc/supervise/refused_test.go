package supervise

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"glider/internal/proc/adapter"
	"glider/internal/rules/hosts"
)

func TestACLIsOwnTrafficIsNoRefusalOfItsDelegate(t *testing.T) {
	const earlier = "an earlier command named telemetry.test\n"
	log := filepath.Join(t.TempDir(), "log")
	if err := os.WriteFile(log, []byte(earlier+"Bash: curl https://docs.test/a\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for format, want := range map[adapter.Format]string{
		adapter.FormatClaude: "[docs.test] [telemetry.test]", adapter.FormatText: "[telemetry.test docs.test] []",
	} {
		job := Job{Log: log, Format: format}
		if got := fmt.Sprint(sortRefusals(job, int64(len(earlier)), []hosts.Destination{"telemetry.test", "docs.test"})); got != want {
			t.Errorf("%s: got %s", format, got)
		}
	}
}
