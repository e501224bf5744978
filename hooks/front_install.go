package hooks

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/kballard/go-shellquote"

	"glider/internal/front/relay"
	"glider/internal/lib/durable"
	"glider/internal/lib/fault"
	"glider/internal/lib/settings"
	"glider/internal/ops"
)

// FrontSetup is how a coding CLI's prompt hooks stand in a checkout.
type FrontSetup struct {
	Front string `json:"front"`
	// File is the CLI's settings file that holds them.
	File      string `json:"file"`
	Installed bool   `json:"installed"`
	// Verified is false where the hooks follow the CLI's documentation and have not been run with the CLI.
	Verified bool `json:"verified"`
	// Advice says what the CLI needs before it runs new hooks.
	Advice string `json:"advice"`
}

// FrontStatus reports on a coding CLI's prompt hooks in the checkout that holds dir.
func FrontStatus(ctx context.Context, dir, cli string) (FrontSetup, error) {
	return editFront(ctx, dir, cli, func(front, *settings.File) error { return nil })
}

// InstallFront adds the hooks for the trailing flag, and keeps the CLI's other settings. It can be run again.
func InstallFront(ctx context.Context, dir, cli string) (FrontSetup, error) {
	return editFront(ctx, dir, cli, front.install)
}

// UninstallFront removes what InstallFront added.
func UninstallFront(ctx context.Context, dir, cli string) (FrontSetup, error) {
	return editFront(ctx, dir, cli, front.uninstall)
}

func editFront(ctx context.Context, dir, cli string, edit func(front, *settings.File) error) (FrontSetup, error) {
	f, err := findFront(cli)
	if err != nil {
		return FrontSetup{}, err
	}
	repo, err := ops.FindRepository(ctx, dir)
	if err != nil {
		return FrontSetup{}, err
	}
	if repo.Root == "" {
		return FrontSetup{}, fault.New(fault.Usage, "a bare repository has no place for %s", f.file).
			Next("run the command in a worktree")
	}
	file, err := settings.Open(filepath.Join(repo.Root, f.file))
	if err != nil {
		return FrontSetup{}, err
	}
	if err := edit(f, file); err != nil {
		return FrontSetup{}, err
	}
	changed, err := file.Save()
	if err == nil && changed {
		err = f.removeIfEmpty(file.Path)
	}
	missing := slices.ContainsFunc(f.events, func(e event) bool { return !f.has(file, e) })
	return FrontSetup{Front: f.name, File: file.Path, Installed: !missing, Verified: f.verified, Advice: f.advice}, err
}

// handler is one command in a CLI's settings, or a group of them.
type handler struct {
	Type    string    `json:"type,omitempty"`
	Command string    `json:"command,omitempty"`
	Timeout int64     `json:"timeout,omitempty"`
	Hooks   []handler `json:"hooks,omitempty"`
}

func (f front) arguments(e event) string {
	return fmt.Sprintf(" hooks run %s --front %s", e.hook, f.name)
}

func (f front) entry(e event) handler {
	program := "glider"
	if _, err := exec.LookPath(program); err != nil {
		self, _ := os.Executable()
		program = shellquote.Join(self)
	}
	// Exit code 2 would block the person's message, and a crash or an older Glider ends with it.
	command := handler{Command: program + f.arguments(e) + " || exit 1", Timeout: int64(relay.HookTimeout / f.timeUnit)}
	if f.isCursor {
		return command
	}
	command.Type = "command"
	return handler{Hooks: []handler{command}}
}

func (f front) runsGlider(e event, h handler) bool {
	return strings.Contains(h.Command, f.arguments(e)) ||
		slices.ContainsFunc(h.Hooks, func(inner handler) bool { return f.runsGlider(e, inner) })
}

// Entries that are not handlers are the user's business, so errors in decoding them are dropped.
func decodeHandler(entry json.RawMessage) (h handler) {
	_ = json.Unmarshal(entry, &h)
	return h
}

func entriesOf(file *settings.File, e event) (entries []json.RawMessage) {
	_ = json.Unmarshal(file.Get("hooks", e.name), &entries)
	return entries
}

func (f front) has(file *settings.File, e event) bool {
	return slices.ContainsFunc(entriesOf(file, e), func(entry json.RawMessage) bool {
		return f.runsGlider(e, decodeHandler(entry))
	})
}

// install leaves alone an entry that is there, which the user may have edited or trusted.
func (f front) install(file *settings.File) error {
	if f.isCursor && file.Get("version") == nil {
		if err := file.Set(1, "version"); err != nil {
			return err
		}
	}
	for _, e := range f.events {
		if !f.has(file, e) {
			if err := file.Append(f.entry(e), "hooks", e.name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f front) uninstall(file *settings.File) error {
	for _, e := range f.events {
		isOnlyOurs := func(entry json.RawMessage) bool {
			h := decodeHandler(entry)
			return f.runsGlider(e, h) && len(h.Hooks) <= 1
		}
		if err := file.RemoveFrom(isOnlyOurs, "hooks", e.name); err != nil {
			return err
		}
		if f.has(file, e) {
			return fault.New(fault.Usage, "%s was left alone, as Glider's %s hook shares a group with others",
				file.Path, e.name).
				Next("delete the entry that runs `glider%s` there, then run the command again", f.arguments(e))
		}
	}
	return nil
}

// removeIfEmpty deletes a file that held nothing but Glider's hooks, and its folder if that is then empty.
func (f front) removeIfEmpty(path string) error {
	content, _ := os.ReadFile(path)
	left := strings.Join(strings.Fields(string(content)), "")
	if _, err := os.Readlink(path); err == nil || left != "{}" && (!f.isCursor || left != `{"version":1}`) {
		return nil
	}
	defer syscall.Rmdir(filepath.Dir(path)) //nolint:errcheck // it stays if it holds more, or is a link
	return durable.Remove(path)
}
