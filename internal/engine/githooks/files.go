package githooks

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/data/config"
	"glider/internal/lib/durable"
	"glider/internal/lib/fault"
	"glider/internal/proc/sandbox"
	"glider/verify"
)

const (
	gitDir       verify.Path = ".git"
	usualFolder  verify.Path = ".git/hooks"
	outerFolder  verify.Path = ".git/outer-hooks"
	mostFiles                = 2000
	deepestLinks             = 8
)

// findFiles finds the hooks in the folder that git takes them from.
func (h *Hooks) findFiles(ctx context.Context) error {
	repo := h.r.Project.Repo
	source, err := repo.HooksFolder()
	if err != nil {
		return err
	}
	source = sandbox.Resolved(source)
	usual := sandbox.Resolved(filepath.Join(repo.Common, "hooks"))
	inside, isInCheckout := h.inCheckout(source)
	switch {
	case isInCheckout:
		h.folder = inside
		err = h.takeUntracked(ctx)
	case source == usual:
		h.folder = usualFolder
		err = h.takeIfUsed(usual, usualFolder)
	default:
		h.folder = outerFolder
		// A hook for all repositories often hands over to this one's own.
		err = errors.Join(h.takeIfUsed(source, outerFolder), h.takeIfUsed(usual, usualFolder))
	}
	if err != nil {
		return fault.New(fault.Other, "the git hooks in %s could not be read: %w", source, err).
			Next("mend that, or set `commit: {hooks: false}` in %s", config.File)
	}
	for _, event := range events {
		h.leaveOutGliders(join(h.folder, event))
		h.leaveOutGliders(join(usualFolder, event))
		h.addFile(event)
	}
	return nil
}

func join[S ~string](folder verify.Path, name S) verify.Path {
	return verify.Path(path.Join(string(folder), string(name)))
}

func parentOf(child verify.Path) verify.Path { return verify.Path(path.Dir(string(child))) }

// inCheckout returns a real path from the top of the user's checkout, if git could track it there.
func (h *Hooks) inCheckout(real string) (verify.Path, bool) {
	repo := h.r.Project.Repo
	if repo.Root == "" || sandbox.Contains(sandbox.Resolved(repo.Common), real) {
		return "", false
	}
	inside, err := filepath.Rel(sandbox.Resolved(repo.Root), real)
	return verify.Path(inside), err == nil && filepath.IsLocal(inside)
}

// isHuskys is true of the folder that husky installs, whose files only start those of the folder above.
func (h *Hooks) isHuskys() bool { return path.Base(string(h.folder)) == "_" }

// home is the folder that holds the hooks and their helpers.
func (h *Hooks) home() verify.Path {
	if h.isHuskys() {
		return parentOf(h.folder)
	}
	return h.folder
}

// takeUntracked takes what was installed among hooks that git tracks. The rest comes from the start.
func (h *Hooks) takeUntracked(ctx context.Context) error {
	repo := h.r.Project.Repo
	root := repo.Root
	// Only the checkout in which husky was installed has its folder.
	if main := h.r.Project.Store.MainRoot(); main != "" && !durable.Exists(filepath.Join(root, string(h.folder))) {
		root = main
	}
	tracked, err := repo.Checkout().TrackedFiles(ctx, string(h.home()))
	if err != nil {
		return err
	}
	return h.take(filepath.Join(root, string(h.home())), h.home(), func(file verify.Path) bool {
		return !h.start.has(file) && !slices.Contains(tracked, filepath.Join(repo.Root, string(file))) && h.isAtHome(file)
	})
}

// isAtHome reports whether a file belongs to the hooks by its place. At the top, most files are no hook's.
func (h *Hooks) isAtHome(file verify.Path) bool {
	if h.home() != verify.Root {
		return h.home().Contains(file)
	}
	return slices.Contains(events, Event(file)) || h.isHuskys() && h.folder.Contains(file)
}

func (h *Hooks) takeIfUsed(source string, into verify.Path) error {
	isThere := func(event Event) bool { return durable.Exists(filepath.Join(source, string(event))) }
	if !slices.ContainsFunc(events, isThere) {
		return nil
	}
	return h.take(source, into, func(file verify.Path) bool { return path.Ext(string(file)) != ".sample" })
}

// take copies a file or a folder of the user's, if it is there.
func (h *Hooks) take(source string, into verify.Path, wants func(verify.Path) bool) error {
	return filepath.WalkDir(source, func(name string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil {
			return err
		}
		at := join(into, strings.TrimPrefix(name, source))
		switch {
		case entry.IsDir() && name != source && (entry.Name() == ".git" || into == verify.Root && at != h.folder):
			return fs.SkipDir
		case entry.IsDir(), !wants(at):
			return nil
		case len(h.own) >= mostFiles:
			return fmt.Errorf("there are over %d files among them", mostFiles)
		}
		return h.takeFile(name, at)
	})
}

// takeFile keeps a link to a tracked file a link, so that it leads to the start's.
func (h *Hooks) takeFile(name string, at verify.Path) error {
	target, isInCheckout := h.inCheckout(sandbox.Resolved(name))
	if isInCheckout && target != at && h.start.has(target) {
		link, err := filepath.Rel(string(parentOf(at)), string(target))
		h.own[at] = file{kind: verify.Symlink, content: link}
		return err
	}
	info, err := os.Stat(name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return nil
	}
	if err != nil {
		return err
	}
	if info.Size() > largestFile {
		return fmt.Errorf("%s is too large", name)
	}
	content, err := os.ReadFile(name)
	h.own[at] = file{kind: verify.File, content: string(content), isExecutable: info.Mode()&0o100 != 0}
	return err
}

// at returns a file as the hooks find it.
func (h *Hooks) at(name verify.Path) file {
	if own, isOwn := h.own[name]; isOwn || gitDir.Contains(name) {
		return own
	}
	return h.start.file(name)
}

// follow returns the file that a name leads to, and its own name.
func (h *Hooks) follow(name verify.Path) (file, verify.Path) {
	found := h.at(name)
	for n := 0; found.kind == verify.Symlink && n < deepestLinks; n++ {
		name = join(parentOf(name), found.content)
		found = h.at(name)
	}
	return found, name
}

// leaveOutGliders puts the hook back whose place Glider's has taken, if there was one.
func (h *Hooks) leaveOutGliders(hook verify.Path) {
	if strings.Contains(h.at(hook).content, Signature) {
		h.own[hook] = h.at(hook + EarlierSuffix)
	}
}

func (h *Hooks) addFile(event Event) {
	found, name := h.follow(join(h.folder, event))
	if !found.isExecutable {
		return
	}
	if h.isHuskys() && strings.Contains(found.content, `/h"`) {
		found, name = h.follow(join(h.home(), event))
	}
	_, isOwn := h.own[name]
	h.add(event, script{text: found.content, path: name, isCommitted: !isOwn})
}
