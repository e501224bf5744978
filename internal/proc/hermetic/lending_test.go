package hermetic

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestACacheGetsACopyOfWhatSetupFetched(t *testing.T) {
	caches := Caches(t.TempDir())
	sh := func(script string) string {
		t.Helper()
		command := exec.Command("sh", "-ec", script)
		command.Dir = string(caches)
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", script, err, output)
		}
		return strings.Join(strings.Fields(string(output)), " ")
	}
	sh("mkdir setup delegates outside")
	root, err := os.OpenRoot(caches.Folder(DelegateCache))
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	for _, step := range []struct {
		what, before, after, want string
		isSetup                   bool
	}{
		{"before setup has ended", "echo 1 > setup/index", "ls delegates", "", false},
		{
			"after it", `cd setup; mkdir -p tool/bin; echo 'echo runs' > tool/bin/run; chmod 555 tool/bin/run
			ln -s bin/run tool/link; mkfifo tool/pipe; touch lock; touch -t 200101010000 tool/bin/run; sleep 0.05`,
			"cat delegates/index; delegates/tool/link; ls delegates/tool; find delegates -type f -mtime +99",
			"1 runs bin link delegates/tool/bin/run", true,
		},
		{
			"a change to the copy", "echo own | tee delegates/index delegates/own; ln delegates/lock held",
			"cat setup/index delegates/index; ls setup", "1 own index lock tool", true,
		},
		{
			"a change by setup", "echo 2 > setup/index; touch -t 200101010000 setup/index; touch setup/lock; rm -rf delegates/tool/bin",
			"cat delegates/index delegates/own; delegates/tool/link; test held -ef delegates/lock", "2 own runs", true,
		},
		{
			"a link that leads out", "rm -rf delegates/tool; ln -s ../outside delegates/tool; echo > setup/tool/new",
			"ls outside", "", true,
		},
	} {
		sh(step.before)
		if step.isSetup {
			err = caches.NoteSetup()
		}
		if err != nil || caches.borrow(DelegateCache, root) != nil {
			t.Fatal(step.what, err, caches.borrow(DelegateCache, root))
		}
		if got := sh(step.after); got != step.want {
			t.Errorf("%s: got %q, want %q", step.what, got, step.want)
		}
	}
}
