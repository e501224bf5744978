package testdiff

// The most that is read of one run of a check, so that its memory has a bound.
const (
	MostTests     = 500_000
	MostNameBytes = 128 << 20
)

// size is how much is held of some tests.
type size struct{ tests, bytes int }

// add counts a test with the texts that are kept of it.
func (s *size) add(texts ...string) {
	s.tests++
	for _, text := range texts {
		s.bytes += len(text)
	}
}

func (s *size) addAll(results []result) {
	for _, t := range results {
		s.add(t.suite, t.name, t.reason)
	}
}

func (s *size) isTooLarge() bool { return s.tests > MostTests || s.bytes > MostNameBytes }

func (r Run) size() (s size) {
	for _, results := range r.Runners {
		for suite, tests := range results.Suites {
			for name := range tests {
				s.add(suite, name)
			}
		}
		// A file is as a rule the suite of tests that were just counted.
		for file := range results.Files {
			if results.Suites[file] == nil {
				s.add(file)
			}
		}
	}
	for name := range r.Untested {
		s.add(name)
	}
	return s
}
