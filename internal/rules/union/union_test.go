package union

import (
	"strings"
	"testing"

	"glider/verify"
)

const conflict = "a conflict"

// In these texts a bar ends a line.
func TestJoin(t *testing.T) {
	const (
		root = "- role: admin|  name: root|  active: true|"
		ann  = "- role: guest|  name: ann|  active: true|"
		bob  = "- role: guest|  name: bob|  active: true|"
		cy   = "- role: owner|  name: cy|  active: false|"
	)
	for _, c := range []struct{ name, base, ours, theirs, want string }{
		{"lines at the end", "a|", "a|b|", "a|c|", "a|b|c|"},
		{"lines at the start", "a|", "b|a|", "c|a|", "b|c|a|"},
		{"entries that begin and end alike", root, root + ann, root + bob, root + ann + bob},
		{"entries on either side of one like them", "h|m|t|", "h|m|t|g|m|t|", "h|m|a|h|m|t|", "h|m|a|h|m|t|g|m|t|"},
		{"objects in JSON", "[| {|  a| }|]|", "[| {|  a| },| {|  b| }|]|", "[| {|  a| },| {|  c| }|]|",
			"[| {|  a| },| {|  b| },| {|  c| }|]|"},
		{"paragraphs", "a|", "a||b|x|", "a||c|x|", "a||b|x||c|x|"},

		{"the same entry", root, root + ann, root + ann, root + ann},
		{"an entry that the branch has among others", root, root + cy + ann + bob, root + ann, root + cy + ann + bob},
		{"an entry that only begins as another", "", "x|- a|  b|", "y|- a|", "x|- a|  b|y|- a|"},
		{"an entry that is the start of another", "x|", "x|- a|  b|", "x|- a|", "x|- a|  b|- a|"},
		{"a field that a new entry has too", "- a|", "- a|- b|  on|", "- a|  on|", "- a|  on|- b|  on|"},
		{"the same rewording", "a|b|c|", "A|b|c|d|", "A|b|c|e|", "A|b|c|d|e|"},

		{"a field stays with its entry", root, root + ann, root + "  age: 3|", root + "  age: 3|" + ann},
		{"a key stays in its section", "[a]|x|", "[a]|x||[b]|y|", "[a]|x|z|", "[a]|x|z||[b]|y|"},
		{"both add a section of one name", "[a]|x|", "[a]|x||[b]|y|", "[a]|x||[b]|z|", conflict},
		{"both write over a blank line", "- a||", "- a|- b|", "- a|- c|", "- a|- b|- c|"},
		{"both write over one of two", "## U|||## 1|", "## U|- a||## 1|", "## U|- b||## 1|", "## U|- a|- b||## 1|"},
		{"a field and an entry from each", "- a|", "- a|  x|- b|", "- a|  y|- c|", conflict},
		{"a field after a deleted entry", root + ann, root, root + ann + "  age: 3|", conflict},
		{"a field inside a deleted entry", "h|w|t|h|x|t|", "h|w|t|", "h|w|t|h|x|e|t|", conflict},
		{"a field taken from a deleted entry", "h|w|t|h|x|t|", "h|w|t|", "h|w|t|h|x|", conflict},
		{"a key after a deleted section", "[a]|x||[b]|y|", "[a]|x|", "[a]|x||[b]|y|z|", conflict},
		{"a field of an entry that was reworded above a new one", "h|x|t|", "h|X|t|h|y|t|", "h|x|T|", conflict},
		{"a reworded line that a new entry has too", "h|x|t|", "H|x|t|", "h|y|t|h|x|t|", conflict},
		{"a deleted line that a new entry has too", "h|x|t|", "h|x|t|h|y|t|", "h|x|", conflict},
		{"a reworded field that a new entry has too", "- a|  on|", "- a|  on|- b|  on|", "- a|  off|", "- a|  off|- b|  on|"},

		{"a deleted line stays deleted", "a|b|", "a|", "a|b|c|", "a|c|"},
		{"a reworded line stays reworded", "a|b|", "a|B|", "a|b|c|", "a|B|c|"},
		{"neighbours are reworded", "a|b|", "A|b|", "a|B|", "A|B|"},
		{"a line is reworded twice", "a|b|", "a|B|", "a|bb|", conflict},
		{"a line is reworded and deleted", "a|b|", "a|B|", "a|", conflict},
		{"a line is moved and deleted", "a|b|c|", "b|c|a|", "b|c|", conflict},
		{"a line is moved to two places", "a|b|c|d|e|", "b|c|a|d|e|", "b|c|d|e|a|", conflict},
		{"a line among deleted ones", "a|b|c|", "a|b|x|c|", "a|", conflict},

		{"a line is taken from between new ones", "h|2|", "h|1|2|3|", "h|", "h|1|3|"},
		{"an entry is taken from between new ones", root + ann, root + cy + ann + bob, root, root + cy + bob},
		{"a line is taken with its blank line", "h||x||v|", "h||x|y||v|", "h||v|", "h|y||v|"},
		{"neighbouring paragraphs are taken", "a||b||c||d|", "a||c||d|", "a||b||d|", "a||d|"},

		{"a line stays under its heading", "## A|- a|", "## A|- a||## B|- b|", "## A|- a|- c|", "## A|- a|- c||## B|- b|"},
		{"both open a section", "# Log||## 1|", "# Log||## Unreleased||- a||## 1|", "# Log||## Unreleased||- b||## 1|",
			"# Log||## Unreleased||- a|- b||## 1|"},
		{"both open a section with one of their own", "## 1|", "## Unreleased|### Added|- a||## 1|",
			"## Unreleased|### Fixed|- b||## 1|", "## Unreleased|### Added|- a||### Fixed|- b||## 1|"},
		{"both open two sections", "## 1|", "### Added||- a||### Fixed||- f||## 1|", "### Added||- b||### Fixed||- g||## 1|",
			"### Added||- a|- b||### Fixed||- f|- g||## 1|"},
		{"both extend a section and open the next", "- o|", "- o|- a||### Fixed|- f|", "- o|- b||### Fixed|- g|",
			"- o|- a|- b||### Fixed|- f|- g|"},
		{"one would land under the other's heading", "- o|", "- o|- a|## X|- f|", "- o|- b|## Y|- g|", conflict},
		{"entries that are alike in a new section", "x|", "x|## Added|h|a|", "x|## Added|h|b|", "x|## Added|h|a|h|b|"},
		{"entries that are headings", "x|", "x|## Note|- a|", "x|## Note|- b|", "x|## Note|- a|## Note|- b|"},
		{"both start a changelog", "", "# Changelog|Text.|- a|", "# Changelog|Text.|- b|", "# Changelog|Text.|- a|- b|"},
		{"both start a list", "", "a|", "b|", "a|b|"},
		{"both start a list with a blank line", "", "|a|", "|b|", "|a||b|"},
		{"both start a table", "", "id,name|1,a|", "id,name|2,b|", conflict},

		{"no final newline", "a", "a|b", "a|c", "a|b|c"},
		{"one side adds the final newline", "a", "a|b", "a|c|", "a|b|c|"},
		{"one side leaves it off", "a|", "a|b", "a|c|", "a|b|c"},
		{"CRLF", "a\r|", "a\r|b\r|", "a\r|c\r|", "a\r|b\r|c\r|"},
		{"CRLF and no final newline", "a", "a\r|b", "a\r|c", "a\r|b\r|c"},
		{"one side changes the endings", "a|b|", "a\r|b\r|", "a|c|b|", "a\r|c\r|b\r|"},
		{"mixed endings stay", "a\r|", "a\r|b|", "a\r|c\r|", "a\r|b|c\r|"},
		{"a byte order mark stays first", "\ufeffa|", "\ufeffb|a|", "\ufeffc|a|", "\ufeffb|c|a|"},
	} {
		if got := outcome("list", c.base, c.ours, c.theirs); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func outcome(file verify.Path, base, ours, theirs string) string {
	lines := strings.NewReplacer("|", "\n").Replace
	joined, fits := Join(file, lines(base), lines(ours), lines(theirs))
	if !fits {
		return conflict
	}
	return strings.ReplaceAll(joined, "\n", "|")
}

func TestAFilesNameSaysWhatItsEntriesAre(t *testing.T) {
	for _, c := range []struct {
		file                     verify.Path
		base, ours, theirs, want string
	}{
		{"go.sum", "a|z|", "a|b|c|y|z|", "a|b|d|y|z|", "a|b|c|d|y|z|"},
		{"api/go.sum", "a|z|", "a|c|d|z|", "a|b|c|z|", "a|b|c|d|z|"},
		{"go.sum", "", "a|b|", "a|c|", "a|b|c|"},
		{"requirements.txt", "a|", "a|six|req|", "a|req|att|six|", "a|six|req|att|"},
		{"requirements/dev.in", "a|", "a|b|  # via x|c|  # via x|", "a|b|  # via x|d|  # via x|",
			"a|b|  # via x|c|  # via x|d|  # via x|"},
		{"dev-requirements.txt", "b 1|z|", "b 2|z|", "b 2|c 1|z|", "b 2|c 1|z|"},
		{"requirements.txt", "b 1|z|", "b 2|z|", "b 3|c 1|z|", conflict},
		{"requirements.txt", "b 1|z|", "b 2|z|", "z|", conflict},
		{"requirements.txt", "a 1|b 1|", "a 2|", "a 2|b 2|", conflict},
		{".gitignore", "a|", "a|x|# Logs|*.log|", "a|y|# Env|.env|", "a|x|# Logs|*.log|y|# Env|.env|"},
		{".gitignore", "a|", "a||# Logs|*.log|", "a||# Logs|logs/|", "a||# Logs|*.log|logs/|"},
		{".dockerignore", "a|", "a||# Logs|*.log|", "a||# Env|.env|", "a||# Logs|*.log||# Env|.env|"},
		{".gitignore", "a|b|", "[._]*.sw[a-p]|a|b|", "a|b|[._]*.sw[a-p]|", "[._]*.sw[a-p]|a|b|[._]*.sw[a-p]|"},

		{"CHANGELOG.md", "# Log||## 1|", "# Log||## Next||### Features||- a||## 1|", "# Log||## Next||### Features||- b||## 1|",
			"# Log||## Next||### Features||- a|- b||## 1|"},
		{"docs/release-notes.md", "## 1|", "## 2||### New||- a||## 1|", "## 2||### Bugs||- b||## 1|",
			"## 2||### New||- a||### Bugs||- b||## 1|"},
		{"CHANGELOG.md", "- o|", "- o|- a||### Fixed|- f|", "- o|- b||### Docs|- d|",
			"- o|- a|- b||### Fixed|- f||### Docs|- d|"},
		{"CHANGELOG.md", "## 1|", "## Next|### New|- a||## 2|### Bugs|- x||## 1|", "## Next|### Bugs|- b||## 1|",
			"## Next|### New|- a||### Bugs|- b||## 2|### Bugs|- x||## 1|"},
		{"CHANGES.rst", "Log|===||1.0|---|", "Log|===||Next|----||- a||1.0|---|", "Log|===||Next|-----||- b||1.0|---|",
			"Log|===||Next|----||- a|- b||1.0|---|"},
		{"NEWS", "x|", "x|- a|```|# run|a|```|", "x|- b|```|# run|b|```|", "x|- a|```|# run|a|```|- b|```|# run|b|```|"},
		{"CHANGELOG.md", "# Log||## Next||### New||- a||## 1|", "# Log||## Next||### New||- a|- b||## 1|", "# Log||## 1|",
			"# Log||## Next||### New||- b||## 1|"},
		{"CHANGELOG.md", "# Log||## Next||### New||- a||## 1|", "# Log||## 1|", "# Log||## Next||### New||- b|- a||## 1|",
			"# Log||## Next||### New||- b||## 1|"},
		{"CHANGELOG.md", "# Log||## Next||### New||- a||## 1|", "# Log||## Next||### New||- a||### Bugs||- b||## 1|",
			"# Log||## 1|", "# Log||## Next||### Bugs||- b||## 1|"},
		{"CHANGELOG.md", "# Log||## 2||- a||## 1|", "# Log||## 3||- b||## 2||- a||## 1|", "# Log||## 1|",
			"# Log||## 3||- b||## 1|"},
		{"log", "- o||### Fixed||## 1|", "- o||## 1|", "- o||### Fixed||- f||## 1|", "- o||### Fixed||- f||## 1|"},
		{"history.yaml", "- o|", "- o|# note|- a|", "- o|# note|- b|", "- o|# note|- a|# note|- b|"},

		{"a.yaml", "a: 1|", "a: 1|b:|  y: 1|", "a: 1|b:|  z: 1|", conflict},
		{"a.yaml", "\ufeffa: 1\r|", "\ufeffa: 1\r|b: 1\r|", "\ufeffb: 2\r|a: 1\r|", conflict},
		{"a.yml", "a: 1|", "a: 1|---|a: 2|", "a: 1|---|a: 3|", "a: 1|---|a: 2|---|a: 3|"},
		{"a.yml", "a: {{ x }} y|", "a: {{ x }} y|b: 1|", "a: {{ x }} y|c: 1|", "a: {{ x }} y|b: 1|c: 1|"},
		{"a.toml", "[d]|a=1|", "[d]|a=1|s=1|t=1|", "[d]|a=1|s=1|u=1|", conflict},
		{"a.toml", "[d]|a=1|", "[d]|a=1|t=1|", "[d]|a=1|u=1|", "[d]|a=1|t=1|u=1|"},
		{"a.json", "[|]|", "[| 1|]|", "[| 2|]|", conflict},
	} {
		if got := outcome(c.file, c.base, c.ours, c.theirs); got != c.want {
			t.Errorf("%s with %q and %q: got %q, want %q", c.file, c.ours, c.theirs, got, c.want)
		}
	}
}

func TestMarkKeepsBothSides(t *testing.T) {
	const want = "a\n<<<<<<< ours\nb\n=======\nc\n>>>>>>> theirs\nd\n"
	if got := Mark("a\nb\nd\n", "a\nc\nd\n"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
