package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"glider/queue"
)

// RefList is refs as lines of a hash and a name, which is also the form of git's packed-refs file.
type RefList string

// UserRefs lists the branches, remote branches and tags: all of them, or those in the history of within.
func (r *Repo) UserRefs(ctx context.Context, within queue.Commit) (RefList, error) {
	args := []string{"for-each-ref", "--format=%(objectname) %(refname)"}
	if within != "" {
		args = append(args, "--merged="+string(within))
	}
	out, err := r.git.output(ctx, append(args, "refs/heads", "refs/remotes", "refs/tags")...)
	return RefList(out), err
}

// With returns the list with a branch at another commit.
func (l RefList) With(branch queue.Branch, commit queue.Commit) RefList {
	var list strings.Builder
	for line := range strings.Lines(string(l)) {
		if _, name, _ := strings.Cut(line, " "); strings.TrimSpace(name) == "refs/heads/"+string(branch) {
			line = string(commit) + " " + name
		}
		list.WriteString(line)
	}
	return RefList(list.String())
}

// Install gives the refs to a git dir that InitPrivate has just made.
func (l RefList) Install(gitDir string) error {
	return os.WriteFile(filepath.Join(gitDir, "packed-refs"), []byte(l), 0o666)
}

// PackTags returns a pack, for Unpack, of the objects that the list's tags point at, without their files or history.
func (r *Repo) PackTags(ctx context.Context, refs RefList) ([]byte, error) {
	var hashes strings.Builder
	for line := range strings.Lines(string(refs)) {
		if hash, name, _ := strings.Cut(line, " "); strings.HasPrefix(name, "refs/tags/") {
			hashes.WriteString(hash + "\n")
		}
	}
	if hashes.Len() == 0 {
		return nil, nil
	}
	pack, err := r.git.withInput(hashes.String()).output(ctx, "pack-objects", "--quiet", "--stdout")
	return []byte(pack), err
}

// Unstage puts the index back to a commit. Files that only the index had stay in it, marked to be added.
func (c Checkout) Unstage(ctx context.Context, commit queue.Commit) error {
	return c.git.run(ctx, "reset", "--quiet", "--intent-to-add", "--no-refresh", string(commit), "--", ".")
}

// TrackedFiles returns the full names of the checkout's tracked files: all, or those in the folders.
func (c Checkout) TrackedFiles(ctx context.Context, folders ...string) ([]string, error) {
	files, err := c.git.withEnv("GIT_LITERAL_PATHSPECS=1").records(ctx,
		append([]string{"ls-files", "-z", "--"}, folders...)...)
	for i, file := range files {
		files[i] = filepath.Join(c.Root, file)
	}
	return files, err
}
