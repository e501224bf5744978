package hooks

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/google/renameio/v2"
	"github.com/kballard/go-shellquote"

	"glider/internal/engine/githooks"
	"glider/internal/lib/durable"
	"glider/internal/lib/fault"
	"glider/internal/ops"
	"glider/templates"
)

const (
	// earlierSuffix is added to the name of the hook that Glider's takes the place of.
	earlierSuffix = githooks.EarlierSuffix
	// mirrorSuffix names a folder of links beside the hooks folder. Run from there, an earlier hook
	// has its own name and finds its neighbours, and many hooks act on one or the other.
	mirrorSuffix = ".glider"
	signature    = githooks.Signature
	// madeFolder marks a hooks folder that was not there before.
	madeFolder = ".made-by-glider"
)

// Setup is how a checkout's git hooks stand.
type Setup struct {
	// Folder is where git looks for hooks.
	Folder string `json:"folder"`
	Hooks  []Hook `json:"hooks"`
	// Manager is husky, lefthook or pre-commit if one of them owns the hooks, and "" otherwise.
	Manager string `json:"manager"`
	// Lines make that manager run Glider's hooks, and Advice says where they go.
	Lines  string `json:"lines"`
	Advice string `json:"advice"`
}

// Hook is one of Glider's git hooks.
type Hook struct {
	Name      string `json:"name"`
	Installed bool   `json:"installed"`
	// Earlier is the hook that was there before and still runs first, or "".
	Earlier string `json:"earlier"`
}

// Status reports on the hooks of the checkout that holds dir.
func Status(ctx context.Context, dir string) (Setup, error) {
	repo, err := ops.FindRepository(ctx, dir)
	if err != nil {
		return Setup{}, err
	}
	var setup Setup
	if setup.Folder, err = repo.HooksFolder(); err != nil {
		return setup, err
	}
	owner, config := findManager(repo.Root)
	if owner != nil {
		setup.Manager, setup.Lines, setup.Advice = owner.name, owner.lines(), owner.advice
	}
	for _, name := range gitHooks {
		path := filepath.Join(setup.Folder, name)
		info, err := os.Stat(path)
		runnable := err == nil && info.Mode()&0o100 != 0
		hook := Hook{Name: name, Installed: runnable && (isOurs(path) || owner != nil && configRuns(config, name))}
		if durable.Exists(path + earlierSuffix) {
			hook.Earlier = path + earlierSuffix
		}
		setup.Hooks = append(setup.Hooks, hook)
	}
	return setup, nil
}

func isOurs(path string) bool {
	content, _ := os.ReadFile(path)
	return bytes.Contains(content, []byte(signature))
}

// Install adds Glider's hooks and keeps those that were there. It can be run again.
// Where a hook manager is in use it writes nothing, and the Setup has the lines for that manager.
func Install(ctx context.Context, dir string) (Setup, error) {
	setup, err := Status(ctx, dir)
	if err != nil || setup.Manager != "" {
		return setup, err
	}
	if info, err := os.Stat(setup.Folder); err != nil {
		if err := durable.Touch(filepath.Join(setup.Folder, madeFolder)); err != nil {
			return setup, err
		}
	} else if !info.IsDir() {
		return setup, fault.New(fault.Usage, "core.hooksPath is %s, so git runs no hooks", setup.Folder).
			Next("run `git config --unset core.hooksPath`")
	}
	for _, hook := range setup.Hooks {
		if path := filepath.Join(setup.Folder, hook.Name); hook.Earlier != "" && durable.Exists(path) && !isOurs(path) {
			return setup, bothExist(path)
		}
	}
	for _, name := range gitHooks {
		if err := installHook(filepath.Join(setup.Folder, name)); err != nil {
			return setup, err
		}
	}
	if err := mirror(setup.Folder); err != nil {
		return setup, err
	}
	return Status(ctx, dir)
}

func bothExist(path string) error {
	return fault.New(fault.Usage, "something has replaced Glider's hook %s, and an earlier one is kept in %s",
		path, path+earlierSuffix).
		Next("merge the two into %s, delete the other, and run the command again", path)
}

func installHook(path string) error {
	script, err := template.ParseFS(templates.FS(), "hooks/git-hook.sh")
	if err != nil {
		return err
	}
	values := struct {
		Name, Program, EarlierSuffix, MirrorSuffix string
		TakesInput                                 bool
	}{
		Name: filepath.Base(path), EarlierSuffix: earlierSuffix, MirrorSuffix: mirrorSuffix,
		TakesInput: filepath.Base(path) == prePush,
	}
	if _, err := exec.LookPath("glider"); err != nil {
		self, _ := os.Executable()
		values.Program = shellquote.Join(self)
	}
	var content bytes.Buffer
	if err := script.Execute(&content, values); err != nil {
		return err
	}
	if durable.Exists(path) && !isOurs(path) {
		if err := durable.Rename(path, path+earlierSuffix); err != nil {
			return err
		}
	}
	return renameio.WriteFile(path, content.Bytes(), 0o755, renameio.WithStaticPermissions(0o755))
}

// mirror brings the folder of links up to date, or removes it if no earlier hook needs it.
func mirror(folder string) error {
	links := folder + mirrorSuffix
	stale, _ := os.ReadDir(links)
	for _, entry := range stale {
		if entry.Type()&os.ModeSymlink != 0 || entry.Name() == ".gitignore" {
			_ = os.Remove(filepath.Join(links, entry.Name()))
		}
	}
	_ = os.Remove(links)
	entries, err := os.ReadDir(folder)
	if err != nil || !slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return strings.HasSuffix(entry.Name(), earlierSuffix)
	}) {
		return err
	}
	err = durable.Write(filepath.Join(links, ".gitignore"), []byte("*\n"))
	for _, entry := range entries {
		if name := entry.Name(); !slices.Contains(gitHooks, name) && name != ".gitignore" {
			target := filepath.Join("..", filepath.Base(folder), name)
			err = errors.Join(err, os.Symlink(target, filepath.Join(links, strings.TrimSuffix(name, earlierSuffix))))
		}
	}
	return err
}

// Uninstall removes Glider's hooks and puts back those that were there.
func Uninstall(ctx context.Context, dir string) (Setup, error) {
	setup, err := Status(ctx, dir)
	if info, statErr := os.Stat(setup.Folder); err != nil || statErr != nil || !info.IsDir() {
		return setup, err
	}
	for _, hook := range setup.Hooks {
		switch path := filepath.Join(setup.Folder, hook.Name); {
		case durable.Exists(path) && !isOurs(path):
			if hook.Earlier != "" {
				err = errors.Join(err, bothExist(path))
			}
		case hook.Earlier != "":
			err = errors.Join(err, durable.Rename(hook.Earlier, path))
		default:
			err = errors.Join(err, durable.Remove(path))
		}
	}
	if err := errors.Join(err, mirror(setup.Folder)); err != nil {
		return setup, err
	}
	if os.Remove(filepath.Join(setup.Folder, madeFolder)) == nil {
		_ = os.Remove(setup.Folder) // it stays if the user has put hooks of their own in it
	}
	return Status(ctx, dir)
}
