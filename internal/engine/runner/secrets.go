package runner

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"

	"glider/internal/engine/project"
	"glider/internal/lib/text"
	"glider/internal/proc/worktree"
	"glider/internal/rules/secrets"
)

// newFinder knows only the forge's tokens unless secrets are hidden, and is nil if there are none.
func newFinder(ctx context.Context, p *project.Project) (*secrets.Finder, error) {
	_, logins := gitLogins(p)
	if !p.Config.Sandbox.HidesSecrets() {
		if known := append(secrets.OwnTokens(os.Environ()), logins...); len(known) > 0 {
			return &secrets.Finder{Known: known, OnlyKnown: true}, nil
		}
		return nil, nil
	}
	finder := &secrets.Finder{Known: append(secrets.InEnvironment(os.Environ()), logins...)}
	copies, err := worktree.FindCopies(ctx, p.Repo, p.Config.Copy)
	for _, file := range copies {
		if !secrets.IsEnvFile(string(file)) {
			continue
		}
		// One that cannot be read is not copied either.
		data, _ := os.ReadFile(filepath.Join(p.Repo.Root, string(file)))
		content, notUTF8 := text.Decode(data)
		if notUTF8 != nil {
			content = string(data)
		}
		finder.Known = append(finder.Known, secrets.InEnvFile(string(file), content)...)
	}
	return finder, err
}

// gitLogins returns the repository's config files that have a login, as in a remote's URL, and those logins.
func gitLogins(p *project.Project) (files []string, logins []secrets.Known) {
	common := os.DirFS(p.Repo.Common)
	ofModules, _ := fs.Glob(common, "modules/*/config") // only a bad pattern fails
	for _, name := range append(ofModules, "config", "config.worktree") {
		content, _ := fs.ReadFile(common, name)
		if known, hasLogin := secrets.InGitConfig(string(content)); hasLogin {
			files, logins = append(files, filepath.Join(p.Repo.Common, name)), append(logins, known...)
		}
	}
	return files, logins
}
