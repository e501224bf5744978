package toolchain

import "strings"

var gradleFiles = []string{"build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"}

// suggestJava picks one of Maven and Gradle, since a project that has both builds the same tests with them.
func suggestJava(t tree) Suggestion {
	if !t.has("pom.xml") && !t.has(gradleFiles...) || !t.isTop() && !t.hasAnywhere("*Test*.*", "*Spec.*") {
		return Suggestion{}
	}
	hasGradle := t.has(gradleFiles...)
	if hasGradle && (!t.has("pom.xml") || t.has("gradlew") && !t.has("mvnw")) {
		// A daemon that was started elsewhere would run the build outside the sandbox.
		run := wrapperOr(t, "gradlew", "gradle") + " --no-daemon test"
		check := Check{Run: run, Report: "**/build/test-results/**/TEST-*.xml"}
		return Suggestion{Name: "Gradle", Checks: []Check{withGradleCoverage(t, check)}}
	}
	run := wrapperOr(t, "mvnw", "mvn") + " --batch-mode test"
	check := Check{Run: run, Report: "**/target/surefire-reports/TEST-*.xml"}
	return Suggestion{Name: "Maven", Checks: []Check{withMavenCoverage(t, check)}}
}

// isJavaModule reports whether the build takes the folder in.
func isJavaModule(t tree, folder string) bool {
	if t.sub(folder).has("pom.xml") {
		first, _, _ := strings.Cut(folder, "/")
		pom := strings.ReplaceAll(t.read("pom.xml"), "<module>./", "<module>")
		return strings.Contains(pom, "<module>"+first+"<") || strings.Contains(pom, "<module>"+first+"/")
	}
	return t.has(gradleFiles...) && !t.sub(folder).has("settings.gradle", "settings.gradle.kts")
}

func wrapperOr(t tree, wrapper, program string) string {
	switch {
	case !t.has(wrapper):
		return program
	case t.isExecutable(wrapper):
		return "./" + wrapper
	}
	// A wrapper that was committed from Windows has lost its mode.
	return "sh ./" + wrapper
}
