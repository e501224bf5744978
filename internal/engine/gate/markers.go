package gate

import (
	"context"

	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

var conflictMarker = text.Pattern(`(?m)^<{7} [0-9a-f]{40,}`)

func (g *passage) findMarkers(ctx context.Context) (err error) {
	g.evidence.Unresolved, err = StillMarked(ctx, g.r.Project.Repo, g.to, g.terms.Conflicts)
	return err
}

// StillMarked returns those of the paths that have Glider's conflict markers in commit.
func StillMarked(
	ctx context.Context, repo *git.Repo, commit queue.Commit, paths []verify.Path,
) (marked []verify.Path, err error) {
	const largest = 64 << 20
	if len(paths) == 0 {
		return nil, nil
	}
	files, err := repo.Files(ctx, commit, paths...)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		if files[path].Kind() != verify.File {
			continue
		}
		content, err := repo.ReadBlob(ctx, files[path].Hash, largest)
		if err != nil {
			return nil, err
		}
		if conflictMarker().MatchString(content) {
			marked = append(marked, path)
		}
	}
	return marked, nil
}
