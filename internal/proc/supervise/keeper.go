package supervise

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"glider/internal/proc/sandbox"
)

// A service's job is Glider itself, with this argument and the service's two commands. It is inside the sandbox,
// where it can reach the service's ports, and where the stop command can signal what the other one started.
const keeperCommand = "__service"

// The keeper's descriptors.
const (
	stateDescriptor = 3
	hatchDescriptor = 4
)

// keep runs a service until that ends or SIGTERM comes, and then stops it.
func keep(service Service) {
	syscall.CloseOnExec(stateDescriptor)
	syscall.CloseOnExec(hatchDescriptor)
	told := make(chan os.Signal, 1)
	signal.Notify(told, syscall.SIGTERM)
	if hatch, err := net.FileListener(os.NewFile(hatchDescriptor, "hatch")); err == nil {
		go sandbox.ServeHatch(hatch.(*net.UnixListener))
	}
	states := json.NewEncoder(os.NewFile(stateDescriptor, "state"))
	group, exited := startShell(service.Run)
	select {
	case <-told:
	case code := <-exited:
		// A state that cannot be written shows as a service that never got ready.
		_ = states.Encode(ServiceState{RunCode: &code})
		if code == 0 && service.Stop != "" {
			<-told
		}
	}
	if service.Stop != "" {
		_, stopped := startShell(service.Stop)
		code := <-stopped
		_ = states.Encode(ServiceState{StopCode: &code})
	}
	endGroup(group)
}

// startShell gives a script a process group of its own. That is 0 if it could not start.
func startShell(script string) (group int, exited <-chan int) {
	const cannotRun = 126
	code := make(chan int, 1)
	cmd := exec.Command("sh", "-c", script)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stdout
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		code <- cannotRun
		return 0, code
	}
	go func() {
		_ = cmd.Wait() // the status says how it ended
		code <- exitCodeOf(cmd.ProcessState.Sys().(syscall.WaitStatus))
	}()
	return cmd.Process.Pid, code
}

// endGroup lets a server free what outlasts a kill, as shared memory does. The supervisor kills whatever is left.
func endGroup(group int) {
	if group == 0 || syscall.Kill(-group, syscall.SIGTERM) != nil {
		return
	}
	for start := time.Now(); syscall.Kill(-group, 0) == nil && time.Since(start) < stopGrace; {
		time.Sleep(5 * time.Millisecond)
	}
}
