package main

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"glider/internal/engine/tasks"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/ops"
	"glider/queue"
)

// taskFlags are the flags of `queue add` and `delegate`.
func taskFlags() []cli.Flag {
	return []cli.Flag{
		listFlag("allow", "a file, folder or quoted glob `PATH` that the task may change"),
		listFlag("deny", "a `PATH` or glob inside the allowed ones that it may not"),
		switchFlag("read-only", "any change is a violation", "readonly"),
		listFlag("check", "a `COMMAND` that the result must pass, on top of the config's"),
		textFlag("must-fail-first",
			"a `COMMAND` that must pass on the result, and fail on the start with only the task's test files"),
		switchFlag("may-change-tests", "accept a result that deletes or skips tests, or edits what defines a check"),
		listFlag("verifier", "a read-only `AGENT` that must pass the result"),
		textFlag("adapter", "what runs the task: the `NAME` of an agent CLI, shell, or an adapter from the config"),
		textFlag("model", "the `MODEL` that the CLI should use"),
		switchFlag("auto", "choose the agent by its description, and the adapter by the config's routes"),
		switchFlag("private", "never give the task to a hosted model"),
		&cli.IntFlag{
			Name: "repair", Usage: "send a failed check, a violation or weakened tests back to the delegate up to `N` times",
		},
		listFlag("fallback", "an `ADAPTER` to try after a failure"),
		listFlag("best-of", "give the task to each of these `ADAPTERS`, separated by commas, and rank the results"),
		&cli.Int64Flag{Name: "max-tokens", Usage: "start no further attempt after `N` tokens", DefaultText: "the config's"},
		&cli.Float64Flag{Name: "max-usd", Usage: "the same, in `DOLLARS`", DefaultText: "the config's"},
		textFlag("priority", "its `LEVEL` in line: critical, high, normal or low"),
		listFlag("after", "start from the results of these task `IDS`, separated by commas"),
		textFlag("parent", "the `ID` of the task that caused this one (default: $GLIDER_PARENT)"),
		listFlag("label", "run only on a cluster worker that has this `LABEL`"),
		switchFlag("exclusive", "run with nothing else running"),
		textFlag("timeout", "stop the delegate after `DURATION`, such as 10m"),
		textFlag("deadline", "mark the task overdue after `WHEN`, such as 2h or 2030-01-31"),
		listFlag("context", "a `FILE` to put in the briefing"),
		textFlag("answer-format", "`TEXT` that says how to answer", "output-format"),
		listFlag("decision", "`TEXT` of a decision that is already made"),
		listFlag("prohibit", "`TEXT` of something that the delegate must not do"),
		listFlag("question", "`TEXT` of a question left to the delegate"),
		textFlag("base", "start from `REV`, not from the branch's tip"),
		switchFlag("with-uncommitted", "start from your files as they are now"),
		textFlag("title", "`TEXT` that names the task, and is its commit's subject"),
		textFlag("each", "queue a task for each tracked file or folder that `GLOB` matches; {} stands for it"),
		textFlag("each-line", "the same for each line of `FILE`, or of stdin for -"),
		textFlag("issue", "take the goal from the issue with this `NUMBER` or address; a prompt adds to it"),
		textFlag("issues-labelled", "queue a task for each open issue that has `LABEL` and no task yet", "issues-labeled"),
		textFlag("batch", "put the tasks in the batch `NAME`"),
		switchFlag("dry-run", "show what would be queued, and queue nothing"),
		textFlag("file", "read the task from `FILE`; flags add to it"),
		jsonFlag(),
	}
}

func (a *app) draft(c *cli.Context, client *ops.Client) (tasks.Draft, error) {
	r, err := a.request(c)
	if err != nil {
		return tasks.Draft{}, err
	}
	fromRoot := client.RepoPatterns
	if hasItems(c) {
		fromRoot = client.ItemPatterns
	}
	r.AllowedPaths = append(r.AllowedPaths, fromRoot(c.StringSlice("allow")...)...)
	r.DeniedPaths = append(r.DeniedPaths, fromRoot(c.StringSlice("deny")...)...)
	r.ReadOnly, r.Exclusive = r.ReadOnly || c.Bool("read-only"), r.Exclusive || c.Bool("exclusive")
	r.Auto, r.Private, r.Repair = r.Auto || c.Bool("auto"), r.Private || c.Bool("private"),
		cmp.Or(c.Int("repair"), r.Repair)
	r.MaxTokens, r.MaxUSD = cmp.Or(c.Int64("max-tokens"), r.MaxTokens), cmp.Or(c.Float64("max-usd"), r.MaxUSD)
	r.Fallback, r.BestOf = append(r.Fallback, c.StringSlice("fallback")...), append(r.BestOf, c.StringSlice("best-of")...)
	r.MayChangeTests, r.MustFailFirst = r.MayChangeTests || c.Bool("may-change-tests"),
		cmp.Or(c.String("must-fail-first"), r.MustFailFirst)
	r.Parent = cmp.Or(queue.ID(c.String("parent")), r.Parent)
	for flag, field := range map[string]*string{
		"adapter": &r.Adapter, "model": &r.Model, "deadline": &r.Deadline, "answer-format": &r.AnswerFormat, "base": &r.Base,
		"title": &r.Subject, "batch": &r.Batch,
	} {
		*field = cmp.Or(c.String(flag), *field)
	}
	for flag, field := range map[string]*[]string{
		"check": &r.Checks, "verifier": &r.Verifiers, "decision": &r.FixedDecisions, "prohibit": &r.Prohibitions,
		"question": &r.OpenQuestions,
	} {
		*field = append(*field, c.StringSlice(flag)...)
	}
	for _, ids := range c.StringSlice("after") {
		r.After = append(r.After, queue.ID(ids))
	}
	for _, label := range c.StringSlice("label") {
		r.Labels = append(r.Labels, queue.Label(label))
	}
	for _, typed := range c.StringSlice("context") {
		file := string(fromRoot(typed)[0])
		if !filepath.IsLocal(file) || client.IsBare() {
			file, _ = filepath.Abs(a.file(typed))
		}
		r.Context = append(r.Context, file)
	}
	if c.IsSet("priority") {
		if err := r.Priority.UnmarshalText([]byte(c.String("priority"))); err != nil {
			return tasks.Draft{}, fault.New(fault.Usage, "%w", err)
		}
	}
	timeout, err := duration(c, "timeout")
	r.Timeout = cmp.Or(timeout, r.Timeout)
	return tasks.Draft{
		Request: r, Issue: c.String("issue"), WithUncommitted: c.Bool("with-uncommitted"),
		Delegated: c.Command.Name == "delegate",
	}, err
}

// request reads the agent and the prompt, from the arguments or from --file.
func (a *app) request(c *cli.Context) (request queue.Request, err error) {
	args := c.Args().Slice()
	for _, flag := range []string{"issue", "issues-labelled"} {
		if c.IsSet(flag) && c.String(flag) == "" {
			return request, fault.New(fault.Usage, "--%s is empty", flag).Next("give it a value, or leave it out")
		}
	}
	if c.IsSet("file") {
		if err := wantArgs(c, 0, 1); err != nil {
			return request, err
		}
		file := a.file(c.String("file"))
		if c.String("file") == "-" {
			file = "/dev/stdin"
		}
		request, err = tasks.ReadFile(file)
		request.Agent = cmp.Or(c.Args().First(), request.Agent)
		return request, err
	}
	if len(args) == 0 && (c.IsSet("issue") || c.IsSet("issues-labelled")) {
		return request, nil
	}
	if err := wantArgs(c, 1, 2); err != nil {
		return request, err
	}
	if len(args) == 2 {
		request.Agent = args[0]
	}
	request.Prompt, err = textOrStdin(args[len(args)-1])
	return request, err
}

func textOrStdin(arg string) (string, error) {
	if arg != "-" {
		return arg, nil
	}
	read, err := text.Read(os.Stdin, tasks.MaxPrompt)
	if err != nil {
		return "", fault.New(fault.Usage, "the prompt on stdin: %w", err).Next("pass a large or binary file with --context")
	}
	return read, nil
}
