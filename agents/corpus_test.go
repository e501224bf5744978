package agents

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// corpusDir holds other people's agent files, which are not part of this repository.
const corpusDir = "../../shared/agent-files"

var vendorFolder = regexp.MustCompile(`\.(cursor|claude|codex|gemini|opencode|github)/.*`)

func TestRealFilesGiveTheirExpectedValues(t *testing.T) {
	table, err := os.ReadFile(filepath.Join(corpusDir, "expected.tsv"))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("%s is absent: the corpus of real agent files is kept outside the repository", corpusDir)
	}
	must(t, err)
	for _, row := range strings.Split(strings.TrimRight(string(table), "\n"), "\n")[1:] {
		cells := strings.Split(row, "\t")
		t.Run(cells[0], func(t *testing.T) {
			c, path := discoverCorpusFile(t, cells[0])
			if cells[1] == "not-an-agent" {
				wantNames(t, c)
				return
			}
			got := find(t, c, cells[1])
			description := []rune(strings.Join(strings.Fields(got.Description), " "))
			start := strings.TrimSpace(string(description[:min(40, len(description))]))
			if got.Path != path || got.Name != cells[1] || got.ReadOnly != (cells[2] == "true") ||
				got.Model != cmp.Or(cells[3], "inherit") || start != cells[4] || got.Prompt == "" {
				t.Errorf("got %s, %q, %v, %q, %q and a prompt of %d bytes; want %q",
					got.Path, got.Name, got.ReadOnly, got.Model, start, len(got.Prompt), cells[1:])
			}
		})
	}
}

// discoverCorpusFile puts one file in a project of its own, with the Codex config that may describe it.
func discoverCorpusFile(t *testing.T, source string) (c Catalog, path string) {
	t.Helper()
	target := vendorFolder.FindString(source)
	if target == "" {
		target = ".claude/agents/" + filepath.Base(source)
	}
	content, err := os.ReadFile(filepath.Join(corpusDir, source))
	must(t, err)
	contents := files{target: string(content)}
	config, err := os.ReadFile(filepath.Join(corpusDir, filepath.Dir(source), "../config.toml"))
	if err == nil {
		contents[".codex/config.toml"] = string(config)
	}
	root := tree(t, contents)
	return Discover(root, ""), filepath.Join(root, target)
}
