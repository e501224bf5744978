package testdiff

var phpForms = []lineForm{
	form("OK (", `^OK \((\d+) tests?(), \d+ assertions?\)$`, sumsUp(byPHPUnit)),
	form("Assertions: ", `^Tests: (\d+), Assertions: \d+(.*)\.$`, func(o *output, m []string) {
		o.sumUp(byPHPUnit, labelled(m[2]).outOf(number(m[1])))
	}),
}

var phpLists = []lineForm{
	form("There w", `^There (?:was|were) \d+ (\w+)(?: tests?)?:$`,
		func(o *output, m []string) { o.section = outcomeOf(m[1]) }),
	form("--", `^--$`, section(tally{})),
	form("::", `^\d+\) ([\w\\]+)::(\w+(?: with data set (?:#\d+|".*?"))?)`, func(o *output, m []string) {
		if o.section != (tally{}) {
			o.listWithReason(byPHPUnit, result{suite: m[1], name: m[2], outcome: o.section})
		}
	}),
}
