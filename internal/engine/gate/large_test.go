package gate

import (
	"fmt"
	"strings"
	"testing"

	"glider/internal/engine/runner"
	"glider/internal/rules/holds"
	"glider/queue"
)

func TestOnlyAFileThatGoesPastTheLimitIsLarge(t *testing.T) {
	p, r := newProject(t)
	blobOf := func(bytes int) string {
		return r.Sh(fmt.Sprintf("head -c %d /dev/zero | git hash-object -w --stdin", bytes))
	}
	blobs := strings.NewReplacer(
		"FULL", blobOf(queue.LargestFile), "OVER", blobOf(queue.LargestFile+1), "MORE", blobOf(queue.LargestFile+2))
	// The commits are made from the blobs, as no checkout has to hold them.
	commit := func(files string) queue.Commit {
		lines := strings.ReplaceAll(blobs.Replace(files), "=", `\t`)
		return queue.Commit(r.Sh(`git commit-tree -m Files $(printf '100644 blob %b\n' '` +
			strings.ReplaceAll(lines, " ", "' '") + `' | git mktree)`))
	}
	judge := func(before, after string, grants holds.Grants) (queue.Evidence, string) {
		terms := Terms{Grants: grants}.Without(Scope, Checks, Tests)
		evidence, err := Run(t.Context(), &runner.Runner{Project: p}, commit(before), commit(after), terms)
		check(t, err)
		return evidence, holds.Summary(holds.Of(evidence, grants))
	}
	const held = "it adds 1 large file: b (51 MB)"
	seen, _ := judge("FULL=a", "FULL=a OVER=b", holds.Grants{})
	granted := holds.Grants{LargeFiles: []string{seen.LargeFiles[0].Digest}}
	for name, c := range map[string]struct {
		before, after string
		grants        holds.Grants
		want          string
	}{
		"at the limit":     {before: "OVER=a", after: "OVER=a FULL=b"},
		"new":              {before: "FULL=a", after: "FULL=a OVER=b", want: held},
		"grown":            {before: "FULL=b", after: "OVER=b", want: held},
		"already over":     {before: "OVER=b", after: "MORE=b"},
		"renamed":          {before: "OVER=a", after: "OVER=b"},
		"renamed, changed": {before: "OVER=a", after: "MORE=b", want: held},
		"waived":           {"FULL=b", "OVER=b", holds.Grants{Waiver: "in a hurry"}, held},
		"as it was seen":   {"FULL=b", "OVER=b", granted, ""},
		"changed since":    {"FULL=b", "MORE=b", granted, held},
	} {
		if _, got := judge(c.before, c.after, c.grants); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
