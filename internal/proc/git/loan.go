package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/internal/rules/secrets"
	"glider/queue"
)

// Loan is what git needs from outside to work in a git dir that InitPrivate made.
type Loan struct {
	// Folders are the stores of objects. Files and Commands are those that the settings name.
	Folders, Files, Commands []string
	// Remotes are the URLs from which a partial clone fetches what it lacks.
	Remotes []string
	// Config is the user's own settings, with the files that they include.
	Config string
}

var (
	// These say how git behaves, and hold no login and no way to one.
	plainSetting = text.Pattern(`^(user\.(name|email)|(init|safe|protocol|filter|url|advice|color|diff|merge|pull|lfs)\..*|` +
		`core\.(autocrlf|eol|quotepath|excludesfile|attributesfile)|http\.(.*\.)?ssl(ca(info|path)|verify|backend))$`)
	fileSetting  = text.Pattern(`^(core\.(excludes|attributes)file|init\.templatedir|http\.(.*\.)?sslca(info|path))$`)
	proxySetting = text.Pattern(`^http\.(.*\.)?proxy$`)
)

// Loan has the user's logins in its Config only if asked to.
func (r *Repo) Loan(withLogins bool) (loan Loan, err error) {
	settings, err := r.Settings()
	if err != nil {
		return loan, err
	}
	loan.Folders = append(storesFrom(filepath.Join(r.Common, "objects"), nil), r.largeFolder(settings))
	for key, value := range lazyFetching(settings, r.Dir()) {
		if !strings.HasPrefix(key, "remote.") || !strings.HasSuffix(key, ".url") {
			continue
		}
		if folder := strings.TrimPrefix(value, "file://"); filepath.IsAbs(folder) {
			loan.Folders = append(loan.Folders, gitDirOf(folder))
		} else {
			loan.Remotes = append(loan.Remotes, value)
		}
	}
	for key, value := range settings {
		if fileSetting().MatchString(key) {
			loan.Files = append(loan.Files, value)
		} else if strings.HasPrefix(key, "filter.") {
			loan.Commands = append(loan.Commands, value)
		}
	}
	for _, setting := range r.users {
		key, value := setting[0], setting[1]
		_, hasLogin := secrets.InGitConfig(key + " " + value)
		isPlain := plainSetting().MatchString(key) && !hasLogin
		if isPlain || withLogins && !strings.HasPrefix(key, "include") && !proxySetting().MatchString(key) {
			loan.Config += configEntry(key, value)
		}
	}
	return loan, nil
}

// storesFrom adds a store of objects, and those that it borrows from, to the known ones.
func storesFrom(store string, known []string) []string {
	if slices.Contains(known, store) {
		return known
	}
	known = append(known, store)
	alternates, _ := os.ReadFile(filepath.Join(store, "info", "alternates")) // few have any
	for line := range strings.Lines(string(alternates)) {
		line = strings.TrimSpace(line)
		if filepath.IsAbs(line) {
			known = storesFrom(filepath.Clean(line), known)
		} else if line != "" {
			known = storesFrom(filepath.Join(store, line), known)
		}
	}
	return known
}

func gitDirOf(repository string) string {
	if info, err := os.Stat(filepath.Join(repository, ".git")); err == nil && info.IsDir() {
		return filepath.Join(repository, ".git")
	}
	return repository
}

// Committed returns the newest commit in a commit's history that one of the user's branches or their own checkout has,
// or "" if there is none. Whatever follows it is a task's work, or came from a remote.
func (r *Repo) Committed(ctx context.Context, commit queue.Commit) (queue.Commit, error) {
	lines, err := r.git.output(ctx, "rev-list", "--ignore-missing", "--boundary", "--topo-order", string(commit),
		"--not", "--branches", "main-worktree/HEAD", "--")
	if err != nil || lines == "" {
		return commit, err
	}
	for line := range strings.Lines(lines) {
		if boundary, found := strings.CutPrefix(strings.TrimSpace(line), "-"); found {
			return queue.Commit(boundary), nil
		}
	}
	return "", nil
}
