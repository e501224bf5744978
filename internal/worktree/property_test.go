package worktree

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"glider/internal/git"
	"glider/internal/seeded"
	"glider/queue"
)

// There are few names, so that edits meet: a file becomes a folder, a folder a symlink.
var (
	names    = []string{"a", "b", "a", "b", "x.log", "with space", "-dash", ":colon", "new\nline", "*", `back\slash`, "日本", `"quote`}
	contents = []string{"", "one\n", "two\n", "crlf\r\n", "\x00binary"}
	rules    = []string{"*.log\n", "a\n", "b/\n", "*\n", "/*\n!/a\n", "!x.log\n"}
)

// edit makes one random change below root. It never writes through a symlink.
func edit(t *rapid.T, root string) {
	parts := rapid.SliceOfN(rapid.SampledFrom(names), 1, 3).Draw(t, "path")
	path := root
	for _, part := range parts[:len(parts)-1] {
		path = filepath.Join(path, part)
		if info, err := os.Lstat(path); err != nil || !info.IsDir() {
			check(t, os.RemoveAll(path), os.Mkdir(path, 0o777))
		}
	}
	folder, path := path, filepath.Join(path, parts[len(parts)-1])
	info, err := os.Lstat(path)
	isFile := err == nil && info.Mode().IsRegular()
	switch action := rapid.SampledFrom([]string{"write", "write", "sly", "delete", "chmod", "symlink", "folder", "ignore", "move"}).Draw(t, "action"); {
	case action == "delete":
		check(t, os.RemoveAll(path))
	case action == "chmod" && isFile:
		check(t, os.Chmod(path, info.Mode()^0o111))
	case action == "sly" && isFile:
		check(t, os.WriteFile(path, []byte(strings.Repeat("s", int(info.Size()))), 0), os.Chtimes(path, info.ModTime(), info.ModTime()))
	case action == "symlink":
		check(t, os.RemoveAll(path), os.Symlink(rapid.SampledFrom([]string{"a", "..", "missing"}).Draw(t, "target"), path))
	case action == "folder":
		check(t, os.RemoveAll(path), os.Mkdir(path, 0o777))
	case action == "ignore":
		check(t, os.WriteFile(filepath.Join(folder, ".gitignore"), []byte(rapid.SampledFrom(rules).Draw(t, "rules")), 0o666))
	case action == "move" && err == nil:
		check(t, os.RemoveAll(path+"2"), os.Rename(path, path+"2"))
	default:
		check(t, os.RemoveAll(path), os.WriteFile(path, []byte(rapid.SampledFrom(contents).Draw(t, "content")), 0o666))
	}
}

func editSome(t *rapid.T, root string) {
	for range rapid.IntRange(1, 20).Draw(t, "edits") {
		edit(t, root)
	}
}

func check(t *rapid.T, errs ...error) {
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

// describe lists everything below root, ignored files and empty folders too.
func describe(t *rapid.T, root string) string {
	var lines strings.Builder
	check(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == root || path == filepath.Join(root, ".git") {
			return err
		}
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			var read []byte
			read, err = os.ReadFile(path)
			content = string(read)
		}
		fmt.Fprintf(&lines, "%q %s %q\n", path[len(root):], info.Mode(), content)
		return err
	}))
	return lines.String()
}

// plainGit is the oracle: git itself, on root's files, with an index that starts from nothing.
func plainGit(t *rapid.T, repo, root, script string) string {
	cmd := exec.Command("sh", "-ec", `rm -f "$GIT_INDEX_FILE"; `+script)
	cmd.Dir = root
	cmd.Env = append(git.Environ(), "GIT_DIR="+repo+"/.git", "GIT_WORK_TREE="+root, "GIT_INDEX_FILE="+repo+"/.git/oracle")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v: %s", script, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func TestSnapshotAndPrepareAgreeWithGit(t *testing.T) {
	for name, value := range map[string]string{"HOME": t.TempDir(), "XDG_CONFIG_HOME": "", "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.DevNull} {
		t.Setenv(name, value)
	}
	seeded.Check(t, 25, func(rt *rapid.T) {
		dir := t.TempDir()
		user := filepath.Join(dir, "user")
		check(rt, os.Mkdir(user, 0o777))
		editSome(rt, user)
		// Forcing makes tracked files that the ignore rules match.
		first := queue.Commit(plainGit(rt, user, user, `git init -q --template=; git add -Af; git -c user.name=T -c user.email=t@localhost commit-tree -m Start $(git write-tree)`))
		repo, err := git.Open(user)
		check(rt, err)
		slot, err := NewPool(repo, dir, filepath.Join(dir, "lock")).Lease()
		check(rt, err)
		defer slot.Release()

		commits := []queue.Commit{first}
		for round := range 4 {
			start := rapid.SampledFrom(commits).Draw(rt, "start")
			if round%2 == 1 {
				slot.baseline = nil // as in a new process
			}
			_, err = slot.Prepare(Recipe{Commit: start})
			fresh := filepath.Join(dir, fmt.Sprint("fresh", round))
			check(rt, err, os.Mkdir(fresh, 0o777))
			plainGit(rt, user, fresh, "git read-tree --reset -u "+string(start))
			if got, want := describe(rt, slot.Root), describe(rt, fresh); got != want {
				rt.Fatalf("the slot holds\n%s\nand a fresh checkout\n%s", got, want)
			}

			editSome(rt, slot.Root)
			want := plainGit(rt, user, slot.Root, "git read-tree "+string(start)+"; git add -A; git ls-tree -r $(git write-tree)")
			snapshot, err := slot.Snapshot(Work{Task: "task", Attempt: round + 1, Start: start})
			check(rt, err)
			if got := plainGit(rt, user, user, "git ls-tree -r "+string(snapshot.Commit)); got != want {
				rt.Fatalf("the snapshot holds\n%s\nand `git add -A` gives\n%s", got, want)
			}
			commits = append(commits, snapshot.Commit)
		}
	})
}
