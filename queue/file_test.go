package queue_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"glider/internal/testkit/seeded"
	"glider/queue"
	"glider/verify"
)

func TestAnyTextSurvivesTheTaskFile(t *testing.T) {
	pieces := []string{"---", "\n", " ", "\t", "\r", "a", ": ", "#", "\x1b", "\xff", "é", "\u2028", "\u0085", "\ufeff", "- ", "|", "'", `"`, "...", "null", "<<"}
	awkward := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 6), func(p []string) string { return strings.Join(p, "") })
	seeded.Check(t, 3000, func(t *rapid.T) {
		path := verify.Path(awkward.Draw(t, "path"))
		task := &queue.Task{ID: "abc", State: queue.Ready, Detail: awkward.Draw(t, "detail"), CreatedAt: time.Unix(1, 5).UTC()}
		task.Prompt, task.Answer = awkward.Draw(t, "prompt"), awkward.Draw(t, "answer")
		task.Checks, task.Changed = []string{awkward.Draw(t, "check")}, []verify.Path{path}
		task.ViolationCauses = map[verify.Path]verify.Cause{path: verify.OutsideScope}
		task.CheckResults = []queue.CheckResult{{Command: "x", Output: awkward.Draw(t, "output")}}
		file, err := queue.Encode(task)
		if err != nil {
			t.Fatal(err)
		}
		read, err := queue.Decode(file)
		if err != nil || !reflect.DeepEqual(read, task) {
			t.Fatalf("read back %+v (%v) from\n%s", read, err, file)
		}
	})
}

func TestParseRequestForgivesSpelling(t *testing.T) {
	want := queue.Request{
		Prompt: "Fix it", AllowedPaths: []verify.Pattern{"src"}, Exclusive: true,
		Priority: queue.High, Timeout: queue.Duration(90 * time.Second),
	}
	for _, file := range []string{
		"---\nallowed_paths: [src]\nexclusive: true\npriority: high\ntimeout: 90s\n---\nFix it\n",
		"\n--- \nAllowedPaths: src\nExclusive: \"Yes\"\nPRIORITY: High \ntimeout: 1m 30s\n----\n\nFix it",
		"---\nallowed-paths:\n\u00a0\u00a0-\u00a0src\nexclusive:\u00a0on\npriority: high\ntimeout: 90S\nprompt: Fix it\n---",
	} {
		if got, err := queue.ParseRequest(file); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %+v, %v", file, got, err)
		}
	}
}

func TestParseRequestNamesTheCause(t *testing.T) {
	for file, want := range map[string]string{
		"---\nagent: a\nFix it":                       "no closing line",
		"---\nagent: a\nallow: src\n---\nx":           `line 3: unknown key "allow"; did you mean "allowed_paths"?`,
		"---\nreadonly: true\nreadOnly: no\n---\nx":   `line 3: "readonly" is already set on line 2`,
		"---\nreadonly: maybe\n---\nx":                "line 2: readonly must be true or false",
		"---\ntimeout: 30\n---\nx":                    "line 2: \"30\" is not a length of time",
		"---\npriority: hihg\n---\nx":                 `did you mean "high"?`,
		"---\nchecks:\n- echo a: b\n---\nx":           "line 3: an entry of checks must be a single value",
		"---\nchecks:\n- ! grep TODO a.go\n---\nx":    "line 3: the value starts with !",
		"---\nprompt: one\n---\ntwo":                  "remove one",
		"---\nstate: ready\nallowed_paths: a\n---\nx": `unknown key "state"`,
	} {
		if _, err := queue.ParseRequest(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", file, err, want)
		}
	}
}

func TestEmptyListsAreNotNull(t *testing.T) {
	encoded, err := json.Marshal(&queue.Task{})
	if err != nil {
		t.Fatal(err)
	}
	for _, field := range []string{"allowed_paths", "after", "changed", "violations", "check_results", "events"} {
		if !strings.Contains(string(encoded), `"`+field+`":[]`) {
			t.Errorf("%s is not [] in %s", field, encoded)
		}
	}
}

func FuzzParseRequest(f *testing.F) {
	f.Add("---\nallowed_paths: [a, b]\ntimeout: 5m\n---\nprompt")
	f.Add("---\nchecks: &a [x]\nprohibitions: *a\n---\n")
	f.Add("---\n? [a]\n: b\n---")
	f.Add("just a prompt")
	f.Fuzz(func(t *testing.T, file string) {
		request, err := queue.ParseRequest(file)
		if err != nil {
			return
		}
		stored, err := queue.Encode(&queue.Task{ID: "a", State: queue.Queued, Request: request})
		if err != nil {
			t.Fatal(err)
		}
		if task, err := queue.Decode(stored); err != nil || task.Prompt != request.Prompt {
			t.Fatalf("an accepted request was not stored whole: %v\n%s", err, stored)
		}
	})
}

func TestParseRequestRefusesAHeaderThatDoesNotStartTheFile(t *testing.T) {
	const keys = "denied_paths: [src/old]\n---\nDo it\n"
	for file, want := range map[string]string{keys: "line 1", "# Title\n\n---\n" + keys: "line 4", "```md\n---\n" + keys + "```\n": "line 3"} {
		if _, err := queue.ParseRequest(file); err == nil || !strings.Contains(err.Error(), want+": denied_paths is outside a header") {
			t.Errorf("%q: %v", file, err)
		}
	}
	if request, err := queue.ParseRequest("---\n---\nExplain this:\n---\n" + keys); err != nil || !strings.Contains(request.Prompt, "denied_paths") {
		t.Errorf("a header that is quoted below a real one gave %q, %v", request.Prompt, err)
	}
}
