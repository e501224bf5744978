package mcp

import (
	"errors"
	"testing"

	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
)

func TestAdviceNamesToolsAndTheirFields(t *testing.T) {
	refusal := func(format string, args ...any) error { return fault.New(fault.Usage, "no").Next(format, args...) }
	for want, err := range map[string]error{
		"no\nNext: call status on k7fq":                        refusal("%s", advice.Do(advice.Why, "k7fq")),
		"no\nNext: see the tool list_agents":                   refusal("see %s%s", advice.ListAgents, advice.Either{Shell: "!"}),
		"no\nNext: name allowed_paths":                         refusal("name %s", advice.AllowedPaths.As("PATH")),
		"no\nNext: the tool merge on k7fq, with into: \"dev\"": refusal("%s", advice.On(advice.Merge, "k7fq", advice.Into.As("dev"))),
		"no\nNext: try `glider undo k7fq` in a shell":          refusal("try %s", advice.On(advice.Undo, "k7fq")),
		"no\nNext: fix --check.txt":                            refusal("fix %s", "--check.txt"),
		"bad: best_of is short":                                fault.New(fault.Usage, "bad: %w", fault.New(fault.Usage, "%s is short", advice.BestOf)),
		"odd\nNext: ask the user to run `glider doctor`":       errors.New("odd"),
	} {
		if got := explain(err); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
