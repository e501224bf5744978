package queue

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestEmptyListsAreNotNullAtAnyDepth(t *testing.T) {
	task := &Task{}
	task.OldTests, task.Untested = []OldTests{{}}, []Lines{{}}
	encoded, err := json.Marshal(task)
	for _, name := range []string{"unchecked", "newly_covered", "not_run", "suppressions", "large_files", "tests", "lines"} {
		if err != nil || !strings.Contains(string(encoded), `"`+name+`":[]`) {
			t.Errorf("%s is not []: %s, %v", name, encoded, err)
		}
	}
}
