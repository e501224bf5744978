package toolchain

import (
	"slices"
	"strings"

	"glider/internal/lib/text"
)

// Coverage is suggested only where the project has the tool, and nothing lets it change how the check ends.

// readAll joins the files that match any of the patterns.
func (t tree) readAll(patterns ...string) string {
	var all strings.Builder
	for _, file := range t.glob(patterns...) {
		all.WriteString(t.read(file) + "\n")
	}
	return all.String()
}

// nodeReports is a folder of Glider's own, since vitest empties the one that it is given.
const nodeReports = ".glider-coverage"

var (
	// oneCommand is a script that passes its arguments on to its program, and names no settings of its own.
	oneCommand  = text.Pattern(`^(jest|vitest|c8|nyc)( [\w@%+=:,./*"' -]*)?$`)
	namesConfig = text.Pattern(` (-c|--config|--projects|--root|--nycrc-path|--)( |=|$)`)
	// Settings that come from somewhere else may have a threshold too.
	nodeThreshold = text.Pattern(`(?i)threshold|check-?coverage|--100\b|\b(preset|extends|projects)["']?\s*:|` +
		`(require\(|from )\s*["'](\.|@)`)
	ownReportFolder = text.Pattern(`(?i)(reports?|temp)-?dir| -o `)
)

func withNodeCoverage(t tree, root packageJSON, manager nodeManager) Check {
	plain := Check{Run: manager.test}
	script := strings.TrimSpace(root.Scripts.Test)
	if !oneCommand().MatchString(script) || namesConfig().MatchString(script) {
		return plain
	}
	tool, _, _ := strings.Cut(script, " ")
	settings := t.read("package.json") + t.readAll(tool+".config.*", "."+tool+"rc*", ".nycrc*", "vite.config.*")
	if nodeThreshold().MatchString(usualPreset().ReplaceAllString(settings, "")) {
		return plain
	}
	if tool == "c8" || tool == "nyc" {
		// They measure already, and can report again from what they have kept.
		if ownReportFolder().MatchString(settings) || manager.name == yarnBerry.name {
			return plain
		}
		report := " && node_modules/.bin/" + tool + " report --reporter=lcovonly"
		return Check{Run: manager.test + report, Coverage: "coverage/lcov.info"}
	}
	switches := nodeSwitches(tool, root)
	if switches == "" || strings.Contains(script, "overage") {
		return plain
	}
	if manager.name == npm.name {
		switches = "-- " + switches
	}
	return Check{Run: manager.test + " " + switches, Coverage: nodeReports + "/lcov.info"}
}

var usualPreset = text.Pattern(`preset["']?\s*:\s*["']ts-jest["']|["']@vitejs/`)

// nodeSwitches returns "" for a vitest that has no provider.
func nodeSwitches(tool string, root packageJSON) string {
	if tool == "jest" {
		return "--coverage --coverageReporters=lcovonly --coverageDirectory=" + nodeReports
	}
	for _, provider := range []string{"v8", "istanbul"} {
		if root.DevDependencies["@vitest/coverage-"+provider] != "" {
			return "--coverage.enabled --coverage.provider=" + provider +
				" --coverage.reporter=lcovonly --coverage.reportsDirectory=" + nodeReports
		}
	}
	return ""
}

var (
	// One with a marker may not be installed.
	pytestCov = text.Pattern(`(?im)^\s*pytest[-_]cov\b[^;\n]*$`)
	// Where warnings are errors, those of coverage.py are too. And --cov would widen a project's own.
	pytestThreshold = text.Pattern(`fail[-_]under|filterwarnings|-W ?error|--cov\b|no:(pytest_)?cov|--no-cov`)
)

// withPytestCoverage takes the requirements that setup installs, one to a line.
func withPytestCoverage(t tree, check Check, installed string) Check {
	const report = ".venv/coverage.xml"
	settings := t.readAll("pyproject.toml", "setup.cfg", "tox.ini", "pytest.*", ".pytest.*", ".coveragerc*")
	if check.Report != pytestReport || !pytestCov().MatchString(installed) || pytestThreshold().MatchString(settings) {
		return check
	}
	run := strings.TrimPrefix(check.Run, inVenv)
	check.Run = inVenv + "COVERAGE_FILE=.venv/.coverage " + run + " --cov --cov-report=xml:" + report
	check.Coverage = report
	return check
}

// forTestsOf returns the requirements in the sets that forTests picks, one to a line.
func forTestsOf(sets map[string]requirements) string {
	var lines strings.Builder
	for _, name := range forTests(sets) {
		for _, entry := range sets[name] {
			requirement, _ := entry.(string)
			lines.WriteString(requirement + "\n")
		}
	}
	return lines.String()
}

var (
	// What is in these parts of a pom may not be in force.
	mavenAside = text.Pattern(`(?s)<!--.*?-->|<profiles>.*?</profiles>|<pluginManagement>.*?</pluginManagement>`)
	gradleXML  = text.Pattern(`(?ms)^(tasks\.)?jacocoTestReport\s*\{.*?\bxml\.(required|enabled)[\s=.set(]*true`)
)

func withMavenCoverage(t tree, check Check) Check {
	pom := mavenAside().ReplaceAllString(t.read("pom.xml"), "")
	lacks := func(word string) bool { return !strings.Contains(pom, word) }
	if slices.ContainsFunc([]string{">jacoco-maven-plugin<", ">prepare-agent<"}, lacks) {
		return check
	}
	// A threshold is a goal of its own, which this does not run.
	check.Run += " jacoco:report"
	check.Coverage = "**/target/site/jacoco/jacoco.xml"
	return check
}

func withGradleCoverage(t tree, check Check) Check {
	build := t.readAll("build.gradle", "build.gradle.kts")
	if !gradleXML().MatchString(build) || strings.Contains(build, "CoverageVerification") {
		return check
	}
	check.Run += " jacocoTestReport"
	check.Coverage = "**/build/reports/jacoco/test/jacocoTestReport.xml"
	return check
}
