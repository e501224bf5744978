package queue

import "testing"

// The sample has every key that format 2 keeps of a forge. Never regenerate it.
func TestATaskFromAnIssueWithItsRequestOpensWhole(t *testing.T) {
	task, err := Decode([]byte(`---
format: 2
id: k7fq2mxd
state: ready
issue:
  number: 12
  url: https://example.com/team/project/issues/12
pull_request:
  number: 14
  url: https://example.com/team/project/pulls/14
  state: open
  draft: true
  branch: glider/k7fq2mxd
  base: main
  head: aaaa
  ci: failed
  result: bbbb
  rounds: 2
---
Retry more than once
`))
	if err != nil {
		t.Fatal(err)
	}
	issue := Issue{Number: 12, URL: "https://example.com/team/project/issues/12"}
	request := PullRequest{
		14, "https://example.com/team/project/pulls/14", RequestOpen, true, "glider/k7fq2mxd", "main", "aaaa", CIFailed, "bbbb", 2,
	}
	if *task.Issue != issue || *task.PullRequest != request {
		t.Errorf("got %+v and %+v", task.Issue, task.PullRequest)
	}
}
