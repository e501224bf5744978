package checks

import "testing"

func TestWhichChecksGetGoCoverage(t *testing.T) {
	for definition, want := range map[string]bool{
		"go vet ./... && CGO_ENABLED=0 go test ./...":    true,
		"go test $(go list ./... | grep -v e2e) | tee a": true,
		"go test -race ./a; sh -c 'go test ./b'":         true,
		"gotestsum -- ./...":                             true,
		"go build ./...; echo go test":                   false,
		"go test -race ./...":                            false,
		"go test -coverprofile=a ./...":                  false,
		"! go test ./... | tee a | grep '^?'":            false,
		"go test ./... > a; ! grep 'no test files' a":    false,
	} {
		if got := (check{definition: definition}).getsGoCoverage(); got != want {
			t.Errorf("%s: got %t", definition, got)
		}
	}
}
