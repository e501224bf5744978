package runner

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"

	"glider/internal/proc/hermetic"
	"glider/queue"
	"glider/verify"
)

// repository returns what a command in the slot needs of the repository.
func (r *Runner) repository(ctx context.Context, role hermetic.Role) (needed hermetic.Repository, err error) {
	needed.Tracked = func(checkout string, paths ...string) ([]string, error) {
		return r.trackedIn(ctx, checkout, paths...)
	}
	if !r.Confined {
		return needed, nil
	}
	loan, err := r.Project.Repo.Loan(role == hermetic.Setup || !r.Project.Config.Sandbox.HidesSecrets())
	if err != nil {
		return needed, err
	}
	needed.Readable = slices.Concat(loan.Folders, r.Slot.Borrowed(), expandHome(loan.Files))
	needed.Hidden, _ = gitLogins(r.Project)
	needed.Named = namedPaths(loan.Commands...)
	needed.Remotes, needed.GitConfig = loan.Remotes, loan.Config
	needed.Committed, err = r.sourceFiles(ctx)
	return needed, err
}

// maxSourceFile is the largest lockfile that is read.
const maxSourceFile = 64 << 20

// sourceFiles returns the files that say where packages come from, as the user committed them. A task's own edit
// to one must not open a host. They are looked for at the top, and wherever setup or a check runs.
func (r *Runner) sourceFiles(ctx context.Context) (map[string]string, error) {
	if r.sources != nil {
		return r.sources, nil
	}
	folders := []string{"."}
	for _, step := range slices.Concat(r.Project.Config.Setup, r.Project.Config.Checks) {
		folders = append(folders, path.Clean(string(step.Dir)))
	}
	var present []verify.Path
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(folders))) {
		for _, name := range hermetic.SourceFiles {
			// Looking for a file does not count as a read by setup.
			if _, err := os.Lstat(filepath.Join(r.Slot.Root, folder, name)); err == nil {
				present = append(present, verify.Path(path.Join(folder, name)))
			}
		}
	}
	sources := map[string]string{}
	if len(present) == 0 {
		return sources, nil
	}
	committed, err := r.committed(ctx)
	if err != nil || committed == "" {
		return sources, err
	}
	files, err := r.Project.Repo.Files(ctx, committed, present...)
	for file, entry := range files {
		// One that is too large opens nothing, and a refusal then names the host.
		sources[string(file)], _ = r.Project.Repo.ReadBlob(ctx, entry.Hash, maxSourceFile)
	}
	r.sources = sources
	return sources, err
}

// committed returns the newest commit that the user made in the history of the inputs, or "".
func (r *Runner) committed(ctx context.Context) (commit queue.Commit, err error) {
	if r.lastCommitted == nil {
		commit, err = r.Committed(ctx, r.inputs.Commit)
		if err != nil {
			return "", err
		}
		r.lastCommitted = &commit
	}
	return *r.lastCommitted, nil
}
