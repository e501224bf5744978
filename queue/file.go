package queue

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"glider/internal/lib/text"
	"glider/internal/lib/yamlform"
)

// FormatVersion is the version of the queue that this release writes, and the newest that it reads.
const FormatVersion = 3

// strayHeader finds the keys of a header that a title, a code fence or a missing first line has pushed into the prompt.
var strayHeader = text.Pattern(`(?m)(?:\A\s*|^---+[ \t]*\n\s*)(agent|adapter|model|allowed_paths|denied_paths|readonly|checks|verifiers|priority|after|timeout):`)

// isRule reports whether a line is three or more dashes.
// An indented one is not, so a --- inside a YAML block stays text.
func isRule(line string) bool {
	dashes := strings.TrimRight(strings.TrimSuffix(line, "\n"), " \t")
	return len(dashes) >= 3 && strings.Trim(dashes, "-") == ""
}

func splitHeader(file string) (header, body string, err error) {
	opening, rest, _ := strings.Cut(strings.TrimLeft(file, " \t\n\f\r"), "\n")
	if !isRule(opening) {
		return "", file, nil
	}
	length := 0
	for line := range strings.Lines(rest) {
		if isRule(line) {
			// Blank lines stand in for the opening, so that YAML's line numbers are the file's.
			return strings.Repeat("\n", strings.Count(file[:len(file)-len(rest)], "\n")) +
				rest[:length], rest[length+len(line):], nil
		}
		length += len(line)
	}
	return "", "", errors.New("the header has no closing line; add a line of --- before the prompt")
}

// ParseRequest reads a hand-written task: an optional YAML header between lines of ---, then the prompt.
func ParseRequest(file string) (Request, error) {
	header, body, err := splitHeader(file)
	if err != nil {
		return Request{}, err
	}
	if stray := strayHeader().FindStringSubmatchIndex(file); stray != nil && body == file {
		return Request{}, fmt.Errorf("line %d: %s is outside a header, so it would be part of the prompt; "+
			"start the file with a line of ---, then the keys, then another ---",
			1+strings.Count(file[:stray[2]], "\n"), file[stray[2]:stray[3]])
	}
	var written struct {
		Request      `yaml:",inline"`
		HeaderPrompt string `yaml:"prompt"`
	}
	if err := yamlform.Decode(header, &written); err != nil {
		return Request{}, err
	}
	body = strings.TrimSpace(body)
	if body != "" && written.HeaderPrompt != "" {
		return Request{}, errors.New("there is a prompt in the header and another below it; remove one")
	}
	written.Prompt = strings.TrimSpace(written.HeaderPrompt) + body
	return written.Request, nil
}

// Encode returns the task's file.
func Encode(task *Task) ([]byte, error) {
	header, err := yamlform.Encode(task)
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(nil, "---\nformat: %d\n%s---\n%s\n", FormatVersion, header, task.Prompt), nil
}

// Decode reads a file that Encode wrote.
func Decode(file []byte) (*Task, error) {
	header, body, err := splitHeader(string(file))
	if err != nil {
		return nil, err
	}
	var stored struct {
		Format int `yaml:"format"`
		Task   `yaml:",inline"`
	}
	err = yaml.Unmarshal([]byte(header), &stored)
	if stored.Format > FormatVersion {
		return nil, fmt.Errorf("it has format %d, and this Glider reads format %d; upgrade Glider",
			stored.Format, FormatVersion)
	}
	if err != nil {
		return nil, err
	}
	task := &stored.Task
	if !task.ID.Valid() || !slices.Contains(States(), task.State) {
		return nil, fmt.Errorf("the header has no valid id and state (found %q and %q)", task.ID, task.State)
	}
	task.Prompt = strings.TrimSuffix(body, "\n")
	migrate(task, stored.Format)
	return task, nil
}
