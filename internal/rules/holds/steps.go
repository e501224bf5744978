package holds

import (
	"slices"

	"glider/internal/lib/advice"
	"glider/internal/lib/text"
	"glider/queue"
	"glider/verify"
)

// IsStopped reports whether the task has ended short of the gate's pass, and is still open.
func IsStopped(task *queue.Task) bool {
	return task.State == queue.Violation || task.State == queue.Failed || task.State == queue.NeedsAttention
}

// Grantable returns the rule of each hold of a stopped task that a grant would lift, the most pressing first.
func Grantable(task *queue.Task) (grantable []Rule) {
	if !IsStopped(task) {
		return nil
	}
	all := []Rule{RuleOf(task)}
	for _, hold := range Of(task.Evidence, GrantsOf(task)) {
		all = append(all, RuleFor(hold.Reason))
	}
	for _, rule := range all {
		isListed := slices.ContainsFunc(grantable, func(listed Rule) bool { return listed.Grant == rule.Grant })
		isFutile := rule.Grant == advice.Paths && task.ReadOnly
		if rule.Grant != "" && !isListed && !isFutile {
			grantable = append(grantable, rule)
		}
	}
	return grantable
}

// Widens reports whether the rule's grant names paths, tools or hosts. Any other accepts what the gate has found.
func (r Rule) Widens() bool {
	return r.Grant == advice.Paths || r.Grant == advice.Tools || r.Grant == advice.Connect
}

// LiftedBy returns all that a grant would accept of a task, for the user to read first.
func LiftedBy(grant advice.Field, task *queue.Task) []string {
	// Their hold's detail spells out only the first few.
	if grant == advice.ChangeTests {
		return append([]string{}, UnacceptedTests(task.Evidence, GrantsOf(task))...)
	}
	if grant == advice.LargeFile {
		return Names(UnacceptedLargeFiles(task.Evidence, GrantsOf(task)))
	}
	findings := []string{}
	for _, hold := range Of(task.Evidence, GrantsOf(task)) {
		if RuleFor(hold.Reason).Grant == grant {
			findings = append(findings, hold.Detail)
		}
	}
	return findings
}

// Steps returns what moves a stopped task on, the likeliest first: the steps of its reason, and a grant for each hold.
func Steps(task *queue.Task) []advice.Step {
	next := RuleOf(task).Next
	if next == nil {
		next = fixSteps
	}
	steps := next(task)
	for _, rule := range Grantable(task) {
		// The steps of those reasons spell out the paths, the tools and the hosts.
		if rule.Widens() {
			continue
		}
		// The last step is the last resort, as a rule to reject the task.
		steps = slices.Insert(steps, len(steps)-1, advice.On(advice.Allow, task.ID, rule.Grant.As("")))
	}
	return steps
}

// actions returns steps that need nothing but the task.
func actions(all ...advice.Action) func(*queue.Task) []advice.Step {
	return func(task *queue.Task) []advice.Step { return advice.Every(task.ID, all...) }
}

func fixSteps(task *queue.Task) []advice.Step {
	if len(task.Changed) == 0 {
		return advice.Every(task.ID, advice.Logs, advice.Retry, advice.Reject)
	}
	return []advice.Step{
		advice.On(advice.Review, task.ID),
		advice.Saying(task.ID, "TEXT"),
		advice.On(advice.Retry, task.ID),
		advice.On(advice.Reject, task.ID),
	}
}

// takeBackSteps are for a part of the change that the delegate can take back, if the user does not accept it.
func takeBackSteps(reply string) func(*queue.Task) []advice.Step {
	return func(task *queue.Task) []advice.Step {
		return []advice.Step{
			advice.On(advice.Review, task.ID),
			advice.Saying(task.ID, reply),
			advice.On(advice.Reject, task.ID),
		}
	}
}

func conflictSteps(task *queue.Task) []advice.Step {
	return []advice.Step{
		advice.Saying(task.ID, "Resolve the conflicts"),
		advice.On(advice.Retry, task.ID),
		advice.On(advice.Reject, task.ID),
	}
}

func blamelessSteps(task *queue.Task) []advice.Step {
	return []advice.Step{
		advice.Check.With(),
		advice.On(advice.Review, task.ID),
		advice.On(advice.Verify, task.ID),
		advice.On(advice.Merge, task.ID, advice.SkipChecks.As(""), advice.Reason.As("TEXT")),
	}
}

// setupSteps keep the work, if there is any. The fault is the project's, or else one for the delegate to mend.
func setupSteps(task *queue.Task) []advice.Step {
	if task.Result == "" {
		return advice.Every(task.ID, advice.Retry, advice.Logs, advice.Reject)
	}
	return []advice.Step{
		advice.On(advice.Logs, task.ID),
		advice.On(advice.Verify, task.ID),
		advice.Saying(task.ID, "TEXT"),
		advice.On(advice.Reject, task.ID),
	}
}

func questionSteps(task *queue.Task) []advice.Step {
	return []advice.Step{advice.Saying(task.ID, "ANSWER"), advice.On(advice.Reject, task.ID)}
}

func toolSteps(task *queue.Task) []advice.Step {
	return []advice.Step{grantOfDenied(task), advice.Saying(task.ID, "TEXT"), advice.On(advice.Verify, task.ID)}
}

// grantOfDenied grants every tool and host that the delegate was denied.
func grantOfDenied(task *queue.Task) advice.Step {
	grant := advice.On(advice.Allow, task.ID)
	for _, tool := range task.DeniedTools {
		grant.Options = append(grant.Options, advice.Tools.As(text.Inline(tool)))
	}
	for _, host := range task.DeniedHosts {
		grant.Options = append(grant.Options, advice.Connect.As(text.Inline(string(host))))
	}
	return grant
}

// accountSteps start with the gate if the account that stopped was a verifier's.
func accountSteps(task *queue.Task) []advice.Step {
	if len(task.Verdicts) > 0 {
		return advice.Every(task.ID, advice.Verify, advice.Retry, advice.Reject)
	}
	return advice.Every(task.ID, advice.Retry, advice.Logs, advice.Reject)
}

func budgetSteps(task *queue.Task) []advice.Step {
	onTask := advice.Every(task.ID, advice.Verify, advice.Retry, advice.Reject)
	return append([]advice.Step{advice.Budget.With()}, onTask...)
}

// HasPartInScope reports whether a violation has changes that may land without the rest.
func HasPartInScope(task *queue.Task) bool {
	return task.State == queue.Violation && len(task.Violations) < len(task.Changed) && !task.ReadOnly
}

func violationSteps(task *queue.Task) []advice.Step {
	steps := advice.Every(task.ID, advice.Review)
	if HasPartInScope(task) {
		steps = append(steps, advice.On(advice.Merge, task.ID, advice.InScopeOnly.As("")))
	}
	return append(steps, grantOrRetry(task), advice.On(advice.Reject, task.ID))
}

// grantOrRetry offers a grant only if it is short, and would lift every violation.
func grantOrRetry(task *queue.Task) advice.Step {
	const mostSpelt = 3
	grant := advice.On(advice.Allow, task.ID)
	for _, path := range task.Violations {
		// This also refuses a name with * or ?, which as a grant would be a glob.
		_, err := verify.ParsePath(string(path))
		cause := task.ViolationCauses[path]
		isGrantable := cause == verify.OutsideScope || cause == verify.ProtectedPath
		if err != nil || !isGrantable || len(task.Violations) > mostSpelt {
			return advice.On(advice.Retry, task.ID)
		}
		grant.Options = append(grant.Options, advice.Paths.As(string(path)))
	}
	return grant
}
