package checks

import (
	"testing"

	"glider/internal/data/config"
)

func TestViewOf(t *testing.T) {
	const refused = ""
	for view, scripts := range map[config.View][]string{
		config.Committed: {
			"go test ./...", "go generate ./... && git diff --exit-code", "git diff --quiet HEAD", `test -z "$(git status --porcelain)"`,
			"git diff --check origin/main --", `git diff --check "$GLIDER_BASE"`, "git diff --check HEAD~1", "pre-commit run --all-files",
			"if ! git diff --quiet; then git diff; exit 1; fi", `[ -z "$(git diff --name-only)" ]`, "make # then git diff --check",
			"jest --changedSince=$GLIDER_BASE", "vitest run --changed origin/main", "git diff --exit-code go.mod go.sum", "git ls-files | xargs wc",
			"git add -A && git diff --staged --exit-code", "git diff --exit-code internal/gen",
			"changed=$(git diff --name-only)\nif [ -n \"$changed\" ]; then echo \"stale: $changed\"; exit 1; fi", "! git status --porcelain | grep .",
			"git diff --quiet || { git diff | head; exit 1; }",
			"echo 'next, run git diff --check'", "cat <<E\nlint-staged isn't run\nE", `[[ -z "$(cd src && git diff --name-only)" ]]`,
			"git diff --check \\\n  origin/main", "git diff --exit-code>/dev/null",
		},
		config.Staged: {
			"npx lint-staged", "jest --onlyChanged", "jest --ci -o", "vitest run --changed", "git diff --cached --check", "git diff --check HEAD",
			"pre-commit run", "pre-commit run ruff --show-diff-on-failure", "biome check --staged", "lint-staged && git diff --exit-code",
			"git diff --staged --name-only | xargs lint", "git diff-index --check HEAD --",
			"git status --porcelain | cut -c4- | xargs lint", "files=$(git diff --cached --name-only); [ -z \"$files\" ] || lint $files",
			"echo ' #'; lint-staged", "sh -c 'npx lint-staged'", "pre-commit run >log", "git diff \\\r\n --cached --check\r\n",
		},
		config.Unstaged: {
			"git diff --check", "git --no-pager diff --check -- src", "git diff --check .", "git diff --check 2>&1", "git diff --check src",
			"git diff --name-only | xargs -r lint", "lint $(git ls-files -m)",
			`git -C "a b" diff --check`, `bash -ec "git diff --check"`, "while read f; do lint $f; done < <(git diff --name-only)",
			"f=`git diff --name-only`; for a in $f; do lint $a; done", "{ git diff --name-only; ls; } | sort | xargs lint",
			"if git diff --check; then echo 'never closed",
		},
		refused: {"git diff --check && git diff --exit-code", "lint-staged; git diff --check", "lint-staged; git diff --quiet HEAD",
			"if git diff --cached --quiet; then exit 0; fi; git diff --cached --name-only | xargs lint"},
	} {
		for _, script := range scripts {
			got, err := ViewOf(config.Step{Run: script}, script, func(word string) bool { return word == "src" || word == "internal/gen" })
			if got != view || (err != nil) != (view == refused) {
				t.Errorf("%s: got %q and %v, want %q", script, got, err, view)
			}
		}
	}
}
