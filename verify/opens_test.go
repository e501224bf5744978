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
	allowed := []Pattern{".", "src", ".github", "db", "keys", "certs", "*.md", ".github/workflows/*.yml"}
	for _, path := range opening {
		allowed = append(allowed, Pattern(path))
	}
	scope := Scope{Allowed: allowed, Protected: []Pattern{"db/migrations", "**/*.pem", "keys/**/*"}}
	if got := scope.OpensBeyond([]Pattern{".", "docs", ".glider/*"}); !slices.Equal(got, opening) {
		t.Errorf("got %v, want %v", got, opening)
	}
	if got := scope.OpensBeyond([]Pattern{".glider"}); !slices.Equal(got, opening[2:]) {
		t.Errorf("beyond .glider: got %v, want %v", got, opening[2:])
	}
	scope.ReadOnly = true
	if got := scope.OpensBeyond(nil); got != nil {
		t.Errorf("a read-only scope opens %v", got)
	}
}
