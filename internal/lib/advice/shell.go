package advice

import (
	"strings"

	"github.com/kballard/go-shellquote"
)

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
	Reply       Action = "queue reply"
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

// The actions that only the command line has.
const (
	Budget        Action = "budget"
	Check         Action = "check"
	ClusterStatus Action = "cluster status"
	Doctor        Action = "doctor"
	FollowLog     Action = "queue logs -f"
	GitCommit     Action = "git commit"
	GitShow       Action = "git show"
	Reap          Action = "queue reap"
	ServeCluster  Action = "cluster serve"
	Work          Action = "work"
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
	Connect         Field = "connect"
	Context         Field = "context"
	Deadline        Field = "deadline"
	DeniedPaths     Field = "denied_paths"
	Drain           Field = "drain"
	Each            Field = "each"
	Fallback        Field = "fallback"
	InScopeOnly     Field = "in_scope_only"
	Into            Field = "into"
	Issue           Field = "issue"
	IssuesLabelled  Field = "issues_labelled"
	Labels          Field = "labels"
	LargeFile       Field = "large_file"
	MaxTokens       Field = "max_tokens"
	MaxUSD          Field = "max_usd"
	Message         Field = "message"
	Model           Field = "model"
	MustFailFirst   Field = "must_fail_first"
	NATS            Field = "nats"
	NewBranch       Field = "branch"
	Only            Field = "only"
	Parent          Field = "parent"
	Paths           Field = "paths"
	Prompt          Field = "prompt"
	ReadOnly        Field = "readonly"
	Reason          Field = "reason"
	Repair          Field = "repair"
	Secret          Field = "secret"
	Since           Field = "since"
	SkipChecks      Field = "skip_checks"
	Stage           Field = "stage"
	Target          Field = "target"
	Title           Field = "title"
	Tools           Field = "tools"
	Verifiers       Field = "verifiers"
	WaitForLimits   Field = "wait_for_limits"
	Watch           Field = "watch"
	WithUncommitted Field = "with_uncommitted"
)

// Shell is the command line's wording. It is also that of stored text, and of a step that a front has no control for.
var Shell Wording = shell{}

// Typed is Shell with no backticks around a command, for a line that holds only next steps, and for JSON.
var Typed Wording = shell{isBare: true}

// Commands returns next steps as they are typed.
func Commands[T Term](steps []T) (commands []string) {
	for _, step := range steps {
		commands = append(commands, step.In(Typed))
	}
	return commands
}

type shell struct{ isBare bool }

var otherFlags = map[Field]string{
	AllowedPaths: "allow", Checks: "check", DeniedPaths: "deny", Labels: "label", Paths: "path", ReadOnly: "read-only",
	Tools: "tool", Verifiers: "verifier",
}

func (shell) Option(option Option) string {
	flag, isOther := otherFlags[option.Field]
	if !isOther {
		flag = strings.ReplaceAll(string(option.Field), "_", "-")
	}
	if option.Value == "" {
		return "--" + flag
	}
	return "--" + flag + " " + quote(option.Value)
}

// quote makes a value one word. A glob goes in quotes, which read better than backslashes.
func quote(value string) string {
	if strings.ContainsAny(value, "*?") {
		return "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
	}
	return shellquote.Join(value)
}

func (s shell) Step(step Step) string {
	command := strings.TrimSpace(string(step.Action) + " " + step.Subject)
	if step.Action != GitCommit && step.Action != GitShow {
		command = "glider " + command
	}
	if step.Text != "" {
		command += " " + quote(step.Text)
	}
	for _, option := range step.Options {
		command += " " + s.Option(option)
	}
	if s.isBare {
		return command
	}
	return "`" + command + "`"
}

func (s shell) Do(step Step) string {
	if step.Action == ListAgents || step.Action == ListTasks || step.Action == Show {
		return "see " + s.Step(step)
	}
	return "run " + s.Step(step)
}
