package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/data/config"
	"glider/internal/lib/durable"
	"glider/internal/lib/text"
	"glider/internal/proc/adapter"
	"glider/internal/proc/hermetic"
	"glider/internal/proc/sandbox"
	"glider/internal/proc/supervise"
	"glider/internal/proc/worktree"
	"glider/queue"
	"glider/verify"
)

// service is one that has been started.
type service struct {
	config.Service

	annex     *worktree.Slot
	enclosure *hermetic.Enclosure
	// ports are those of the runner's that it had opened when it got ready.
	ports []int
	stop  context.CancelFunc
	// gone is closed once its processes are. outcome and err are set by then.
	gone    chan struct{}
	outcome supervise.Outcome
	err     error
}

func (s *service) name() string { return serviceName(s.Service) }
func (s *service) dir() string  { return filepath.Join(s.annex.Root, string(s.Dir)) }
func (s *service) log() string  { return s.annex.Output() }

// serviceName is the last line of a script, where the server itself is started.
func serviceName(settings config.Service) string {
	return "the service `" + text.Headline(text.LastLine(settings.Run), 60) + "`"
}

func (r *Runner) startService(ctx context.Context, settings config.Service, root string) (err error) {
	r.Logf("starting %s", serviceName(settings))
	s := &service{Service: settings, gone: make(chan struct{})}
	if info, err := os.Stat(filepath.Join(root, string(s.Dir))); err != nil || !info.IsDir() {
		failure := &SetupError{CheckResult: queue.CheckResult{Command: s.Run, Dir: verify.Path(s.Dir), ExitCode: 1}}
		failure.ofService = fmt.Sprintf("%s did not start: its folder, %s, does not exist", s.name(), s.Dir)
		return withServiceHint(failure)
	}
	if s.annex, err = r.services.holder.Annex(root); err != nil {
		return err
	}
	// With no namespaces, its proxy cannot have the port of the commands' proxy.
	block, reservation := reservePorts()
	if reservation != nil {
		r.services.reservations = append(r.services.reservations, reservation)
	}
	if err := r.encloseService(ctx, s, block+portsInBlock); err != nil {
		return err
	}
	earlier := r.served()
	job := r.confine(supervise.Job{
		Service: &supervise.Service{Run: s.Run, Stop: s.Stop}, Dir: s.dir(), Format: adapter.FormatText,
		Timeout: math.MaxInt64,
	}, s.enclosure)
	job.Log = s.log()
	supervisor, err := s.annex.Cell.Start()
	if err != nil {
		return err
	}
	// A Ctrl-C that the reviewer's own command takes must not end it.
	lasting, stop := context.WithCancel(context.WithoutCancel(ctx))
	s.stop = stop
	r.services.running = append(r.services.running, s)
	go func() {
		defer close(s.gone)
		s.outcome, s.err = supervisor.Run(lasting, job)
	}()
	return r.awaitReady(ctx, s, earlier)
}

// encloseService gives it what a check has, but with folders of its own, and a worktree that it can only read.
func (r *Runner) encloseService(ctx context.Context, s *service, proxyPort int) (err error) {
	command := hermetic.Command{
		Role: hermetic.Check, Dir: sandbox.Resolved(s.dir()), Network: r.networkOf(hermetic.Check, Check, config.Step{}),
		Named: namedPaths(s.Run, s.Ready, s.Stop), Cache: hermetic.CheckCache, Layers: []string{s.annex.CheckLayer()},
	}
	command.Trusted, command.ProxyPort = command.Named, proxyPort
	shared := []string{s.annex.Root}
	if r.isForReview {
		command.Cache = hermetic.ReviewCache
	} else {
		shared = append(shared, r.Slot.PrivateGitDir())
		if durable.Exists(r.Slot.SetupLayer()) {
			command.Layers = []string{r.Slot.SetupLayer(), s.annex.CheckLayer()}
		}
	}
	defer func(slot *worktree.Slot) { r.Slot = slot }(r.Slot)
	r.Slot = s.annex
	if s.enclosure, err = r.encloseIn(ctx, command, "", shared); err != nil {
		return err
	}
	policy := &s.enclosure.Policy
	policy.Own = slices.DeleteFunc(policy.Own, func(folder string) bool { return slices.Contains(shared, folder) })
	policy.Readable = append(policy.Readable, shared...)
	policy.ReadOnly = append(policy.ReadOnly, shared...)
	return nil
}

// hasEnded is false for one that has been started elsewhere.
func (s *service) hasEnded() bool {
	select {
	case <-s.gone:
		return true
	default:
	}
	code := s.annex.Cell.ServiceState().RunCode
	return code != nil && (*code != 0 || s.Stop == "")
}

// ending words how it has ended.
func (s *service) ending() string {
	if code := s.annex.Cell.ServiceState().RunCode; code != nil && (*code != 0 || s.Stop == "") {
		return fmt.Sprintf("exited with code %d", *code)
	}
	return "was killed"
}

func (s *service) end() {
	s.stop()
	<-s.gone
}

// keptOfService is how much of the end of a service's output goes into the task's log.
const keptOfService = 64 << 10

func (s *service) output() string {
	log, err := os.Open(s.log())
	if err != nil {
		return ""
	}
	defer log.Close()
	size, _ := log.Seek(0, io.SeekEnd)
	end, _ := io.ReadAll(io.NewSectionReader(log, max(0, size-keptOfService), keptOfService))
	return strings.ToValidUTF8(string(end), "")
}

func (r *Runner) stopService(s *service) {
	s.end()
	r.Logf("%s is stopped", s.name())
	if log, err := os.OpenFile(r.Log, os.O_WRONLY|os.O_APPEND, 0); err == nil {
		_, _ = log.WriteString(s.output()) // its supervisor has masked it
		_ = log.Close()
	}
	if code := s.annex.Cell.ServiceState().StopCode; s.Stop != "" && (code == nil || *code != 0) {
		r.Warn("`%s` did not succeed, so %s may still be running elsewhere; its Compose project would be %s",
			text.Headline(s.Stop, 60), s.name(), r.services.compose)
	}
}

// lastTrouble returns the line of a server's log that says why it ended. Servers warn of failures as they start.
func lastTrouble(log string) string {
	const lastFew = 5
	return text.Headline(Cause(warning().ReplaceAllString(text.LastLines(log, lastFew), "")), 200)
}

var warning = text.Pattern(`(?im)^.*\bwarn(ing)?\b.*$`)

// failureOf ends a service, and returns the SetupError that says what it did, with the end of its output.
func (r *Runner) failureOf(s *service, what string) error {
	s.end()
	if errors.Is(s.err, supervise.ErrSurvivors) {
		return s.err
	}
	result := queue.CheckResult{Command: s.Run, Dir: verify.Path(s.Dir), ExitCode: 1, Output: s.outcome.Tail}
	if code := s.annex.Cell.ServiceState().RunCode; code != nil {
		result.ExitCode = cmp.Or(*code, 1)
	}
	if s.err != nil {
		result.Output = s.err.Error()
	}
	r.Refusals = s.enclosure.Refusals(s.Run, s.output(), s.outcome.Refused)
	// No line opens the worktree to it.
	r.Refusals = slices.DeleteFunc(r.Refusals, func(refusal hermetic.Refusal) bool {
		return sandbox.Holds(s.annex.Root, refusal.What)
	})
	result.Lacked = r.Secrets.Mask(describe(r.Refusals...))
	said := s.name() + " " + what
	if cause := lastTrouble(result.Output); cause != "" {
		said += "; its log says: " + cause
	}
	switch {
	case result.Lacked != "":
		said += "; it " + result.Lacked
	case r.Confined && sandbox.LooksRefused(result.Output):
		said += "; a service can only read the worktree, so " + keepDataInTemp
	}
	return withServiceHint(&SetupError{CheckResult: result, ofService: r.Secrets.Mask(said)})
}
