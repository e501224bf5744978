package project

import (
	"os"
	"path/filepath"

	"glider/internal/data/config"
	"glider/internal/lib/lock"
)

// Caches is the folder of the caches that this repository's tasks share.
func (p *Project) Caches() string {
	return filepath.Join(config.CacheFolder(), "repositories", filepath.Base(p.Pool().Dir))
}

// CachesLock is held in part by whatever uses a folder of caches.
func CachesLock(caches string) string { return caches + ".lock" }

// CachesOwner is a link from a folder of caches to its repository's git dir.
func CachesOwner(caches string) string { return filepath.Join(caches, "repository") }

// UseCaches keeps `glider gc` off the caches until the lock is released. It is nil if the folder cannot be written,
// which the first command then reports.
func (p *Project) UseCaches() *lock.Lock {
	share, err := lock.Share(CachesLock(p.Caches()))
	if err == nil && os.Mkdir(p.Caches(), 0o700) == nil {
		_ = os.Symlink(p.Repo.Common, CachesOwner(p.Caches())) // without it, only this repository's gc frees them
	}
	return share
}
