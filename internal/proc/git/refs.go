package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"glider/queue"
)

// Ref is the full name of a ref.
type Ref string

// Hash names an object of any type.
type Hash string

// branchRef returns the full name of a branch.
func branchRef(branch queue.Branch) Ref { return Ref("refs/heads/" + branch) }

// CurrentBranch returns the branch that is checked out, or "" if HEAD is detached.
func (r *Repo) CurrentBranch(ctx context.Context) (queue.Branch, error) {
	out, err := r.git.optional(ctx, "symbolic-ref", "--quiet", "HEAD")
	return queue.Branch(strings.TrimPrefix(out, "refs/heads/")), err
}

// Tip returns the commit at the tip of branch, or "" if there is no such branch.
func (r *Repo) Tip(ctx context.Context, branch queue.Branch) (queue.Commit, error) {
	if strings.ContainsAny(string(branch), "~^:") || strings.Contains(string(branch), "@{") {
		return "", nil
	}
	tip := hashIn(filepath.Join(r.Common, string(branchRef(branch))))
	if tip != "" && path.Clean("/"+string(branch)) == "/"+string(branch) {
		return tip, nil
	}
	return r.Resolve(ctx, string(branchRef(branch)))
}

// IsBranchName reports whether a branch may have that name.
func (r *Repo) IsBranchName(ctx context.Context, branch queue.Branch) bool {
	return branch != "HEAD" && !strings.HasPrefix(string(branch), "-") &&
		r.git.run(ctx, "check-ref-format", string(branchRef(branch))) == nil
}

// Refs returns the refs under prefix.
func (r *Repo) Refs(ctx context.Context, prefix Ref) (map[Ref]Hash, error) {
	out, err := r.git.output(ctx, "for-each-ref", "--format=%(objectname) %(refname)", string(prefix))
	refs := map[Ref]Hash{}
	for line := range strings.Lines(out) {
		hash, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		refs[Ref(name)] = Hash(hash)
	}
	return refs, err
}

// IsKnownAt reports whether the ref's own file says that it is at the commit. It does not ask git.
func (r *Repo) IsKnownAt(ref Ref, commit queue.Commit) bool {
	return commit != "" && hashIn(filepath.Join(r.Common, string(ref))) == commit
}

// SetRefs points Glider's own refs at objects, all or none. An empty hash deletes its ref.
func (r *Repo) SetRefs(ctx context.Context, refs map[Ref]Hash) error {
	var script strings.Builder
	for ref, hash := range refs {
		if hash == "" {
			fmt.Fprintf(&script, "delete %s\x00\x00", ref)
		} else {
			fmt.Fprintf(&script, "update %s\x00%s\x00\x00", ref, hash)
		}
	}
	// Within start and commit, a script that a crash cut short changes nothing.
	return r.git.withConfig(patientLocks...).withInput("start\x00"+script.String()+"commit\x00").run(ctx,
		"update-ref", "-z", "--stdin")
}

var patientLocks = []string{"core.filesRefLockTimeout=2000", "core.packedRefsTimeout=5000", "reftable.lockTimeout=5000"}

// MoveBranch moves branch to next, and fails unless it is still at checked. An empty checked creates the branch.
func (r *Repo) MoveBranch(
	ctx context.Context, branch queue.Branch, checked, next queue.Commit, why string, holding *os.File,
) error {
	git := r.git.withConfig(patientLocks...)
	git.inherited = []*os.File{holding}
	return git.run(ctx, "update-ref", "-m", why, string(branchRef(branch)), string(next), string(checked))
}

// Head returns the commit and the branch that are checked out. Either is "" if there is none.
func (r *Repo) Head(ctx context.Context) (queue.Commit, queue.Branch, error) {
	if branch := branchIn(r.GitDir); branch != "" {
		if tip := hashIn(filepath.Join(r.Common, string(branchRef(branch)))); tip != "" {
			return tip, branch, nil
		}
	}
	commit, commitErr := r.Resolve(ctx, "HEAD")
	branch, branchErr := r.CurrentBranch(ctx)
	return commit, branch, cmp.Or(commitErr, branchErr)
}
