package testproject

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"time"

	"glider/internal/engine/worker"
	"glider/internal/testkit/testrepo"
)

// Work starts a worker beside the test. wait returns once that has ended, and interrupt is a Ctrl-C and then wait.
func (p *Project) Work(options worker.Options) (wait, interrupt func()) {
	p.t.Helper()
	options.Observer = silent{}
	opened := p.Open()
	ctx, cancel := context.WithCancel(p.t.Context())
	ended := make(chan error)
	go func() { ended <- worker.Run(ctx, opened, options) }()
	wait = sync.OnceFunc(func() {
		if err := <-ended; err != nil {
			p.t.Errorf("the worker failed: %v", err)
		}
	})
	interrupt = func() {
		cancel()
		wait()
	}
	p.t.Cleanup(interrupt)
	return wait, interrupt
}

// Await waits for a condition. Its limit ends a hung test, and measures nothing.
func (p *Project) Await(what string, holds func() bool) {
	p.t.Helper()
	for start := time.Now(); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > 2*time.Minute {
			p.t.Fatalf("it never came about that %s", what)
		}
	}
}

// Pause is a command for a script. It writes its shell's process id to ~/open/NAME.pid, and waits for Resume.
// It also ends with its test, so that a failure leaves no process behind.
func Pause(name string) string {
	sign := "~/open/" + name
	return "echo $$ > " + sign + ".new; mv " + sign + ".new " + sign + ".pid; " +
		"while test -e ~/.gitconfig && ! test -e " + sign + ".resume; do sleep 0.02; done"
}

// AwaitPause waits until a script has reached that Pause.
func (p *Project) AwaitPause(name string) {
	p.t.Helper()
	p.Await("a script paused as "+name, func() bool {
		_, err := os.Stat(filepath.Join(os.Getenv("HOME"), "open", name+".pid"))
		return err == nil
	})
}

// Resume ends that Pause.
func (p *Project) Resume(name string) {
	p.t.Helper()
	testrepo.Check(p.t, os.WriteFile(filepath.Join(os.Getenv("HOME"), "open", name+".resume"), nil, 0o666))
}

// WantOutput fails the test unless a script prints that, but for space at its ends.
func (p *Project) WantOutput(script, want string) {
	p.t.Helper()
	if got := p.Sh(script); got != want {
		p.t.Errorf("%s printed %q, want %q", script, got, want)
	}
}
