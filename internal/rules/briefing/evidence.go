package briefing

import (
	"fmt"
	"strings"

	"glider/queue"
)

// LargeFiles asks for the files to be taken out. It is "" if there are none.
func LargeFiles(files []queue.LargeFile) string {
	const mostListed = 100
	if len(files) == 0 {
		return ""
	}
	var names strings.Builder
	for _, file := range files[:min(len(files), mostListed)] {
		fmt.Fprintln(&names, file)
	}
	return fmt.Sprintf("\nThese files are too large to land. Delete any that a build or a test left. "+
		"If the task needs one, stop and ask.\n\n%s\n", Fence(names.String()))
}
