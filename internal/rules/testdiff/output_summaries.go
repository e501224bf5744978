package testdiff

// summaryForms are those of the runners that give only numbers.
var summaryForms = []lineForm{
	form("Tests run: ", `^(?:\[\w+\] )?Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+)(, Flakes: \d+)?$`,
		func(o *output, m []string) {
			others := tally{Failed: number(m[2]) + number(m[3]), Skipped: number(m[4])}
			o.run.of(bySurefire).count(others.outOf(number(m[1])))
		}),
	form(" completed, ", `^(\d+) tests? completed, (.*)`, totalFirst(byGradle)),

	// JUnit 4, and then JUnit's console launcher.
	form("OK (", `^OK \((\d+) tests?()\)$`, totalFirst(byJUnit)),
	form("Tests run: ", `^Tests run: (\d+),  Failures: (\d+)$`, func(o *output, m []string) {
		o.run.of(byJUnit).count(tally{Failed: number(m[2])}.outOf(number(m[1])))
	}),
	form(" tests ", `^\[ +(\d+) tests (successful|failed|skipped|aborted) +\]$`, func(o *output, m []string) {
		o.run.of(byJUnit).count(tallyOf(m[1] + " " + m[2]))
	}),

	// cargo nextest.
	form("Summary [", `^ +Summary \[.*\] \S+ tests? run: (.*)`, summary(byOther)),
}

func summary(by runner) func(*output, []string) {
	return func(o *output, m []string) { o.run.of(by).count(tallyOf(m[1])) }
}

// totalFirst reads a summary that gives the number of all tests, and then of those that did not pass.
func totalFirst(by runner) func(*output, []string) {
	return func(o *output, m []string) { o.run.of(by).count(tallyOf(m[2]).outOf(number(m[1]))) }
}
