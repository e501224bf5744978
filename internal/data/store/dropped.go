package store

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"glider/internal/lib/durable"
	"glider/queue"
)

// DropFolder is where a task file is put to queue it.
func (s *Store) DropFolder() string { return filepath.Join(s.Dir, "new") }

// AsideFolder holds the dropped files that could not be queued, each beside its error.
func (s *Store) AsideFolder() string { return filepath.Join(s.Dir, "invalid") }

func (s *Store) intakeFolder() string { return filepath.Join(s.Dir, "intake") }

// Drop is a dropped file on its way to being a task.
type Drop struct {
	// Name is what the file was called when it was dropped.
	Name string
	Path string
	// ID is the task that the file becomes, once it is claimed.
	ID queue.ID
}

// FullyWritten reports whether whoever dropped the file seems to have finished writing it.
func (d Drop) FullyWritten() bool {
	const quiet = 250 * time.Millisecond
	info, err := os.Stat(d.Path)
	return err != nil || time.Since(info.ModTime()).Abs() > quiet
}

// Drops lists the dropped files by name, after those that a crash left claimed. Editors' scratch files are passed over.
func (s *Store) Drops() ([]Drop, error) {
	claimed, err := names(s.intakeFolder())
	if err != nil {
		return nil, err
	}
	var drops []Drop
	for _, file := range claimed {
		if id, name, ok := strings.Cut(file, " "); ok {
			drops = append(drops, Drop{Name: name, Path: filepath.Join(s.intakeFolder(), file), ID: queue.ID(id)})
		}
	}
	dropped, err := names(s.DropFolder())
	slices.Sort(dropped)
	for _, name := range slices.DeleteFunc(dropped, isScratch) {
		drops = append(drops, Drop{Name: name, Path: filepath.Join(s.DropFolder(), name)})
	}
	return drops, err
}

func isScratch(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "#") || strings.HasSuffix(name, "~") ||
		slices.Contains([]string{".tmp", ".swp", ".part"}, filepath.Ext(name))
}

// Claim gives a drop its id in the same step that takes it from the drop folder, so that a crash cannot queue it twice.
func (s *Store) Claim(drop Drop) (Drop, error) {
	if drop.ID != "" {
		return drop, nil
	}
	const longestName = 200
	id, name := s.NewID(), strings.ToValidUTF8(drop.Name[:min(len(drop.Name), longestName)], "")
	claimed := Drop{Name: name, ID: id, Path: filepath.Join(s.intakeFolder(), string(id)+" "+name)}
	return claimed, s.moveDrop(drop, claimed.Path)
}

// Keep files a claimed drop with the task that it became.
func (s *Store) Keep(drop Drop) error {
	return s.moveDrop(drop, filepath.Join(s.Folder(drop.ID), "dropped.md"))
}

// SetAside moves a claimed drop out of the way, writes the cause beside it, and returns where it is.
func (s *Store) SetAside(drop Drop, cause string) (string, error) {
	path := filepath.Join(s.AsideFolder(), drop.Name)
	if durable.Exists(path) {
		path = filepath.Join(s.AsideFolder(), fmt.Sprintf("%s-%s", drop.ID, drop.Name))
	}
	if err := durable.Write(path+".error", []byte(cause+"\n")); err != nil {
		return "", err
	}
	return path, s.moveDrop(drop, path)
}

func (s *Store) moveDrop(drop Drop, to string) error {
	if err := durable.Rename(drop.Path, to); err != nil {
		return err
	}
	_ = s.spareDrops() // the file itself is saved
	return nil
}

// SetAsideFiles lists the files that were set aside.
func (s *Store) SetAsideFiles() ([]string, error) {
	files, err := names(s.AsideFolder())
	slices.Sort(files)
	return slices.DeleteFunc(files, func(name string) bool {
		return strings.HasSuffix(name, ".error") || strings.HasPrefix(name, ".")
	}), err
}
