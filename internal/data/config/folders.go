package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// StateFolder holds what Glider keeps for the user outside any repository.
func StateFolder() string { return filepath.Join(xdg("XDG_STATE_HOME", ".local/state"), "glider") }

// LoginsFolder holds the copies of the CLIs' logins that tasks work with.
func LoginsFolder() string { return filepath.Join(StateFolder(), "logins") }

// CacheFolder holds what tasks share and can fetch again.
func CacheFolder() string { return filepath.Join(xdg("XDG_CACHE_HOME", ".cache"), "glider") }

// UserFile is the config that gives defaults to every project.
func UserFile() string {
	return filepath.Join(xdg("XDG_CONFIG_HOME", ".config"), "glider", "config.yaml")
}

// defaultWorktrees is the first of the usual places whose path has no hidden folder and no space,
// which trip up many tools.
func defaultWorktrees() string {
	inHome := filepath.Join(Home(), "glider-worktrees")
	for _, folder := range []string{StateFolder(), inHome} {
		if IsPlainPath(folder) {
			return folder
		}
	}
	if shared := fmt.Sprintf("/var/tmp/glider-worktrees-%d", os.Getuid()); claim(shared) {
		return shared
	}
	return inHome
}

// IsPlainPath reports whether an absolute path has no hidden folder and no space.
func IsPlainPath(path string) bool {
	return !strings.Contains(path, "/.") && !strings.Contains(path, " ")
}

// claim makes a folder in a place that all users share, and reports whether it is this user's alone.
func claim(folder string) bool {
	_ = os.Mkdir(folder, 0o700) // it is usually there already
	var stat syscall.Stat_t
	return syscall.Lstat(folder, &stat) == nil && int(stat.Uid) == os.Getuid() &&
		stat.Mode&(syscall.S_IFMT|0o077) == syscall.S_IFDIR
}

func xdg(variable, inHome string) string {
	if folder := os.Getenv(variable); filepath.IsAbs(folder) {
		return folder
	}
	return filepath.Join(Home(), inHome)
}

// Home is the user's home folder, or a stand-in for an account that has none.
func Home() string {
	if home, err := os.UserHomeDir(); err == nil {
		return home
	}
	return filepath.Join(os.TempDir(), fmt.Sprintf("glider-home-%d", os.Getuid()))
}
