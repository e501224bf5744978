package clistate

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"glider/internal/lib/durable"
	"glider/internal/lib/text"
)

var conversationID = text.Pattern(`^[\w-]{8,}$`)

// CanResume reports whether a run in the state folder would find the conversation that began in the worktree.
// One that began with no such folder is copied from the user's.
func (u Use) CanResume(state, id, worktree string) bool {
	l := u.open()
	if len(l.cli.folders) == 0 || l.sharing() != "" || durable.Exists(state) {
		return true
	}
	if !conversationID().MatchString(id) {
		return false
	}
	f := l.cli.folders[0]
	users, isFound := u.usersFolder(f), false
	globs := strings.NewReplacer("{id}", id, "{short}", id[:8]).Replace(f.conversation)
	for _, name := range matches(users, globs) {
		// The id is the delegate's word, and could be that of another project's conversation.
		if !mentions(filepath.Join(users, name), worktree) {
			continue
		}
		if copyAll(filepath.Join(users, name), filepath.Join(taskFolder(state, f), name)) != nil {
			return false
		}
		isFound = isFound || strings.Contains(name, id[:8])
	}
	return isFound
}

// mentions reports whether a file at or below the path has the text.
func mentions(path, text string) (found bool) {
	_ = filepath.WalkDir(path, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !found && entry.Type().IsRegular() {
			content, _ := os.ReadFile(file)
			found = bytes.Contains(content, []byte(text))
		}
		return nil
	})
	return found
}

// copyAll copies the plain files at or below a path.
func copyAll(from, to string) error {
	return filepath.WalkDir(from, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		copied := to + strings.TrimPrefix(file, from)
		return errors.Join(os.MkdirAll(filepath.Dir(copied), 0o700), os.WriteFile(copied, content, 0o600))
	})
}

// Tidy leaves in the state folder only what a resumed conversation needs, and a login that is yet to be collected.
func (u Use) Tidy(state string) (err error) {
	for _, f := range u.row().folders {
		err = errors.Join(err, empty(taskFolder(state, f), f.kept+" "+f.logins))
	}
	return err
}
