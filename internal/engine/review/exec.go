package review

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"glider/internal/engine/project"
	"glider/internal/engine/runner"
	"glider/internal/lib/durable"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/queue"
	"glider/verify"
)

// Exec runs the reviewer's command in the task's review worktree, on this process's terminal and outside the sandbox.
// It returns the command's exit code. What the command writes is no edit.
func Exec(ctx context.Context, p *project.Project, id queue.ID, argv []string, voice Voice) (code int, err error) {
	folder := p.RepoPath(".")
	v, err := visitWorktree(ctx, p, id, false, voice)
	if err != nil {
		return 0, err
	}
	defer v.runner.Close()
	if err := v.setUp(ctx); err != nil {
		return 0, err
	}
	dir := filepath.Join(v.Root, string(folder))
	if info, err := os.Stat(dir); err != nil || !info.IsDir() || !filepath.IsLocal(string(folder)) {
		dir = v.Root
		voice.Warn("the result has no folder " + string(folder) + ", so the command runs at its root")
	}
	cmd := exec.Command("sh", shellArguments(argv, dir)...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, os.Stdin, os.Stdout, os.Stderr
	stopServices, err := v.runner.ServeReview(ctx, v.Review)
	defer stopServices()
	if failed, ok := errors.AsType[*runner.SetupError](err); ok {
		return 0, fault.New(fault.NoResult, "%w", failed).Next("all that it printed is in %s", v.runner.Log)
	}
	if err != nil {
		return 0, err
	}
	if cmd.Env, err = v.runner.ReviewEnvironment(ctx, v.Review, dir); err != nil {
		return 0, err
	}
	if notice := alteredNotice(ctx, v.Review); notice != "" {
		voice.Warn(notice)
	}
	command, err := v.BeginCommand(ctx)
	if err != nil {
		return 0, err
	}
	if len(command.Edited) > 0 {
		voice.Progress("the review worktree differs from the result in " + text.List(command.Edited))
	}
	code, err = attend(cmd)
	wrote, endErr := command.End(ctx)
	v.tellOfByproducts(wrote)
	if endErr != nil {
		voice.Warn(endErr.Error() + "; " + fault.NextStep(endErr))
	}
	return code, err
}

// shellArguments has the shell find the program on the command's own PATH, and exit 127 or 126 if it cannot.
// One word that has a space and names no file is a script, as a check is.
func shellArguments(argv []string, dir string) []string {
	isFile := durable.Exists(filepath.Join(dir, argv[0])) || filepath.IsAbs(argv[0]) && durable.Exists(argv[0])
	if len(argv) == 1 && strings.ContainsAny(argv[0], " \t\n") && !isFile {
		return []string{"-c", argv[0]}
	}
	return append([]string{"-c", `exec "$@"`, "glider"}, argv...)
}

func (v *visit) tellOfByproducts(wrote []verify.Path) {
	if len(wrote) > 0 {
		v.voice.Warn("what changed while the command ran is no edit, and does not land: " + text.List(wrote) +
			"; to land a file, `git add` it in " + v.Root)
	}
}

// attend waits for the command whatever is sent to this process, and returns its exit code as a shell does.
func attend(cmd *exec.Cmd) (int, error) {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP)
	defer close(signals)
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	go func() {
		for received := range signals {
			// The keyboard's signals have reached the command too.
			if received == syscall.SIGTERM || received == syscall.SIGHUP {
				_ = cmd.Process.Signal(received)
			}
		}
	}()
	err := cmd.Wait()
	exit, hasEnded := errors.AsType[*exec.ExitError](err)
	if !hasEnded {
		return 0, err
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return exit.ExitCode(), nil
}
