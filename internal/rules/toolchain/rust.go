package toolchain

import (
	"strings"

	"glider/internal/lib/text"
)

var (
	cargoWorkspace = text.Pattern(`(?m)^\s*\[workspace[\].]`)
	cargoExcluded  = text.Pattern(`(?m)^\s*exclude\s*=\s*\[[^\]]*`)
)

func suggestRust(t tree) Suggestion {
	if !t.has("Cargo.toml") {
		return Suggestion{}
	}
	run := "cargo test"
	if cargoWorkspace().MatchString(t.read("Cargo.toml")) {
		run += " --workspace"
	}
	switch {
	case t.has("Cargo.lock"):
		run += " --locked"
	case !t.ignores("Cargo.lock"):
		// Cargo cannot be told to write no lockfile.
		run = "trap 'rm -f Cargo.lock' EXIT; " + run
	}
	return Suggestion{Name: "Rust", Checks: []Check{{Run: run}}}
}

// isInCargoWorkspace counts on Cargo, which refuses a crate in a workspace that is neither a member nor set apart.
func isInCargoWorkspace(t tree, folder string) bool {
	manifest := t.read("Cargo.toml")
	isExcluded := strings.Contains(strings.Join(cargoExcluded().FindAllString(manifest, -1), ""), `"`+folder+`"`)
	return cargoWorkspace().MatchString(manifest) && !isExcluded &&
		!cargoWorkspace().MatchString(t.sub(folder).read("Cargo.toml"))
}
