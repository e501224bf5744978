package verify

import (
	"slices"
	"testing"
)

func TestOpensBeyondNamesOnlyWhatOpensAProtectedPath(t *testing.T) {
	opening := []Path{
		".glider", ".glider/config.yaml", ".Claude/settings.json", "docs/AGENTS.md", ".github/workflows/ci.yml",
		"db/migrations", "certs/a.pem", "keys/one",
	}
	harmless := []Path{".", "src", ".github", "db", "keys", "certs", "*.md", ".github/workflows/*.yml"}
	scope := Scope{Allowed: slices.Concat(harmless, opening), Protected: []Path{"db/migrations", "**/*.pem", "keys/**/*"}}
	if got := scope.OpensBeyond([]Path{".", "docs", ".glider/*"}); !slices.Equal(got, opening) {
		t.Errorf("got %v, want %v", got, opening)
	}
	if got := scope.OpensBeyond([]Path{".glider"}); !slices.Equal(got, opening[2:]) {
		t.Errorf("beyond .glider: got %v, want %v", got, opening[2:])
	}
	scope.ReadOnly = true
	if got := scope.OpensBeyond(nil); got != nil {
		t.Errorf("a read-only scope opens %v", got)
	}
}
