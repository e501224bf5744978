package main

import (
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// With NO_LANDLOCK set, this process and its children get the answer that a kernel without Landlock gives.
// With NO_NAMESPACES set, they are refused mounts, as in Docker. With BECOME set too, it then becomes that program.
func init() {
	if os.Getenv("NO_LANDLOCK") != "" {
		refuse(unix.SYS_LANDLOCK_CREATE_RULESET, unix.ENOSYS)
	}
	if os.Getenv("NO_NAMESPACES") != "" {
		refuse(unix.SYS_MOUNT, unix.EPERM)
	}
	if program := os.Getenv("BECOME"); program != "" {
		panic(unix.Exec(program, append([]string{program}, os.Args[1:]...), os.Environ()))
	}
}

func refuse(call uint32, with unix.Errno) {
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // the call's number
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: call, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(with)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		panic(err)
	}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&program))); errno != 0 {
		panic(errno)
	}
}
