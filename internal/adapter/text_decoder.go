package adapter

import (
	"fmt"
	"strings"

	"glider/queue"
)

// textDecoder takes all of stdout for the answer.
type textDecoder struct {
	// tail is the end of stdout. Once cut it stays longer than an answer, so that capAnswer reports the cut.
	tail []byte
}

func (d *textDecoder) Line(line []byte) Event {
	const kept = 2 * longestAnswer
	d.tail = append(append(d.tail, line[max(0, len(line)-kept):]...), '\n')
	if len(d.tail) > 2*kept {
		d.tail = append(d.tail[:0], d.tail[len(d.tail)-kept:]...)
	}
	return Event{Log: logEntry(line)}
}

func (d *textDecoder) Report(exitCode int, stderrTail string) Report {
	report := Report{Answer: strings.TrimRight(capAnswer(strings.TrimSuffix(string(d.tail), "\n")), "\r\n")}
	if exitCode != 0 {
		report.Failure = queue.ReasonAgentError
		report.Detail = withStderr(fmt.Sprintf("exited with code %d", exitCode), stderrTail)
	}
	return report
}
