package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"glider/queue"
)

func (m *machine) installLFS() {
	m.t.Helper()
	program, err := exec.LookPath("git-lfs")
	if err != nil {
		m.t.Skip("git-lfs is not installed")
	}
	if err := os.Symlink(program, filepath.Join(m.dir, "bin", "git-lfs")); err != nil {
		m.t.Fatal(err)
	}
	m.sh("git lfs install --skip-repo")
}

func TestClusterLandsLFSFilesWithTheirContent(t *testing.T) {
	for _, name := range []string{"with", "without"} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t, "cluster: {recheck: false}", ":")
			c.installLFS()
			c.sh("echo '*.bin filter=lfs -text' > .gitattributes; seq 1000 | tee old.bin > spent.bin; git add .; git commit -qm Data")
			if w := c.addWorker("spare", ":"); name == "with" {
				w.installLFS()
			}

			id := c.add("seq 5000 > new.bin", "--allow", ".", "--check", "echo ran >> ~/open/checks; seq 5000 | cmp - new.bin")
			c.awaitState(id, queue.Ready)
			c.glider("queue", "reply", id, "echo notes > notes")
			c.sh("glider queue wait " + id + " || true; glider verify " + id + "; glider merge " + id)
			c.sh("seq 5000 | cmp - new.bin; git show HEAD:new.bin | grep ^oid; git lfs fsck; test -s ~/open/checks")
			c.glider("merge", string(c.awaitState(c.add("rm spent.bin", "--allow", "."), queue.Ready).ID))

			// The worker has only the pointer of a file that was there, so work that builds on it has to be done here.
			for _, script := range []string{"mv old.bin old.txt", "cp old.bin copy.txt", "echo 1001 >> old.bin"} {
				id = c.add(script, "--allow", ".")
				c.expectIn("the detail", c.awaitState(id, queue.Failed).Detail, "old.bin", "LFS pointer", "refs/glider/kept")
				c.fails(4, "verify", id)
			}
			c.glider("queue", "retry", id)
			c.expectIn("why it waits", c.glider("queue", "why", id), "old.bin")
			c.sh("glider work --drain; glider merge " + id + "; seq 1001 | cmp - old.bin")
		})
	}
}

func TestClusterStoresFilesByThePrimarysRules(t *testing.T) {
	c := newCluster(t, "", `printf '*.secret filter=crypt\n*.nb filter=strip\n' > .gitattributes; echo code > a.nb
		git config filter.crypt.clean 'tr a-z n-za-m'; git config filter.crypt.smudge 'tr a-z n-za-m'
		git config filter.strip.clean 'grep -v OUTPUT'
		mkdir -p ~/.config/git; echo '*.tmp' > ~/.config/git/ignore; echo '*.sh text' > ~/.config/git/attributes`)
	c.addWorker("spare", `git config --global core.autocrlf true; git config --global filter.crypt.clean 'tr a-z A-Z'
		mkdir -p .config/git; echo '*.txt' > .config/git/ignore`)
	id := c.add(`echo abc > a.secret; printf 'more\nOUTPUT\n' >> a.nb; printf 'dos\r\n' | tee a.txt a.tmp > a.sh`, "--allow", ".")
	c.awaitState(id, queue.Ready)
	c.expectIn("the warnings", c.glider("queue", "show", id), "ignores them: a.tmp", "do not give these back")
	c.glider("merge", id)
	c.expect("what is stored", c.sh("git show HEAD:a.secret HEAD:a.nb HEAD:a.txt HEAD:a.sh; cat a.secret"), "nop\ncode\nmore\ndos\r\ndos\nabc")
}
