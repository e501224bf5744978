package git

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/queue"
	"glider/verify"
)

// Snapshots need no identity of the user's, and are never signed.
var ownIdentity = []string{
	"GIT_AUTHOR_NAME=Glider", "GIT_AUTHOR_EMAIL=" + ownEmail, "GIT_COMMITTER_NAME=Glider",
	"GIT_COMMITTER_EMAIL=" + ownEmail,
}

const ownEmail = "glider@localhost"

func (c command) commit(
	ctx context.Context, tree string, parent queue.Commit, message string, flags ...string,
) (queue.Commit, error) {
	if parent != "" {
		flags = append(flags, "-p", string(parent))
	}
	out, err := c.withInput(message).line(ctx, slices.Concat([]string{"commit-tree"}, flags, []string{tree})...)
	return queue.Commit(out), err
}

func (c command) snapshot(ctx context.Context, tree string, parent queue.Commit, message string) (queue.Commit, error) {
	return c.withEnv(ownIdentity...).commit(ctx, tree, parent, message+"\n", "--no-gpg-sign")
}

func treeOf(commit queue.Commit) string { return string(commit) + "^{tree}" }

// Tree returns the hash of a commit's tree.
func (r *Repo) Tree(ctx context.Context, commit queue.Commit) (Hash, error) {
	out, err := r.git.line(ctx, "rev-parse", "--verify", "--end-of-options", treeOf(commit))
	return Hash(out), err
}

// Reparent returns a commit of Glider's own, with the files of content, on top of parent.
func (r *Repo) Reparent(ctx context.Context, content, parent queue.Commit, message string) (queue.Commit, error) {
	return r.git.snapshot(ctx, treeOf(content), parent, message)
}

// EmptyCommit returns a commit that holds no files.
func (r *Repo) EmptyCommit(ctx context.Context) (queue.Commit, error) {
	tree, err := r.git.withInput("").line(ctx, "mktree")
	if err != nil {
		return "", err
	}
	return r.git.snapshot(ctx, tree, "", "No files")
}

// BelowSnapshots returns commit, or its parent if Glider made it.
func (r *Repo) BelowSnapshots(ctx context.Context, commit queue.Commit) (queue.Commit, error) {
	committer, err := r.git.line(ctx, "rev-list", "-1", "--no-commit-header", "--format=%ce",
		"--end-of-options", string(commit))
	if err != nil || committer != ownEmail {
		return commit, err
	}
	return r.Resolve(ctx, string(commit)+"^")
}

// CheckIdentity fails if git does not know who the user is.
func (r *Repo) CheckIdentity(ctx context.Context) error {
	for _, role := range []string{"GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"} {
		err := r.git.run(ctx, "var", role)
		if exitedWith(err, 128) {
			return fault.New(fault.Other, "git does not know who you are; run `git config --global user.name NAME` and `git "+
				"config --global user.email EMAIL`")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Committer returns the user's name and address, as `git commit --signoff` writes them.
func (r *Repo) Committer(ctx context.Context) (string, error) {
	identity, err := r.git.line(ctx, "var", "GIT_COMMITTER_IDENT")
	if err != nil {
		return "", cmp.Or(r.CheckIdentity(ctx), err)
	}
	return identity[:strings.LastIndexByte(identity, '>')+1], nil
}

// CommitAsUser is Reparent with the user's identity, signed if their config says so.
func (r *Repo) CommitAsUser(ctx context.Context, content, parent queue.Commit, message string) (queue.Commit, error) {
	return r.commitAsUser(ctx, content, parent, message)
}

func (r *Repo) commitAsUser(
	ctx context.Context, content, parent queue.Commit, message string, flags ...string,
) (queue.Commit, error) {
	settings, err := r.Settings()
	if err != nil {
		return "", err
	}
	git, signing := r.git, "--no-gpg-sign"
	if settings.IsTrue("commit.gpgsign") {
		git.mayPrompt, signing = true, "--gpg-sign"
	}
	commit, err := git.commit(ctx, treeOf(content), parent, message, append(flags, signing)...)
	if err == nil {
		return commit, nil
	}
	if unknown := r.CheckIdentity(ctx); unknown != nil {
		return "", unknown
	}
	return "", fault.New(fault.Other, "the commit could not be made: %w", err).
		Next("check that `git commit` works here, signing included, then try again")
}

// ConflictError is a change that does not apply.
type ConflictError struct{ Paths []verify.Path }

func (e *ConflictError) Error() string { return "conflicts in " + text.List(e.Paths) }

// Apply returns a commit on top of onto that makes the change from..to. It touches no checkout.
func (r *Repo) Apply(ctx context.Context, from, to, onto queue.Commit) (queue.Commit, error) {
	applied, conflicts, err := r.ApplyWithMarkers(ctx, from, to, onto)
	if err == nil && conflicts != nil {
		return "", &ConflictError{Paths: conflicts}
	}
	return applied, err
}

// ApplyWithMarkers is Apply for someone who will resolve the conflicts, which are nil if there are none.
func (r *Repo) ApplyWithMarkers(
	ctx context.Context, from, to, onto queue.Commit,
) (applied queue.Commit, conflicts []verify.Path, err error) {
	const message = "Apply a change"
	if from == onto {
		applied, err = r.Reparent(ctx, to, onto, message)
		return applied, nil, err
	}
	// Before git 2.40 merge-tree picks its own base, so both sides are made children of from.
	var theirs queue.Commit
	var beside errgroup.Group
	beside.Go(func() (err error) {
		theirs, err = r.Reparent(ctx, to, from, message)
		return err
	})
	ours, err := r.Reparent(ctx, onto, from, message)
	if err := cmp.Or(err, beside.Wait()); err != nil {
		return "", nil, err
	}
	records, err := r.git.records(ctx, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z",
		string(ours), string(theirs))
	if exitedWith(err, 1) && len(records) > 0 {
		conflicts = append([]verify.Path{}, asPaths(records[1:])...)
	} else if err != nil {
		return "", nil, err
	}
	applied, err = r.git.snapshot(ctx, records[0], onto, message)
	return applied, conflicts, err
}

var importQuoting = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// Edit returns a commit of Glider's own on top of base, in which each change's path holds its After.
// It reads and writes only the folders above those paths, where an index would cost the whole tree.
// It points refs at the commit.
func (r *Repo) Edit(
	ctx context.Context, base queue.Commit, changes []Change, message string, refs ...Ref,
) (queue.Commit, error) {
	// fast-import wants a ref, and writes none that has been reset.
	const scratch = "refs/glider/scratch"
	var script, additions strings.Builder
	fmt.Fprintf(&script, "commit %s\nmark :1\ncommitter Glider <%s> now\ndata %d\n%s\nfrom %s\n",
		scratch, ownEmail, len(message)+1, message, base)
	for _, change := range changes {
		if path := importQuoting.Replace(string(change.Path)); change.After.Kind() == verify.Absent {
			fmt.Fprintf(&script, "D \"%s\"\n", path)
		} else {
			fmt.Fprintf(&additions, "M %s %s \"%s\"\n", change.After.Mode, change.After.Hash, path)
		}
	}
	fmt.Fprintf(&script, "%s\nreset %s\n\n", &additions, scratch)
	for _, ref := range refs {
		fmt.Fprintf(&script, "reset %s\nfrom :1\n\n", ref)
	}
	script.WriteString("get-mark :1\ndone\n")
	// With core.ignoreCase it would take a path in another case for the same path.
	out, err := r.git.withConfig("core.ignoreCase=false").withConfig(patientLocks...).withInput(script.String()).line(ctx,
		"fast-import", "--quiet", "--force", "--done", "--date-format=now")
	return queue.Commit(out), err
}

func asPaths(records []string) []verify.Path {
	var paths []verify.Path
	for _, record := range records {
		if record != "" {
			paths = append(paths, verify.Path(record))
		}
	}
	return paths
}
