package testdiff

import (
	"io"
	"slices"
	"strings"

	"glider/internal/lib/text"
)

const (
	mostLines  = 30
	mostBytes  = 2500
	widestLine = 300
	leadLines  = 2
)

var (
	// A runner or a compiler says that something failed.
	sureFailure = text.Pattern(`^(` + strings.Join([]string{
		`(panic|fatal error): `, `WARNING: DATA RACE`, `\S+\.go:\d+:\d+: `,
		`error(\[E\d+\])?: (could not compile|test failed)`, `error\[E\d+\]`, `---- .* stdout ----`,
		`=+ (FAILURES|ERRORS) =+`, `(FAIL|ERROR): \w+ \(`,
		` *not ok \d`, `  \d+ failing$`, `✖ failing tests:`, `  ● `, `⎯+ (Failed|Unhandled) `,
		`.*<<< (FAILURE|ERROR)!`, `\S.* > .* FAILED$`, `\[ERROR\] (COMPILATION ERROR|\S+:\[\d+)`, `e: \S+\.kts?:`,
		`\S+[:(]\d+([:,]\d+)?\)?:? (- )?(fatal )?error\b`,
		` *\d+\) (Failure|Error):$`, `(Failure|Error): test.*\(`, `Failures:$`, `There (was|were) \d+ (error|failure)s?:`,
		`.*Test +#\d+: .*\*\*\*(Failed|Exception|Timeout|Not Run +\d)`, `\S.*:\d+:[^:]*:FAIL\b`, ` *#   Failed test\b`,
		` *\d+\) (test|doctest|property) .* \([A-Z][\w.]*\)$`, `  Failed \S.* \[[<\d][\d hms]*\]$`,
		`failed \S.* \(\d[\d hms]*\)$`,
	}, "|") + `)`)
	// Passing tests print such lines too, so one counts only if nothing surer follows.
	likelyFailure = text.Pattern(`^\W*((?i:error|fatal|failure)(\[\w+\])?[:\]]|(FAIL|FAILED|ERROR|FATAL)\b|` +
		`Traceback \(most|[\w.]*(Error|Exception)( \[\w+\])?(:|$)|Exception in thread|thread '.*panicked)|` +
		`^\S+: (\d+: )?(?i:error|fatal)\b|` +
		`^\S+:\d+:\d+: |^ *[✖✕×] |^ +\d+:\d+ +error |\bFAILED$|: (command )?not found$|^make.*\*\*\*`)
	notAFailure = text.Pattern(`^ *(✓|✔|ok |● (Console|Validation Warning|Deprecation))|` +
		`(?i)# (todo|skip)\b|: warning\b`)
	// What a compiler says first is the cause of what its driver says last.
	lastWord    = text.Pattern(`^error: (could not compile|test failed)`)
	failureHint = []string{"rror", "RROR", "ail", "AIL", "atal", "ATAL", "anic", "not ", "xception", "Traceback", "RACE",
		"stdout", "●", "✖", "✕", "×", "⎯", "***", ") test ", ") doctest ", ") property "}
	position = text.Pattern(`^\S+:\d+:\d+: `)

	goProgress = text.Pattern(`^=== (RUN|CONT|NAME|PAUSE) +(\S*)`)
	goVerdict  = text.Pattern(goVerdictForm)
)

// FirstFailure returns a few lines that start just before the first failure in a check's output, or "".
func FirstFailure(r io.Reader) string {
	lines, _ := findFailure(r)
	return text.Clip(strings.Trim(text.Plain(strings.Join(lines[:min(len(lines), mostLines)], "\n")), "\n"), mostBytes)
}

// FirstFailureLine returns the number of the line that tells of that failure, from 1, or 0.
func FirstFailureLine(r io.Reader) int {
	_, number := findFailure(r)
	return number
}

func findFailure(r io.Reader) (lines []string, number int) {
	s := search{logs: map[string][]string{}}
	var sureAt, likelyAt int
	for line := range outputLines(r) {
		number++
		event, isEvent := parseGoEvent(line)
		if isEvent && (event.Output == "" || s.sure != nil && event.Package != s.goPackage) {
			continue
		}
		if isEvent {
			s.goPackage, s.running, line = event.Package, event.Test, cleanLine(event.Output)
		}
		wantsMore := s.read(line)
		if sureAt == 0 && s.sure != nil {
			sureAt = number
		}
		if likelyAt == 0 && s.likely != nil {
			likelyAt = number
		}
		if !wantsMore {
			break
		}
	}
	if s.sure == nil {
		return s.likely, likelyAt
	}
	return s.sure, sureAt
}

// search is the state of looking for the first failure.
type search struct {
	lead         []string // the lines just read
	sure, likely []string
	goPackage    string
	running      string              // the Go test that is printing
	logs         map[string][]string // what each Go test printed, until it is known to have passed
}

// read is false once there is enough.
func (s *search) read(line string) bool {
	line = text.Clip(line, widestLine)
	if strings.Contains(line, "=== ") && goProgress().MatchString(line) {
		s.running = goProgress().FindStringSubmatch(line)[2]
		return s.sure == nil
	}
	if strings.Contains(line, "--- ") && s.readGoVerdict(line) {
		return len(s.sure) < mostLines
	}
	if s.likely != nil && len(s.likely) < mostLines {
		s.likely = append(s.likely, line)
	}
	switch {
	case s.sure != nil:
		s.sure = append(s.sure, line)
	case s.running != "" && !goCrash().MatchString(line):
		s.log(line)
	case s.running != "":
		s.sure = append(s.takeLog(s.running), line)
	default:
		s.consider(line)
	}
	return len(s.sure) < mostLines
}

var goCrash = text.Pattern(`^(panic: |fatal error: |FAIL\t|exit status \d)`)

func (s *search) consider(line string) {
	suspect := containsAny(line, failureHint) || strings.Contains(line, ": ") && position().MatchString(line)
	switch {
	case !suspect || notAFailure().MatchString(line):
	case sureFailure().MatchString(line) && (s.likely == nil || !lastWord().MatchString(line)):
		s.sure = append(slices.Clone(s.lead), line)
	case s.likely == nil && likelyFailure().MatchString(line):
		s.likely = append(slices.Clone(s.lead), line)
	}
	if len(s.lead) == leadLines {
		s.lead = append(s.lead[:0], s.lead[1:]...)
	}
	s.lead = append(s.lead, line)
}

func (s *search) readGoVerdict(line string) bool {
	match := goVerdict().FindStringSubmatch(line)
	if match == nil || goLogged(match[1], match[3]) {
		return false
	}
	log := s.takeLog(match[3])
	if match[2] == "FAIL" {
		s.sure = append(append(s.sure, log...), line)
	}
	s.running = ""
	return true
}

// log keeps the start and the end of what a test prints, as its complaint is usually at one of them.
func (s *search) log(line string) {
	const first, most, mostTests = 6, 20, 10_000
	key := s.goPackage + " " + s.running
	if s.logs[key] == nil && len(s.logs) >= mostTests {
		return
	}
	log := append(s.logs[key], line)
	if len(log) > most {
		log = slices.Delete(log, first, first+1)
		log[first] = "    …"
	}
	s.logs[key] = log
}

// takeLog leaves room for the line that says that the test failed.
func (s *search) takeLog(name string) []string {
	key := s.goPackage + " " + name
	log := s.logs[key]
	delete(s.logs, key)
	for len(log) > 1 && len(strings.Join(log, "\n")) > mostBytes-2*widestLine {
		log = slices.Delete(log, len(log)/2-1, len(log)/2)
	}
	if len(log) == 0 {
		return nil
	}
	return append([]string{"=== RUN   " + name}, log...)
}
