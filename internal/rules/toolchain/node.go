package toolchain

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// nodeManager is the commands of one package manager.
type nodeManager struct {
	name      string
	lockfiles []string
	// Setup is installLocked where one of the lockfiles is there, and otherwise installUnlocked.
	installLocked, installUnlocked string
	test                           string
	// testAll runs the tests of each workspace that has some, or is "". testIn is followed by one workspace's folder.
	testAll, testIn string
}

var (
	npm = nodeManager{
		name: "npm", lockfiles: []string{"package-lock.json", "npm-shrinkwrap.json"},
		installLocked: "npm ci", installUnlocked: "npm install --no-package-lock",
		test: "npm test", testAll: "npm test --workspaces --if-present", testIn: "npm --workspace",
	}
	pnpm = nodeManager{
		name: "pnpm", lockfiles: []string{"pnpm-lock.yaml"},
		installLocked: "pnpm install --frozen-lockfile", installUnlocked: "pnpm install --no-lockfile",
		test: "pnpm test", testAll: "pnpm --recursive test", testIn: "pnpm --dir",
	}
	yarnClassic = nodeManager{
		name: "Yarn 1", lockfiles: []string{"yarn.lock"},
		installLocked: "yarn install --frozen-lockfile", installUnlocked: "yarn install --no-lockfile",
		test: "yarn test", testIn: "yarn --cwd",
	}
	// It runs no script without a lockfile, so it has to write one where none is committed.
	yarnBerry = nodeManager{
		name: "Yarn", lockfiles: []string{"yarn.lock"},
		installLocked: "yarn install --immutable", installUnlocked: "yarn install --no-immutable",
		test: "yarn test", testIn: "yarn --cwd",
	}
	// `bun test` is Bun's own runner, and not the script.
	bun = nodeManager{
		name: "Bun", lockfiles: []string{"bun.lock", "bun.lockb"},
		installLocked: "bun install --frozen-lockfile", installUnlocked: "bun install --no-save",
		test: "bun run test", testIn: "bun run --cwd",
	}
)

type packageJSON struct {
	PackageManager string `json:"packageManager"`
	Scripts        struct {
		Test    string `json:"test"`
		Pretest string `json:"pretest"`
	} `json:"scripts"`
	Workspaces      json.RawMessage   `json:"workspaces"`
	DevDependencies map[string]string `json:"devDependencies"`
}

func readPackage(t tree, folder string) packageJSON {
	var manifest packageJSON
	_ = json.Unmarshal([]byte(t.read(path.Join(folder, "package.json"))), &manifest)
	return manifest
}

// hasPlaceholder reports whether the test script is the one from `npm init`, which always fails.
func (p packageJSON) hasPlaceholder() bool {
	return strings.Contains(p.Scripts.Test, "no test specified")
}

func (p packageJSON) hasTests() bool {
	return strings.TrimSpace(p.Scripts.Test) != "" && !p.hasPlaceholder()
}

func suggestNode(t tree) Suggestion {
	root := readPackage(t, ".")
	manager := managerOf(t, root)
	install := manager.installUnlocked
	if t.has(manager.lockfiles...) {
		install = manager.installLocked
	}
	checks := nodeChecks(t, root, manager)
	if program, _, _ := strings.Cut(root.PackageManager, "@"); needsCorepack(t, program, manager) {
		// The package's scripts call it too, and look for it in that folder.
		install = "mkdir -p node_modules/.bin && corepack enable --install-directory node_modules/.bin " + program +
			" && corepack " + install
		for i := range checks {
			checks[i].Run = "corepack " + checks[i].Run
		}
	}
	return Suggestion{Name: "Node (" + manager.name + ")", Setup: []string{install}, Checks: checks}
}

// needsCorepack reports whether only Corepack can fetch the pinned program. An installed pnpm fetches its own
// versions, and any Yarn hands over to a committed one.
func needsCorepack(t tree, pinned string, manager nodeManager) bool {
	if pinned != "pnpm" && pinned != "yarn" || !t.isInstalled("corepack") {
		return false
	}
	return !t.isInstalled(pinned) || manager.name == yarnBerry.name && !strings.Contains(t.read(".yarnrc.yml"), "yarnPath")
}

func isInNodeWorkspace(t tree, folder string) bool {
	return slices.Contains(workspaceFolders(t, readPackage(t, ".")), folder)
}

func managerOf(t tree, root packageJSON) nodeManager {
	name, version, _ := strings.Cut(root.PackageManager, "@")
	switch {
	case name == "npm":
		return npm
	case name == "pnpm":
		return pnpm
	case name == "bun":
		return bun
	case name == "yarn" && strings.HasPrefix(version, "1."):
		return yarnClassic
	case name == "yarn":
		return yarnBerry
	case t.has("pnpm-lock.yaml", "pnpm-workspace.yaml"):
		return pnpm
	case strings.Contains(t.read("yarn.lock"), "\n__metadata:"), t.has(".yarnrc.yml"):
		return yarnBerry
	case t.has("yarn.lock"):
		return yarnClassic
	case t.has(bun.lockfiles...):
		return bun
	case !t.has(npm.lockfiles...) && (t.has("bunfig.toml") || strings.HasPrefix(root.Scripts.Test, "bun ")):
		return bun
	}
	return npm
}

func nodeChecks(t tree, root packageJSON, manager nodeManager) []Check {
	if manager.name == bun.name && root.Scripts.Test == "bun test" && root.Scripts.Pretest == "" {
		return []Check{bunTest(t, root)}
	}
	if root.hasTests() {
		return []Check{withNodeCoverage(t, root, manager)}
	}
	var each []Check
	canTestAll := manager.testAll != ""
	for _, folder := range workspaceFolders(t, root) {
		member := readPackage(t, folder)
		canTestAll = canTestAll && !member.hasPlaceholder()
		if member.hasTests() {
			each = append(each, Check{Run: command(manager.testIn, folder, "test")})
		}
	}
	if len(each) == 0 && manager.name == bun.name && (t.hasAnywhere(scriptTests...) || t.hasAnywhere("*.spec.*s")) {
		return []Check{bunTest(t, root)}
	}
	if len(each) > 0 && canTestAll {
		return []Check{{Run: manager.testAll}}
	}
	return each
}

func bunTest(t tree, root packageJSON) Check {
	folder, prepare := buildFolder, inBuildFolder
	// With nothing to install, that folder is not made.
	if len(root.DevDependencies) > 0 {
		folder, prepare = t.outputFolder("node_modules")
	}
	report := folder + "/junit.xml"
	return Check{Run: prepare + "bun test --reporter=junit --reporter-outfile=" + report, Report: report}
}

func workspaceFolders(t tree, root packageJSON) []string {
	var included, excluded []string
	for _, pattern := range workspacePatterns(t, root) {
		pattern, isExcluded := strings.CutPrefix(pattern, "!")
		// Packages lie near the top, so a few levels stand in for any number.
		for _, levels := range []string{".", "*", "*/*", "*/*/*"} {
			files := t.glob(path.Join(strings.ReplaceAll(pattern, "**", levels), "package.json"))
			if isExcluded {
				excluded = append(excluded, files...)
				continue
			}
			included = append(included, files...)
		}
	}
	var folders []string
	for _, file := range included {
		if file != "package.json" && !slices.Contains(excluded, file) && !strings.Contains(file, "node_modules/") {
			folders = append(folders, path.Dir(file))
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// workspacePatterns reads pnpm's file, or else either form of the manifest's entry: a list, or an object that has one.
func workspacePatterns(t tree, root packageJSON) []string {
	var listed struct {
		Packages []string `json:"packages" yaml:"packages"`
	}
	if t.has("pnpm-workspace.yaml") {
		_ = yaml.Unmarshal([]byte(t.read("pnpm-workspace.yaml")), &listed)
		return listed.Packages
	}
	_ = json.Unmarshal(root.Workspaces, &listed.Packages)
	_ = json.Unmarshal(root.Workspaces, &listed)
	return listed.Packages
}
