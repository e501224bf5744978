package clistate

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/lib/durable"
	"glider/internal/proc/sandbox"
)

// largestCopy is the size above which a file is linked.
const largestCopy = 1 << 20

// laySettings gives the task's folder the user's settings, and the files in the user's folder that those name.
func (l *layout) laySettings(f folder, own string, named []string) error {
	users := l.usersFolder(f)
	configs := matches(users, f.configs)
	for _, name := range configs {
		if err := copyConfig(filepath.Join(users, name), filepath.Join(own, name)); err != nil {
			return err
		}
	}
	names := matches(users, f.settings)
	for _, path := range named {
		if name, isInside := strings.CutPrefix(path, users+"/"); isInside {
			names = append(names, name)
		}
	}
	for _, name := range names {
		top, _, _ := strings.Cut(name, "/")
		// What is kept is the delegate's, and may be a link to anywhere.
		if matchesAny(f.kept+" "+f.logins, top) {
			continue
		}
		if err := l.mirror(filepath.Join(users, name), filepath.Join(own, name)); err != nil {
			return err
		}
	}
	return nil
}

// layBeside copies the file that the CLI keeps in the home folder.
func (l *layout) layBeside(f folder, own string) error {
	if f.beside == "" || !isFile(l.besideFile(f)) {
		return nil
	}
	content, err := os.ReadFile(l.besideFile(f))
	if err != nil {
		return err
	}
	if parseJSON(content) == nil {
		content = []byte("{}") // the other projects cannot be cut out of it
	}
	l.Needs.Links[f.beside] = filepath.Join(own, f.beside)
	return os.WriteFile(filepath.Join(own, f.beside), withoutKeys(content), 0o600)
}

func copyConfig(from, to string) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, withoutKeys(content), 0o600)
}

// mirror shows a file or a folder of the user's at another path. A folder's entries are shown one by one, since
// CLIs add to it, and some pass over a file that is a link.
func (l *layout) mirror(from, to string) error {
	if durable.Exists(to) {
		return nil
	}
	entries, err := os.ReadDir(from)
	if err != nil {
		return l.show(from, to)
	}
	l.read(from)
	if err := os.MkdirAll(to, 0o700); err != nil {
		return err
	}
	// codex writes its own skills there.
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ".system" })
	for _, entry := range entries {
		if err := l.show(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// show copies a small file, and links anything else for reading.
func (l *layout) show(from, to string) error {
	info, err := os.Stat(from)
	if err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return nil //nolint:nilerr // the CLI would pass over a broken link too
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	if info.IsDir() || info.Size() > largestCopy {
		if !slices.Contains(l.Needs.Readable, filepath.Dir(from)) || isLink(from) {
			l.read(from)
		}
		return os.Symlink(sandbox.Resolved(from), to)
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return nil //nolint:nilerr // nor could the CLI have read it
	}
	return os.WriteFile(to, content, info.Mode().Perm()|0o600)
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// matches returns what the globs find in a folder, as paths from its top. A broken link is left out.
func matches(folder, globs string) (names []string) {
	for glob := range strings.FieldsSeq(globs) {
		found, _ := fs.Glob(os.DirFS(folder), glob) // only a bad pattern fails
		names = append(names, found...)
	}
	return slices.DeleteFunc(names, func(name string) bool {
		_, err := os.Stat(filepath.Join(folder, name))
		return err != nil
	})
}

// empty makes a folder, or removes from it all that the globs do not match.
func empty(folder, kept string) error {
	if err := makeFolder(folder); err != nil {
		return err
	}
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if !matchesAny(kept, entry.Name()) {
			err = errors.Join(err, durable.RemoveAll(filepath.Join(folder, entry.Name())))
		}
	}
	return err
}

// makeFolder undoes what a delegate can do to a folder that it writes: put a link in its place, or change its mode.
func makeFolder(folder string) error {
	if info, err := os.Lstat(folder); err == nil && !info.IsDir() {
		if err := os.Remove(folder); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	return os.Chmod(folder, 0o700)
}
