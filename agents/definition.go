package agents

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"glider/verify"
)

const inherit = "inherit"

// definition is what one file says, and what is wrong with it.
type definition struct {
	agent    Agent
	namedAt  place
	problems []Problem
	// isNoAgent marks a file that claims no name, such as a README.
	isNoAgent bool
}

func newDefinition(path string) *definition {
	return &definition{namedAt: startOf(path), agent: Agent{
		Name: stem(path), Model: inherit, Path: path,
		AllowedPaths: []verify.Pattern{}, Checks: []string{}, Shadows: []string{},
	}}
}

func (d *definition) fail(at place, format string, args ...any) {
	d.problems = append(d.problems, at.problem(Error, format, args...))
}

func (d *definition) warn(at place, format string, args ...any) {
	d.problems = append(d.problems, at.problem(Warning, format, args...))
}

// defect returns the first problem that makes the definition unusable, or nil.
func (d *definition) defect() *Problem {
	if i := slices.IndexFunc(d.problems, func(p Problem) bool { return p.Severity == Error }); i >= 0 {
		return &d.problems[i]
	}
	return nil
}

// refuse fails a file whose fields cannot be read. It still claims its name, so that no weaker file is used instead.
func (d *definition) refuse(at place, reason, content string) {
	d.fail(at, "%s", reason)
	d.agent.Name = cmp.Or(salvageName(content), d.agent.Name)
}

// salvageName looks for a name among the first run of keys, since a prompt or a nested table may have one too.
func salvageName(content string) string {
	margin := -1
	for line := range strings.Lines(strings.TrimPrefix(content, "\uFEFF")) {
		written, value, isKey := cutKey(strings.TrimFunc(line, isBlank))
		if margin < 0 && isKey {
			margin = len(indentOf(line))
		}
		switch {
		case margin < 0 || len(indentOf(line)) > margin:
		case keyOf(written) == keyName:
			return looseText(value)
		case isFence(line) || isCodeFence(line) || strings.HasPrefix(line, "["):
			return ""
		}
	}
	return ""
}

// apply fills the agent from a file's fields.
func (d *definition) apply(fields []field) {
	d.agent.ReadOnly = d.isReadOnly(fields)
	first := map[key]field{}
	for _, f := range fields {
		if earlier, isRepeat := first[f.key()]; !isRepeat {
			first[f.key()] = f
		} else if f.key().isKnown() {
			d.reportRepeat(f, earlier)
		}
		d.set(f)
	}
	for _, f := range fields {
		meant, isTypo := f.key().typoOf()
		if _, isSet := first[meant]; isTypo && meant.restricts() {
			d.fail(f.place, "unknown key %q; did you mean %q?", f.written, spellingOf[meant])
		} else if isTypo && !isSet {
			d.warn(f.place, "unknown key %q is ignored; did you mean %q?", f.written, spellingOf[meant])
		}
	}
	if d.agent.Description == "" {
		d.warn(startOf(d.agent.Path), "there is no description; add one that says when to use this agent")
	}
}

func (d *definition) reportRepeat(f, earlier field) {
	const repeated = "%s is already set on line %d; keep one of the two"
	if f.key() == keyAllowedPaths || f.key() == keyChecks {
		d.fail(f.place, repeated, spellingOf[f.key()], earlier.line)
	} else {
		d.warn(f.place, repeated, spellingOf[f.key()], earlier.line)
	}
}

func (d *definition) set(f field) {
	switch f.key() {
	case keyName:
		d.agent.Name, d.namedAt = cmp.Or(d.oneLine(f), d.agent.Name), f.place
	case keyDescription:
		d.agent.Description = d.description(f)
	case keyModel:
		// Copilot allows a list of fallbacks.
		if models := f.items(); len(models) > 0 {
			d.agent.Model = cmp.Or(d.oneLine(models[0]), inherit)
		}
	case keyAdapter:
		d.agent.Adapter = d.oneLine(f)
	case keyIsBackground, keyBackground:
		var ok bool
		d.agent.IsBackground, ok = f.boolean()
		if !ok {
			d.warn(f.place, "%s is neither true nor false, and counts as false; write one of the two", f.written)
		}
	case keyAllowedPaths:
		d.agent.AllowedPaths = d.allowedPaths(f)
	case keyChecks:
		d.agent.Checks = d.checks(f)
	case keyInstructions:
		d.agent.Prompt = cmp.Or(d.agent.Prompt, d.prose(f))
	default:
	}
}

func (d *definition) oneLine(f field) string {
	value, isText := f.text()
	if !isText || strings.ContainsFunc(value, unicode.IsControl) {
		d.fail(f.place, "%s must be one line of text; write it on one line, in quotes", f.written)
	}
	first, _, _ := strings.Cut(value, "\n")
	return first
}

func (d *definition) prose(f field) string {
	value, isText := f.text()
	if !isText {
		d.warn(f.place, "%s is not text and is ignored; put it in quotes", f.written)
	}
	return value
}

func (d *definition) description(f field) string {
	if f.value.Style == 0 && f.value.LineComment != "" {
		d.warn(f.place, "%q is a comment, not part of the description; put the description in quotes to keep it",
			excerpt(f.value.LineComment))
	}
	return d.prose(f)
}

func (d *definition) allowedPaths(f field) []verify.Pattern {
	paths, isListed := []verify.Pattern{}, map[verify.Pattern]bool{}
	items := f.items()
	if len(items) == 0 && !d.agent.ReadOnly {
		d.fail(f.place, `%s is empty; list a path, remove the key, or make the agent read-only`, f.written)
	}
	for _, item := range items {
		value, isText := item.text()
		if !isText || strings.Trim(value, quotes) != value {
			d.fail(item.place, `%s must be a list of paths, such as ["src", "docs"]`, f.written)
			continue
		}
		parts := []string{value}
		if f.value.Kind == yaml.ScalarNode {
			parts = strings.FieldsFunc(value+",", func(r rune) bool { return r == ',' || r == '\n' })
		}
		if len(parts) == 0 {
			parts = []string{""}
		}
		for _, part := range parts {
			pattern, err := verify.ParsePattern(part)
			if err != nil {
				d.fail(item.place, "%s: %v", f.written, err)
			} else if !isListed[pattern] {
				paths = append(paths, pattern)
				isListed[pattern] = true
			}
		}
	}
	return paths
}

func (d *definition) checks(f field) []string {
	commands := []string{}
	for _, item := range f.items() {
		// YAML takes the "!" of "! grep TODO" for a tag, and without it the check means the opposite.
		if command, _ := item.text(); command == "" || item.value.Style&yaml.TaggedStyle != 0 {
			d.fail(item.place, "each of %s must be one command; put it in quotes", f.written)
		} else {
			commands = append(commands, command)
		}
	}
	return commands
}
