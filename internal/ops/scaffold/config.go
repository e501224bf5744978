package scaffold

import (
	"context"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"glider/internal/engine/project"
	"glider/internal/proc/hermetic"
	"glider/internal/rules/toolchain"
	"glider/verify"
)

// Suggest returns the commands that the project's files call for. It goes by the tracked files where they say anything,
// because a worktree has no others: `npm ci` would fail there for a lockfile that is only on the user's disk.
func Suggest(ctx context.Context, p *project.Project) []toolchain.Suggestion {
	onDisk := os.DirFS(p.Root)
	files, _ := p.Repo.Checkout().Tracked(ctx, verify.Root)
	tracked := trackedFS{onDisk, map[string]bool{".": true}}
	for _, file := range files {
		for name := string(file); !tracked.paths[name]; name = path.Dir(name) {
			tracked.paths[name] = true
		}
	}
	suggested := toolchain.Detect(tracked, hermetic.IsInstalled)
	if len(suggested) > 0 {
		return suggested
	}
	return toolchain.Detect(onDisk, hermetic.IsInstalled)
}

// trackedFS opens only tracked files, and the folders that hold them.
type trackedFS struct {
	onDisk fs.FS
	paths  map[string]bool
}

func (t trackedFS) Open(name string) (fs.File, error) {
	if !t.paths[name] {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return t.onDisk.Open(name)
}

// steps fills in the config's template.
type steps struct{ Setup, Checks []step }

// step has each value written as YAML, or "".
type step struct{ Run, Dir, Paths, Report, Coverage string }

// IsPlain reports whether the command says it all.
func (s step) IsPlain() bool { return s == step{Run: s.Run} }

func stepsOf(suggested []toolchain.Suggestion) steps {
	var all steps
	for _, suggestion := range suggested {
		dir, paths := scalar(suggestion.Dir), sequence(suggestion.Paths)
		for _, command := range suggestion.Setup {
			all.Setup = append(all.Setup, step{Run: scalar(command), Dir: dir, Paths: paths})
		}
		for _, check := range suggestion.Checks {
			all.Checks = append(all.Checks, step{scalar(check.Run), dir, paths, scalar(check.Report), scalar(check.Coverage)})
		}
	}
	return all
}

// sequence writes values on one line, or nothing if there are none.
func sequence(values []string) string {
	if len(values) == 0 {
		return ""
	}
	written := make([]string, len(values))
	for i, value := range values {
		written[i] = scalar(value)
		if strings.ContainsAny(value, ",:?[]{}") {
			written[i] = strconv.Quote(value)
		}
	}
	return "[" + strings.Join(written, ", ") + "]"
}

// scalar writes a value on one line, in quotes only if it needs them. YAML knows all of Go's escapes.
func scalar(value string) string {
	written, err := yaml.Marshal(value)
	if value == "" || err == nil && string(written) == value+"\n" {
		return value
	}
	return strconv.Quote(value)
}
