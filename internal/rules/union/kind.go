package union

import (
	"encoding/json"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"

	"glider/internal/lib/text"
	"glider/verify"
)

// kind is what a file's name says of its entries, which its lines alone do not.
type kind int

const (
	// anyList may have entries of several lines that begin or end alike.
	anyList kind = iota
	// lineList has an entry on each line that is not indented.
	lineList
	// changelog has many entries under each heading.
	changelog
)

var (
	lineListName = text.Pattern(`(^|/)(go(\.work)?\.sum|\.\w*ignore|\.gitattributes|` +
		`([^/]*(requirements|constraints)[^/]*|requirements/[^/]+)\.(txt|in))$`)
	changelogName = text.Pattern(`(?i)(^|/)(change.?log|changes|history|news|release.?notes)([_-]\w+)?` +
		`(\.(md|markdown|rst|txt))?$`)
)

func kindOf(file verify.Path) kind {
	switch {
	case lineListName().MatchString(string(file)):
		return lineList
	case changelogName().MatchString(string(file)):
		return changelog
	}
	return anyList
}

// parses reports whether content is valid YAML, TOML or JSON, if the file's name says that it is one of them.
func parses(file verify.Path, content string) bool {
	content = strings.TrimPrefix(content, byteOrderMark)
	switch strings.ToLower(path.Ext(string(file))) {
	case ".json":
		return json.Valid([]byte(content))
	case ".toml":
		return toml.Unmarshal([]byte(content), &map[string]any{}) == nil
	case ".yaml", ".yml":
		return isYAML(content)
	}
	return true
}

// isYAML decodes each document to values, as only that finds a key that is there twice.
func isYAML(content string) bool {
	documents := yaml.NewDecoder(strings.NewReader(content))
	for {
		if err := documents.Decode(new(any)); err != nil {
			return errors.Is(err, io.EOF)
		}
	}
}
