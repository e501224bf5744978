package cleanup

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"glider/internal/engine/project"
	"glider/internal/lib/durable"
	"glider/internal/lib/lock"
)

// caches removes those of this repository's tasks, and of repositories that are gone.
func (c *cleaner) caches() (err error) {
	own := c.p.Caches()
	entries, _ := os.ReadDir(filepath.Dir(own)) // there are none before the first task
	for _, entry := range entries {
		folder := filepath.Join(filepath.Dir(own), entry.Name())
		_, noOwner := os.Stat(project.CachesOwner(folder))
		switch {
		case !entry.IsDir():
		// A delegate can outlive its worker, and the lock with it.
		case folder == own && c.isInUse:
			c.keep(folder, "a task is using these caches")
		case folder == own:
			err = errors.Join(err, c.cache(folder, "the tasks' caches"))
		case errors.Is(noOwner, fs.ErrNotExist) && durable.Exists(project.CachesOwner(folder)):
			err = errors.Join(err, c.cache(folder, "the caches of a repository that is gone"))
		}
	}
	return err
}

func (c *cleaner) cache(folder, what string) error {
	alone, err := lock.Try(project.CachesLock(folder))
	if err != nil {
		return err
	}
	if alone == nil {
		c.keep(folder, "a task is using these caches")
		return nil
	}
	defer alone.Discard()
	return c.remove(folder, what, func() error { return durable.RemoveAll(folder) })
}
