// Package templates holds the text that Glider writes for users and for delegates.
package templates

import (
	"embed"
	"io/fs"
)

//go:embed *.yaml *.md agents briefing ci hooks
var files embed.FS

// FS returns the templates. Their names and wording may change from one release to the next.
func FS() fs.FS { return files }
