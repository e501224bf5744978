package continuity

import (
	"os"
	"strings"
	"testing"
)

// The token is made of parts, so that this file holds none.
var token = "ghp_" + strings.Repeat("Zk3Qm7Vt2", 4)

func stored(t *testing.T, workspace string) string {
	t.Helper()
	content, err := os.ReadFile(File(workspace))
	must(t, err)
	return string(content)
}

func TestNoSecretIsStored(t *testing.T) {
	p := newProject(t)
	t.Setenv("BILLING_API_KEY", "first-1-value")
	task := taskIn("c", "t", strings.Repeat("x", 270)+" "+token)
	task.Answer, task.Detail = "I used "+token, "first-1-value was refused"
	must(t, RecordInstruction(p, "c", "Deploy with first-1-value, `DB_PASSWORD=second-2-value` and RETRIES=12345679."))
	must(t, RecordInstruction(p, "c", "Use postgres://app:third-3-value@db.test -H 'Authorization: Bearer fourth-4-v'"))
	must(t, RecordRequest(p, task, strings.Repeat("x", longestText-30)+" "+token))
	must(t, RecordTask(p, task))
	want(t, stored(t, p.Root), "Deploy with [masked], `DB_PASSWORD=[masked]` and RETRIES=12345679.",
		"postgres://app:[masked]@db.test", "I used [masked]", "!ghp_", "!-value", "!fourth")
}

func TestSecretsOfAnOlderRecordReachNoModel(t *testing.T) {
	p := newProject(t)
	must(t, os.MkdirAll(folder(), 0o700))
	older := strings.Repeat("## Instruction conversation=c\n\n> Deploy with "+token+"\n\n", summarizeFrom)
	must(t, os.WriteFile(File(p.Root), []byte(older), 0o600))

	want(t, Recall(p, taskIn("c", "t", "Deploy")), "Deploy with [masked]", "!ghp_")
	want(t, worthAModel(entriesOf(t, p))[0][0].forModel(longestText), "Deploy with [masked]")
	must(t, RecordInstruction(p, "c", "Go on"))
	want(t, stored(t, p.Root), "Go on", "!ghp_")
}
