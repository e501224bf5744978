package supervise

import (
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// adoptOrphans does nothing: macOS gives every orphan to launchd.
func adoptOrphans() error { return nil }

// killRemaining kills the command's process group, and whatever left the group but has the mark.
// The children of those become orphans, which the next call finds.
func (t *tree) killRemaining() bool {
	groupLives := unix.Kill(-t.leader, unix.SIGKILL) == nil
	childrenLeft := t.reap()
	if len(marked(t.mark)) == 0 {
		return groupLives || childrenLeft
	}
	killMarked(t.mark)
	return true
}

// killHeirs does nothing: macOS does not tell who has a lock.
func killHeirs(string) {}

func marked(mark string) []int {
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	var pids []int
	for i := range processes {
		if belongs(&processes[i], mark) {
			pids = append(pids, int(processes[i].Proc.P_pid))
		}
	}
	return pids
}

// hasMark is proof, which a kill needs. A process that only looks like the job's holds the worktree instead.
func hasMark(pid int, mark string) bool {
	described, _ := unix.SysctlRaw("kern.procargs2", pid)
	return isMarked(described, mark)
}

func belongs(process *unix.KinfoProc, mark string) bool {
	const launchd, noDevice, countSize = 1, -1, 4
	pid := int(process.Proc.P_pid)
	// This is the count of arguments, the program's path, the arguments, and the variables unless they are hidden.
	described, _ := unix.SysctlRaw("kern.procargs2", pid)
	if len(described) < countSize {
		return false
	}
	return isMarked(described, mark) || sighting{
		program: unix.ByteSliceToString(described[countSize:]), started: time.Unix(process.Proc.P_starttime.Unix()),
		isOrphan: process.Eproc.Ppid == launchd, hasTerminal: process.Eproc.Tdev != noDevice,
		dir: func() string { return workingFolder(pid) },
	}.isStrayOf(mark)
}

// workingFolder is proc_pidinfo(3) with PROC_PIDVNODEPATHINFO, which x/sys lacks. It returns "" if that fails.
func workingFolder(pid int) string {
	const procInfo, callPIDInfo, vnodePathInfo = 336, 2, 9
	// struct proc_vnodepathinfo: the working folder, then the root.
	var folders [2]struct {
		_    [152]byte
		path [1024]byte
	}
	size, _, errno := unix.Syscall6(procInfo, callPIDInfo, uintptr(pid), vnodePathInfo, 0,
		uintptr(unsafe.Pointer(&folders)), unsafe.Sizeof(folders))
	if errno != 0 || size != unsafe.Sizeof(folders) {
		return ""
	}
	return unix.ByteSliceToString(folders[0].path[:])
}
