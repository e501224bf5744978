package toolchain

import "glider/internal/lib/text"

// The manifest may have comments, so it is not read as JSON.
var (
	denoTestTask  = text.Pattern(`(?m)^[^/\n]*"test"\s*:\s*(?:\{[^}]*"command"\s*:\s*)?"((?:[^"\\]|\\.)*)"`)
	denoWorkspace = text.Pattern(`"workspace"\s*:`)
	plainDenoTest = text.Pattern(`^deno test( [\w@%+=:,./* -]*)?$`)
	scriptTests   = []string{"*.test.*s", "*.test.*sx", "*_test.*s", "*_test.*sx"}
)

func denoManifest(t tree) string { return t.read(t.first("deno.json", "deno.jsonc")) }

func suggestDeno(t tree) Suggestion {
	// A Node package may have this file only to be published for Deno too.
	if !t.has("deno.json", "deno.jsonc") || readPackage(t, ".").hasTests() {
		return Suggestion{}
	}
	suggestion := Suggestion{Name: "Deno", Setup: []string{"deno install --frozen"}}
	run, cleanUp := "deno test --allow-all", ""
	if !t.has("deno.lock") {
		suggestion.Setup = []string{"deno install --no-lock"}
		cleanUp = "trap 'rm -f deno.lock' EXIT; "
	}
	task := denoTestTask().FindStringSubmatch(denoManifest(t))
	switch {
	case task != nil && !plainDenoTest().MatchString(task[1]):
		suggestion.Checks = []Check{{Run: cleanUp + "deno task test"}}
		return suggestion
	case task != nil:
		run = "deno task test"
	case !t.hasAnywhere(scriptTests...) && !t.hasAnywhere("test.ts", "test.js"):
		return Suggestion{}
	}
	suggestion.Checks = []Check{{Run: cleanUp + inBuildFolder + run + " --junit-path=" + builtReport, Report: builtReport}}
	return suggestion
}

func isDenoWorkspace(t tree, _ string) bool { return denoWorkspace().MatchString(denoManifest(t)) }
