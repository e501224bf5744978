package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"glider/internal/lib/failpoint"
	"glider/internal/testkit/testrepo"
)

// TestMain puts this binary on PATH as glider, so tests run the real command in real processes.
func TestMain(m *testing.M) {
	testscript.Main(oneSet{m}, map[string]func(){"glider": func() { armFailpoint(); main() }})
}

// armFailpoint kills this process at its nth write if KILL_AT=n, or fails that write as a full disk would if FAIL_AT=n.
// INTERRUPT_AT=n is a Ctrl-C just before it.
func armFailpoint() {
	killAt, _ := strconv.ParseInt(os.Getenv("KILL_AT"), 10, 64)
	failAt, _ := strconv.ParseInt(os.Getenv("FAIL_AT"), 10, 64)
	interruptAt, _ := strconv.ParseInt(os.Getenv("INTERRUPT_AT"), 10, 64)
	_, _, _ = os.Unsetenv("KILL_AT"), os.Unsetenv("FAIL_AT"), os.Unsetenv("INTERRUPT_AT")
	var writes atomic.Int64
	failpoint.Hook = func() error {
		switch writes.Add(1) {
		case killAt:
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		case interruptAt:
			fmt.Fprintln(os.Stderr, "failpoint: Ctrl-C")
			_ = syscall.Kill(os.Getpid(), syscall.SIGINT)
			time.Sleep(20 * time.Millisecond)
		case failAt:
			fmt.Fprintln(os.Stderr, "failpoint: disk full")
			return syscall.ENOSPC
		}
		return nil
	}
}

// Tests see only these programs, so they cannot reach an agent CLI that happens to be installed.
var programs = []string{
	"glider", "git", "sh", "awk", "basename", "cat", "chmod", "cmp", "cp", "cut", "date", "dd", "diff", "dirname", "echo", "env", "false",
	"find", "grep", "head", "kill", "ln", "ls", "mkdir", "mkfifo", "mktemp", "mv", "printf", "pwd", "readlink", "rm", "rmdir", "sed", "seq",
	"setsid", "sleep", "sort", "tail", "tee", "test", "touch", "tr", "true", "uname", "unshare", "wc", "xargs", "yes",
}

// isolate returns the whole environment for a test whose files are under dir: no keys, and a home
// of which only ~/open is open to tasks.
// PATH is dir/bin, which holds the usual programs and any extra ones that are installed.
func isolate(dir string, extra ...string) ([]string, error) {
	for _, folder := range []string{"bin", "home", "tmp"} {
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o777); err != nil {
			return nil, err
		}
	}
	for _, program := range append(extra, programs...) {
		if path, err := exec.LookPath(program); err == nil {
			if err := os.Symlink(path, filepath.Join(dir, "bin", program)); err != nil {
				return nil, err
			}
		}
	}
	if err := testrepo.OpenFolder(filepath.Join(dir, "home")); err != nil {
		return nil, err
	}
	gitConfig := "[user]\n\tname = Test\n\temail = test@localhost\n[init]\n\tdefaultBranch = main\n[advice]\n\tdetachedHead = false\n"
	return []string{
		"PATH=" + filepath.Join(dir, "bin"), "HOME=" + filepath.Join(dir, "home"), "TMPDIR=" + filepath.Join(dir, "tmp"),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(dir),
		"GORACE=atexit_sleep_ms=0 halt_on_error=1",
	}, os.WriteFile(filepath.Join(dir, "home", ".gitconfig"), []byte(gitConfig), 0o666)
}
