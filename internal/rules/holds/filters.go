package holds

import (
	"fmt"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/queue"
	"glider/verify"
)

// unfiltered names the files, with each cause once.
func unfiltered(evidence queue.Evidence) string {
	var causes []string
	files := map[string][]verify.Path{}
	for _, file := range evidence.Unfiltered {
		if !slices.Contains(causes, file.Why) {
			causes = append(causes, file.Why)
		}
		files[file.Why] = append(files[file.Why], file.Path)
	}
	for i, why := range causes {
		causes[i] = fmt.Sprintf("it would store %s unfiltered: %s", text.List(files[why]), why)
	}
	return strings.Join(causes, "; and ")
}
