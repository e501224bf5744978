package toolchain

// suggestJava picks one of Maven and Gradle, since a project that has both builds the same tests with them.
func suggestJava(t tree) Suggestion {
	hasGradle := t.has("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
	if hasGradle && (!t.has("pom.xml") || t.has("gradlew") && !t.has("mvnw")) {
		// A daemon that was started elsewhere would run the build outside the sandbox.
		run := wrapperOr(t, "gradlew", "gradle") + " --no-daemon test"
		check := Check{Run: run, Report: "**/build/test-results/**/TEST-*.xml"}
		return Suggestion{Name: "Gradle", Checks: []Check{withGradleCoverage(t, check)}}
	}
	if !t.has("pom.xml") {
		return Suggestion{}
	}
	run := wrapperOr(t, "mvnw", "mvn") + " --batch-mode test"
	check := Check{Run: run, Report: "**/target/surefire-reports/TEST-*.xml"}
	return Suggestion{Name: "Maven", Checks: []Check{withMavenCoverage(t, check)}}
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
