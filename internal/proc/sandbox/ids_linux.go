package sandbox

import (
	"fmt"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// sameIDs maps an id to itself in a user namespace. Root keeps all the ids in the table that it has now, if it has
// the capability to take them, since a server such as PostgreSQL runs only as another user.
func sameIDs(own int, table string, capability uint) (same []syscall.SysProcIDMap) {
	content, err := os.ReadFile(table)
	if err != nil || os.Geteuid() != 0 || !hasCapability(capability) {
		return []syscall.SysProcIDMap{{ContainerID: own, HostID: own, Size: 1}}
	}
	for line := range strings.Lines(string(content)) {
		var first, outside, size int
		if _, err := fmt.Sscan(line, &first, &outside, &size); err == nil {
			same = append(same, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
		}
	}
	return same
}

func hasCapability(capability uint) bool {
	header, sets := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	return unix.Capget(&header, &sets[0]) == nil && sets[0].Effective&(1<<capability) != 0
}
