package git

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"glider/internal/durable"
	"glider/queue"
)

// Starting git costs more than most of Glider's commands do besides. So two questions are answered from
// files where those leave no doubt, and git is asked in every other case.

// ordinaryAt returns the repository whose top is dir, if it is the user's own and laid out as `git init` does by default.
func ordinaryAt(dir string) *Repo {
	gitDir := filepath.Join(dir, ".git")
	// On macOS git also corrects the letter case of the path.
	if resolved, _ := filepath.EvalSymlinks(gitDir); runtime.GOOS != "linux" || resolved != gitDir || !filepath.IsAbs(dir) || strings.Contains(dir, "\n") {
		return nil
	}
	for _, name := range []string{"..", ".", "HEAD", "objects", "refs"} {
		var stat syscall.Stat_t
		if syscall.Stat(filepath.Join(gitDir, name), &stat) != nil || int(stat.Uid) != os.Geteuid() {
			return nil
		}
	}
	written, err := os.ReadFile(filepath.Join(gitDir, "config"))
	config := strings.ReplaceAll(strings.ToLower(string(written)), "\tbare = false\n", "")
	for _, unusual := range []string{"bare", "worktree", "extensions", "include"} {
		if strings.Contains(config, unusual) {
			return nil
		}
	}
	if err != nil || durable.Exists(filepath.Join(gitDir, "commondir")) {
		return nil
	}
	return &Repo{Common: gitDir, GitDir: gitDir, Root: dir, ObjectFormat: "sha1"}
}

// hashIn returns the hash in a ref's own file, or "" for a ref that is symbolic, packed or in a reftable.
func hashIn(file string) queue.Commit {
	content, _ := os.ReadFile(file)
	if hash := queue.Commit(bytes.TrimSpace(content)); isHash(hash) {
		return hash
	}
	return ""
}
