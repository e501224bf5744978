package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/lib/durable"
	"glider/queue"
)

// A spare is a second name for a file of the queue, in a folder that `git clean` leaves. Dropped files have one,
// as have a task's inputs and logs, and its own file until the task has ended and has a record.
// A spare folder is laid out as the queue is.

// spareFolders returns the folder in the git dir, and the one for a process that may write only to the queue.
// A queue that is in the git dir needs neither.
func (s *Store) spareFolders() []string {
	if s.mainRoot == "" {
		return nil
	}
	return []string{s.SpareFolder(), s.innerSpares()}
}

// SpareFolder is the folder of spares in the git dir.
func (s *Store) SpareFolder() string { return filepath.Join(s.Private, "spare") }

// innerSpares is a repository, which `git clean` removes only with -ff.
// It lies in a folder named .git, in which `git status` and `git add` never look.
func (s *Store) innerSpares() string { return filepath.Join(s.Dir, ".git", "spare") }

func (s *Store) layOutInnerSpares() error {
	gitDir := filepath.Join(s.innerSpares(), ".git")
	head := filepath.Join(gitDir, "HEAD")
	if durable.Exists(head) {
		return nil
	}
	for _, folder := range []string{"objects", "refs"} {
		if err := os.MkdirAll(filepath.Join(gitDir, folder), 0o777); err != nil {
			return err
		}
	}
	return durable.Write(head, []byte("ref: refs/heads/none\n"))
}

// spareOf returns the name that a path of the queue has in a spare folder.
func (s *Store) spareOf(folder, path string) string { return folder + strings.TrimPrefix(path, s.Dir) }

// spare gives the files spares, in that order. It fails nothing, as the files themselves are saved.
func (s *Store) spare(files ...string) {
	for _, folder := range s.spareFolders() {
		if folder == s.innerSpares() && s.layOutInnerSpares() != nil {
			return
		}
		if s.spareIn(folder, files) == nil {
			return
		}
	}
}

func (s *Store) spareIn(folder string, files []string) error {
	var linker durable.Linker
	for _, file := range files {
		info, err := os.Lstat(file)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		spare := s.spareOf(folder, file)
		if isCurrent(spare, info) {
			continue
		}
		if err := linker.Replace(file, spare); err != nil {
			return err
		}
	}
	return nil
}

// isCurrent reports whether a spare is the file itself, or a copy that was made after the file's last change.
func isCurrent(spare string, file fs.FileInfo) bool {
	info, err := os.Lstat(spare)
	if err != nil {
		return false
	}
	isLaterCopy := info.ModTime().After(file.ModTime()) && info.Size() == file.Size()
	return os.SameFile(info, file) || isLaterCopy
}

// dropSpares removes the spares of files or folders.
func (s *Store) dropSpares(paths ...string) (err error) {
	for _, folder := range s.spareFolders() {
		for _, path := range paths {
			if spare := s.spareOf(folder, path); durable.Exists(spare) {
				err = errors.Join(err, os.RemoveAll(spare))
			}
		}
	}
	return err
}

// updateSpares is for a task whose file has been written.
func (s *Store) updateSpares(task *queue.Task) {
	if task.State == queue.Running {
		_ = s.beginLog(task) // one that is begun later gets its spare with the next write
	}
	files := sparedIn(s.Folder(task.ID))
	if indexOf(task) == Active {
		s.spare(append(files, s.File(task.ID))...)
		return
	}
	s.spare(files...)
	_ = s.dropSpares(s.File(task.ID)) // one that stays is older than the record, and so is never used
}

// sparedIn returns the files of a task's folder that get a spare: its context, its uncommitted base, its replies,
// its earlier attempts, its logs, and the mark that it was delegated.
func sparedIn(folder string) (files []string) {
	entries, _ := names(folder) // most new tasks have no folder
	for _, name := range entries {
		path := filepath.Join(folder, name)
		switch {
		case name == contextFolder, name == repliesFolder:
			inside, _ := names(path)
			for _, name := range inside {
				if !strings.HasPrefix(name, ".") {
					files = append(files, filepath.Join(path, name))
				}
			}
		case name == basePack, name == delegatedMark, filepath.Ext(name) == ".md", isLog(path):
			files = append(files, path)
		}
	}
	return files
}

// KeptWithoutFile returns the folders of spares and of Git LFS content whose task has no file, nor a spare of one.
func (s *Store) KeptWithoutFile() (map[queue.ID][]string, error) {
	parents := []string{s.largeFolder("")}
	for _, folder := range s.spareFolders() {
		parents = append(parents, s.spareOf(folder, s.Folder("")))
	}
	folders := map[queue.ID][]string{}
	for _, parent := range parents {
		entries, err := names(parent)
		if err != nil {
			return nil, err
		}
		for _, name := range entries {
			if id := queue.ID(name); id.Valid() && !s.hasFileOrSpare(id) {
				folders[id] = append(folders[id], filepath.Join(parent, name))
			}
		}
	}
	return folders, nil
}

func (s *Store) hasFileOrSpare(id queue.ID) bool {
	return durable.Exists(s.File(id)) || slices.ContainsFunc(s.spareFolders(), func(folder string) bool {
		return durable.Exists(s.spareOf(folder, s.File(id)))
	})
}
