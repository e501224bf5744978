package supervise

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// adoptOrphans makes this process the parent of any descendant that loses its own, setsid or not.
func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// killRemaining kills this process's children, whose own children then become its. It reports whether there were any.
func (t *tree) killRemaining() bool {
	if !t.reap() {
		return false
	}
	self := strconv.Itoa(os.Getpid())
	for _, pid := range processIDs() {
		// The state and the parent follow the command's name, which may hold anything.
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) > 1 && fields[1] == self {
			// Killing its group too keeps a child that forks and exits in a loop from staying one step ahead.
			_, _ = unix.Kill(-pid, unix.SIGKILL), unix.Kill(pid, unix.SIGKILL)
		}
	}
	return true
}

func processIDs() []int {
	entries, _ := os.ReadDir("/proc")
	var pids []int
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// killHeirs kills the processes that inherited a share of the lock. A server that sets its title, as PostgreSQL
// and Redis do, writes that over its variables, and so has no mark.
func killHeirs(lockFile string) {
	lock, err := os.Stat(lockFile)
	if err != nil {
		return
	}
	isHeir := func(pid int) bool {
		held, err := os.Stat(fmt.Sprintf("/proc/%d/fd/%d", pid, lockDescriptor))
		if err != nil || !os.SameFile(held, lock) {
			return false
		}
		// What Glider opens for itself is closed on exec.
		described, _ := os.ReadFile(fmt.Sprintf("/proc/%d/fdinfo/%d", pid, lockDescriptor))
		var position, flags int
		_, err = fmt.Sscanf(string(described), "pos: %d\nflags: %o", &position, &flags)
		return err == nil && flags&unix.O_CLOEXEC == 0
	}
	killIf(slices.DeleteFunc(processIDs(), func(pid int) bool { return !isHeir(pid) }), isHeir)
}

func marked(mark string) []int {
	return slices.DeleteFunc(processIDs(), func(pid int) bool { return !hasMark(pid, mark) })
}

func hasMark(pid int, mark string) bool {
	environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	return isMarked(environment, mark)
}
