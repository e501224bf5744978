package advice

import "strings"

// Action is something that a user can do, by its command's name.
type Action string

// The actions that more fronts than the command line have.
const (
	Allow       Action = "queue allow"
	Cancel      Action = "queue cancel"
	ListAgents  Action = "agents list"
	ListTasks   Action = "queue list"
	Logs        Action = "queue logs"
	Merge       Action = "merge"
	OpenRequest Action = "pr open"
	Queue       Action = "queue add"
	Reject      Action = "reject"
	Restore     Action = "queue restore"
	Retry       Action = "queue retry"
	Review      Action = "review"
	Show        Action = "queue show"
	SyncRequest Action = "pr sync"
	Undo        Action = "undo"
	Verify      Action = "verify"
	Wait        Action = "queue wait"
	Why         Action = "queue why"
)

func (a Action) String() string { return a.In(Shell) }

// Field is part of a request, by its name in a task file or a tool call.
type Field string

// The fields that advice names.
const (
	Adapter         Field = "adapter"
	After           Field = "after"
	Agent           Field = "agent"
	AllowedPaths    Field = "allowed_paths"
	Attempt         Field = "attempt"
	Base            Field = "base"
	Batch           Field = "batch"
	BestOf          Field = "best_of"
	ChangeTests     Field = "change_tests"
	Checks          Field = "checks"
	Context         Field = "context"
	Deadline        Field = "deadline"
	DeniedPaths     Field = "denied_paths"
	Each            Field = "each"
	Fallback        Field = "fallback"
	Into            Field = "into"
	Issue           Field = "issue"
	IssuesLabelled  Field = "issues_labelled"
	Labels          Field = "labels"
	MaxTokens       Field = "max_tokens"
	MaxUSD          Field = "max_usd"
	Model           Field = "model"
	MustFailFirst   Field = "must_fail_first"
	NewBranch       Field = "branch"
	Only            Field = "only"
	Parent          Field = "parent"
	Paths           Field = "paths"
	Prompt          Field = "prompt"
	ReadOnly        Field = "readonly"
	Reason          Field = "reason"
	Repair          Field = "repair"
	Secret          Field = "secret"
	SkipChecks      Field = "skip_checks"
	Stage           Field = "stage"
	Target          Field = "target"
	Title           Field = "title"
	Tools           Field = "tools"
	Verifiers       Field = "verifiers"
	WithUncommitted Field = "with_uncommitted"
)

// Shell is the command line's wording. It is also that of stored text, and of a step that a front has no control for.
var Shell Wording = shell{}

type shell struct{}

var otherFlags = map[Field]string{
	AllowedPaths: "allow", Checks: "check", DeniedPaths: "deny", Labels: "label", Paths: "path", ReadOnly: "read-only",
	Tools: "tool", Verifiers: "verifier",
}

func (shell) Option(option Option) string {
	flag, isOther := otherFlags[option.Field]
	if !isOther {
		flag = strings.ReplaceAll(string(option.Field), "_", "-")
	}
	// The shell would expand a glob that is pasted bare.
	if strings.ContainsAny(option.Value, "*?") {
		option.Value = "'" + strings.ReplaceAll(option.Value, "'", `'\''`) + "'"
	}
	return strings.TrimSpace("--" + flag + " " + option.Value)
}

func (s shell) Step(step Step) string {
	command := strings.TrimSpace("glider " + string(step.Action) + " " + step.Subject)
	for _, option := range step.Options {
		command += " " + s.Option(option)
	}
	return "`" + command + "`"
}

func (s shell) Do(step Step) string {
	if step.Action == ListAgents || step.Action == ListTasks || step.Action == Show {
		return "see " + s.Step(step)
	}
	return "run " + s.Step(step)
}
