package merge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"glider/internal/engine/combine"
	"glider/internal/engine/gate"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/internal/rules/holds"
	"glider/queue"
	"glider/verify"
)

// position is where a car is put.
type position struct {
	onto queue.Commit
	// ahead holds the tasks below it.
	ahead map[queue.ID]bool
	// sameAttributes is true if onto is known to have the attributes of the car's start.
	sameAttributes bool
}

// judgeAlone puts a car on the top, and through the whole gate.
func (s *stacker) judgeAlone(ctx context.Context, car Car) (*Ruling, error) {
	ruling, err := s.place(ctx, car, position{onto: s.stacked.Top, ahead: s.ahead}, car.Terms)
	if refusal, isRuling := errors.AsType[*Refusal](ruling.Err); isRuling && s.commits > 0 && ruling.Rechecked {
		refusal.Detail += s.passedAhead()
	}
	return ruling, err
}

func (s *stacker) passedAhead() string {
	return fmt.Sprintf("; the %s ahead of it passed", text.Count(s.commits, "task"))
}

// place makes a car's commit, and judges it by the terms. What is the car's own trouble goes into the ruling.
// Any other error, such as a full disk, is returned too.
func (s *stacker) place(ctx context.Context, car Car, at position, terms gate.Terms) (*Ruling, error) {
	ruling := &Ruling{Task: new(*car.Task), From: at.onto, To: at.onto, car: car}
	ruling.Err = s.build(ctx, ruling, at, terms)
	if _, isRuling := errors.AsType[*Refusal](ruling.Err); !isRuling && fault.CodeOf(ruling.Err) == fault.Other {
		return ruling, ruling.Err
	}
	return ruling, nil
}

func (s *stacker) build(ctx context.Context, ruling *Ruling, at position, terms gate.Terms) (err error) {
	if err := s.admit(ctx, ruling, at); err != nil {
		return err
	}
	merged, err := s.combine(ctx, ruling, at)
	if err != nil {
		return err
	}
	if ruling.changes, err = s.p.Repo.Changes(ctx, at.onto, merged); err != nil {
		return err
	}
	if len(ruling.changes) == 0 {
		return nil
	}
	ruling.To = merged
	if err := s.mustStayReadable(ctx, ruling, at); err != nil {
		return err
	}
	if err := s.judge(ctx, ruling, terms); err != nil {
		return err
	}
	return s.commit(ctx, ruling)
}

func (s *stacker) admit(ctx context.Context, ruling *Ruling, at position) error {
	if s.site.Admit == nil {
		return nil
	}
	if cause := s.p.BrokenDependency(ruling.Task); cause != "" {
		return ruling.refusal(fault.Refused, queue.ReasonDependency, cause)
	}
	return s.site.Admit(ctx, ruling.Task, at.onto, at.ahead)
}

// combine returns a commit that makes the car's change at that position.
func (s *stacker) combine(ctx context.Context, ruling *Ruling, at position) (queue.Commit, error) {
	car := ruling.car
	if at.onto == car.From && car.To == car.Task.Result {
		return car.To, nil
	}
	combined, err := combine.Apply(ctx, s.p, combine.Change{Task: car.Task, From: car.From, To: car.To}, at.onto)
	ruling.warn(combined.Warnings...)
	ruling.isRegenerated = combined.IsRegenerated
	conflict, conflicts := errors.AsType[*git.ConflictError](err)
	if !conflicts {
		return combined.Commit, err
	}
	if err := s.mustNotAwaitCommit(ctx, car, conflict.Paths, at.onto); err != nil {
		return "", err
	}
	detail := fmt.Sprintf("it conflicts with %s in %s", s.site.Name, text.List(conflict.Paths))
	detail += strings.TrimPrefix(err.Error(), conflict.Error())
	return "", ruling.refusal(fault.Conflict, queue.ReasonConflict, detail)
}

// mustNotAwaitCommit fails if a conflict is only that the task builds on uncommitted work, which the branch lacks.
// Running the task again would not fix that, so it stays ready.
func (s *stacker) mustNotAwaitCommit(ctx context.Context, car Car, conflicts []verify.Path, onto queue.Commit) error {
	repo := s.p.Repo
	task := car.Task
	if task.Base == "" || task.State.Closed() {
		return nil
	}
	committed, err := repo.BelowSnapshots(ctx, queue.Commit(task.Base))
	if err != nil {
		return err
	}
	uncommitted, err := repo.Changes(ctx, committed, queue.Commit(task.Base))
	if err != nil {
		return err
	}
	since, err := repo.Changes(ctx, committed, onto)
	if err != nil {
		return err
	}
	awaited := git.Besides(git.Among(uncommitted, conflicts), git.Paths(since))
	if len(awaited) == 0 {
		return nil
	}
	return fault.New(fault.Conflict, "task %s builds on uncommitted work that is not on %s yet: %s",
		task.ID, s.site.Name, text.List(git.Paths(awaited))).
		Next("commit that work, then %s", advice.Do(advice.Merge, task.ID))
}

func (s *stacker) mustStayReadable(ctx context.Context, ruling *Ruling, at position) error {
	if at.sameAttributes && !git.TouchAttributes(ruling.changes) {
		return nil
	}
	why, err := whyUnreadable(ctx, s.p.Repo, ruling.car.To, ruling.To, ruling.changes)
	if err != nil {
		return err
	}
	if why == "" {
		return nil
	}
	return ruling.refusal(fault.Conflict, queue.ReasonConflict, fmt.Sprintf("on %s, %s", s.site.Name, why))
}

// judge puts the car's commit through the gate.
func (s *stacker) judge(ctx context.Context, ruling *Ruling, terms gate.Terms) error {
	task := ruling.Task
	s.runFor(task)
	terms.Branch = s.branch()
	evidence, err := gate.Run(ctx, s.r, cmp.Or(ruling.car.Before, ruling.From), ruling.To, terms)
	s.r.Record(task)
	if err != nil {
		return fmt.Errorf("task %s could not be judged on %s: %w", task.ID, s.site.Name, err)
	}
	ruling.Rechecked = s.r.HasRunCheck()
	held := holds.Of(evidence, terms.Grants)
	if len(evidence.Violations) > 0 {
		return s.refuseScope(ruling, evidence, holds.Summary(held))
	}
	if err := s.mustHaveWorkingHook(task, evidence, held); err != nil {
		return err
	}
	task.Update(evidence)
	if len(held) == 0 {
		return nil
	}
	how := "merged with"
	if ruling.isRegenerated {
		how = "with its shared files made again on"
	}
	detail := fmt.Sprintf("%s %s, %s", how, s.site.Name, holds.Summary(held))
	return ruling.refusal(holds.RuleFor(held[0].Reason).Exit, held[0].Reason, detail)
}

// refuseScope refuses a commit that breaks the task's scope, as the config of this branch has it.
func (s *stacker) refuseScope(ruling *Ruling, evidence queue.Evidence, summary string) error {
	task := ruling.Task
	detail := fmt.Sprintf("merged with %s, it would have %s", s.site.Name, summary)
	// git follows renames when it merges, so an edit can come out at a path that the delegate never touched.
	isElsewhere := func(path verify.Path) bool { return !slices.Contains(task.Changed, path) }
	if slices.ContainsFunc(evidence.Violations, isElsewhere) {
		return ruling.refusal(fault.Refused, queue.ReasonConflict, detail)
	}
	task.Violations = evidence.Violations
	task.ViolationCauses = evidence.ViolationCauses
	decision := gate.Held(queue.Hold{Reason: queue.ReasonViolation, Detail: detail})
	return &Refusal{Decision: decision, Task: task, Code: fault.Refused}
}

func (s *stacker) runFor(task *queue.Task) {
	s.r.SwitchTo(task.ID, s.p.Store.Log(task.ID, task.Number))
}

// commit makes the car's commit the user's own, with the trailers of its new evidence.
func (s *stacker) commit(ctx context.Context, ruling *Ruling) (err error) {
	if ruling.car.Message == nil {
		return nil
	}
	message, err := s.hookedMessage(ctx, ruling)
	if err != nil {
		return err
	}
	ruling.To, err = s.p.Repo.CommitAsUser(ctx, ruling.To, ruling.From, message)
	return err
}
