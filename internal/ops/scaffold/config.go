package scaffold

import (
	"context"
	"io/fs"
	"os"
	"strconv"

	"go.yaml.in/yaml/v3"

	"glider/internal/engine/project"
	"glider/internal/rules/toolchain"
	"glider/verify"
)

// Suggest returns the commands that the project's files call for. It goes by the tracked files where they say anything,
// because a worktree has no others: `npm ci` would fail there for a lockfile that is only on the user's disk.
func Suggest(ctx context.Context, p *project.Project) []toolchain.Suggestion {
	onDisk := os.DirFS(p.Root)
	files, _ := p.Repo.Checkout().Tracked(ctx, verify.Root)
	tracked := trackedFS{onDisk, map[verify.Path]bool{}}
	for _, file := range files {
		tracked.files[file] = true
	}
	suggested := toolchain.Detect(tracked)
	if len(suggested) > 0 {
		return suggested
	}
	return toolchain.Detect(onDisk)
}

// trackedFS opens only folders and tracked files.
type trackedFS struct {
	onDisk fs.FS
	files  map[verify.Path]bool
}

func (t trackedFS) Open(name string) (fs.File, error) {
	info, err := fs.Stat(t.onDisk, name)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() && !t.files[verify.Path(name)] {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return t.onDisk.Open(name)
}

// steps fills in the config's template. Each string is written as YAML.
type steps struct {
	Setup  []string
	Checks []toolchain.Check
}

func stepsOf(suggested []toolchain.Suggestion) steps {
	var all steps
	for _, suggestion := range suggested {
		for _, command := range suggestion.Setup {
			all.Setup = append(all.Setup, scalar(command))
		}
		for _, check := range suggestion.Checks {
			all.Checks = append(all.Checks, toolchain.Check{
				Run: scalar(check.Run), Report: scalar(check.Report), Coverage: scalar(check.Coverage),
			})
		}
	}
	return all
}

// scalar writes a value on one line, in quotes only if it needs them. YAML knows all of Go's escapes.
func scalar(value string) string {
	written, err := yaml.Marshal(value)
	if value == "" || err == nil && string(written) == value+"\n" {
		return value
	}
	return strconv.Quote(value)
}
