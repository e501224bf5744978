package git

import (
	"context"
	"fmt"
	"strings"

	"glider/internal/lib/fault"
)

// release is a version of git as a number: 2038 is 2.38.
type release int

const (
	// oldestRelease is the first git with `merge-tree --write-tree`.
	oldestRelease release = 2038
	oldestVersion         = "2.38"
)

// Version returns the installed git's version, and an error if it is too old.
func Version(ctx context.Context) (string, error) {
	version, err := installedVersion(ctx)
	if err == nil && releaseOf(version) < oldestRelease {
		return version, fault.New(fault.Other, "git %s is too old", version).Next("install git %s or newer", oldestVersion)
	}
	return version, err
}

func installedVersion(ctx context.Context) (string, error) {
	var out strings.Builder
	err := command{}.execute(ctx, &out, "version")
	return strings.TrimPrefix(strings.TrimSpace(out.String()), "git version "), err
}

// releaseOf is 0 for a version that cannot be read.
func releaseOf(version string) release {
	var major, minor release
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil {
		return 0
	}
	return major*1000 + minor
}
