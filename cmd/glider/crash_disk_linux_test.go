package main

import (
	"os/exec"
	"testing"
)

// The repository is on a small disk of its own. The delegate's worktree is not, so it can write what cannot be stored.
const fullDiskStory = `
mount -t tmpfs -o size=4m tmpfs "$PWD"; cd "$PWD"; git init -q --template=
` + userAtWork + `
fill() { cat /dev/zero > "$disk/.git/filler" || true; }
free() { rm "$disk/.git/filler"; }
fails() { if "$@" 2> ~/error; then exit 1; fi; cat ~/error >&2; grep -qi 'no space left' ~/error; }
state() { glider queue show --json $id | grep -q "\"state\": *\"$1\""; }
snapshot() { git rev-parse HEAD; git ls-files --stage; git --no-optional-locks status --porcelain; cat edited staged unstaged untracked; }
disk=$PWD before=$(snapshot)

fill
fails glider queue add --adapter shell --allow . true
test "$(snapshot)" = "$before"
free
test "$(glider queue list --json)" = '[]'

id=$(glider queue add --adapter shell --allow . 'echo ran >> ~/open/runs; seq 100000 > edited; until test -e ~/open/go; do sleep 0.05; done')
fails glider work --drain & worker=$!
until test -e ~/open/runs; do sleep 0.05; done
fill; touch ~/open/go; wait $worker
free
glider queue reap
state ready

# With more room each time, the merge gets further: to its commit, its journal, the index, the middle of a file.
for room in 0 8 16 24 32 48 64 256; do
	fill; dd if=/dev/null of=.git/filler bs=1024 seek=$(($(wc -c < .git/filler) / 1024 - room))
	fails glider merge $id
	test ! -e .git/index.lock
	test "$(snapshot)" = "$before"
	free
	state ready
done
glider merge $id
test "$(tail -n 1 edited)" = 100000
test "$(cat ~/open/runs)" = ran

# With no room for a worktree, the worker stops and leaves the queue as it was.
echo "worktrees: $disk/.git/trees" > .glider/config.yaml
for file in a b; do id=$(glider queue add --adapter shell --allow $file "echo new > $file"); done
fill; dd if=/dev/null of=.git/filler bs=1024 seek=$(($(wc -c < .git/filler) / 1024 - 300))
fails glider work --drain --jobs 1
free
test "$(glider queue list --state queued | grep -c 'echo new')" = 2
glider work --drain --jobs 1
state ready
git fsck
glider doctor
`

func TestDiskReallyFull(t *testing.T) {
	t.Parallel()
	private := []string{"--map-root-user", "--mount"}
	if out, err := exec.Command("unshare", append(private, "mount", "-t", "tmpfs", "tmpfs", t.TempDir())...).CombinedOutput(); err != nil {
		t.Skipf("no private mount is allowed here: %v %s", err, out)
	}
	newMachine(t, "mount").run("unshare", append(private, "sh", "-exc", fullDiskStory)...)
}
