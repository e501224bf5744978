package combine_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"glider/internal/engine/combine"
	"glider/internal/proc/git"
	"glider/internal/testkit/testproject"
	"glider/internal/testkit/testrepo"
	"glider/queue"
	"glider/verify"
)

func TestMain(m *testing.M) { testproject.Main(m) }

const (
	joinedLog   = "{path: log, merge: union}"
	countedList = `{path: count, regenerate: "ls pages | grep -c . > count"}`
	recount     = "; ls pages | grep -c . > count"
	onePage     = "mkdir pages; touch pages/0" + recount
)

// scene is a change, and the commit that it goes onto.
type scene struct {
	*testproject.Project

	t      *testing.T
	change combine.Change
	onto   queue.Commit
}

func newScene(t *testing.T, shared, start string) *scene {
	t.Helper()
	config := "mkdir .glider; cat > .glider/config.yaml <<'END'\nshared: [" + shared + "]\nEND\n"
	return &scene{Project: testproject.New(t, config+start), t: t}
}

// forward has a task's change and the branch's, both made on the start.
func forward(t *testing.T, shared, start, task, branch string) *scene {
	t.Helper()
	s := newScene(t, shared, start)
	s.change = combine.Change{Task: &queue.Task{ID: "abcd2345"}, From: s.Head(), To: s.Aside(task, "Task")}
	s.onto = s.Commit(branch, "Branch")
	return s
}

// backward has the reverse of a task's change, which has landed before the branch's.
func backward(t *testing.T, shared, start, task, branch string) *scene {
	t.Helper()
	s := newScene(t, shared, start)
	parent := s.Head()
	s.change = combine.Change{Task: &queue.Task{ID: "abcd2345"}, From: s.Commit(task, "Task"), To: parent}
	s.onto = s.Commit(branch, "Branch")
	return s
}

func (s *scene) apply() combine.Combined {
	s.t.Helper()
	combined, err := combine.Apply(s.t.Context(), s.Open(), s.change, s.onto)
	testrepo.Check(s.t, err)
	if parent := s.Sh(`git rev-parse "$1^"`, string(combined.Commit)); parent != string(s.onto) {
		s.t.Errorf("the commit is on %s, want %s", parent, s.onto)
	}
	return combined
}

// wantConflict returns the words of the refusal.
func (s *scene) wantConflict(paths ...verify.Path) string {
	s.t.Helper()
	_, err := combine.Apply(s.t.Context(), s.Open(), s.change, s.onto)
	conflict, isConflict := errors.AsType[*git.ConflictError](err)
	if !isConflict || !slices.Equal(conflict.Paths, paths) {
		s.t.Fatalf("got %v, want a conflict in %s", err, paths)
	}
	return err.Error()
}

// wantFile compares a file's lines, joined by bars. A missing file reads "absent".
func (s *scene) wantFile(commit queue.Commit, path, want string) {
	s.t.Helper()
	got := strings.ReplaceAll(s.Sh(`git show "$1:$2" || echo absent`, string(commit), path), "\n", "|")
	if got != want {
		s.t.Errorf("%s holds %q, want %q", path, got, want)
	}
}

func (s *scene) wantWarnings(combined combine.Combined, parts ...string) {
	s.t.Helper()
	if !slices.EqualFunc(combined.Warnings, parts, strings.Contains) {
		s.t.Errorf("the warnings are %q, want %q", combined.Warnings, parts)
	}
}

func TestEntriesThatAreAlikeLandWhole(t *testing.T) {
	s := forward(t, joinedLog, `printf 'h\nroot\nf\n' > log`,
		`printf 'g\nann\nt\n' >> log; chmod +x log`, `printf 'g\nbob\nt\n' >> log`)
	combined := s.apply()
	s.wantFile(combined.Commit, "log", "h|root|f|g|bob|t|g|ann|t")
	s.wantWarnings(combined)
	if entry := s.Sh(`git ls-tree "$1" log`, string(combined.Commit)); !strings.HasPrefix(entry, "100755") {
		t.Errorf("the task's mode is lost: %s", entry)
	}
}

func TestGitsOwnUnionDriverHasNoSay(t *testing.T) {
	s := forward(t, joinedLog, `echo 'log merge=union' > .gitattributes; echo a > log`, "echo b > log", "echo c > log")
	s.wantConflict("log")
}

func TestASpliceThatGitWouldMakeIsMarkedForTheDelegate(t *testing.T) {
	s := forward(t, joinedLog, `printf '%s\n' a b c d > log`, `printf '%s\n' b c d > log`, `printf '%s\n' b c d a > log`)
	if _, err := s.Open().Repo.Apply(t.Context(), s.change.From, s.change.To, s.onto); err != nil {
		t.Fatalf("git itself refuses: %v", err)
	}
	s.wantConflict("log")
	combined, conflicts, err := combine.WithMarkers(t.Context(), s.Open(), s.change, s.onto)
	testrepo.Check(t, err)
	if !slices.Equal(conflicts, []verify.Path{"log"}) {
		t.Errorf("the conflicts are %s", conflicts)
	}
	s.wantFile(combined.Commit, "log", "b|c|d|<<<<<<< ours|a|=======|>>>>>>> theirs")
}

func TestWhatCannotBeJoinedIsAConflict(t *testing.T) {
	for _, c := range []struct{ name, task, branch string }{
		{"both reword a line", "echo b > log", "echo c > log"},
		{"the task deletes the file", "rm log", "echo b >> log"},
		{"the branch deletes the file", "echo b >> log", "rm log"},
		{"a binary file", `printf '\0' >> log`, "echo b >> log"},
		{"a filtered file", "echo b >> log", "echo c >> log; echo 'log filter=x' > .gitattributes"},
	} {
		t.Run(c.name, func(t *testing.T) { forward(t, joinedLog, "echo a > log", c.task, c.branch).wantConflict("log") })
	}
}

func TestAChangeThatIsThereAlreadyAddsNothing(t *testing.T) {
	s := forward(t, joinedLog, "echo a > log", "echo b >> log", "echo b >> log; echo c >> log")
	s.wantFile(s.apply().Commit, "log", "a|b|c")
}

func TestALineUnderAnotherHeadingIsNamed(t *testing.T) {
	s := forward(t, joinedLog, `printf '%s\n' '# New' a > log`, `printf '%s\n' '# New' '# 1.0' a > log`, "echo b >> log")
	s.wantWarnings(s.apply(), `written under "New" landed under "1.0", such as "b"`)
}

func TestTakingAChangeBack(t *testing.T) {
	const (
		log    = "echo title > log"
		around = `printf '%s\n' title 1 2 3 > log`
	)
	for _, c := range []struct{ name, shared, start, task, branch, path, want string }{
		{"lines before and after", joinedLog, log, "echo 2 >> log", around, "log", "title|1|3"},
		{"entries that are alike", joinedLog, `printf 'h\n 0\n t\n' > log`, `printf 'h\n 2\n t\n' >> log`,
			`printf 'h\n %s\n t\n' 0 1 2 3 > log`, "log", "h| 0| t|h| 1| t|h| 3| t"},
		{"a joined file that it made", joinedLog, "", "echo 2 > log", around, "log", "title|1|3"},
		{"a joined file that only it wrote", joinedLog, "", "echo 2 > log", "touch other", "log", "absent"},
		{"a joined file with nothing left", joinedLog, "", "echo 2 > log", "chmod +x log", "log", "absent"},
		{"a count", countedList, onePage, "touch pages/a" + recount, "touch pages/b pages/c" + recount, "count", "3"},
		{"a count that the branch has put back", countedList, onePage + "; touch pages/1" + recount,
			"touch pages/a" + recount, "rm pages/1" + recount, "count", "1"},
		{"a count that it made", countedList, "mkdir pages; touch pages/0", "touch pages/a" + recount,
			"touch pages/b pages/c" + recount, "count", "3"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := backward(t, c.shared, c.start, c.task, c.branch)
			s.wantFile(s.apply().Commit, c.path, c.want)
		})
	}
}

func TestALineThatWasRewordedSinceCannotBeTakenBack(t *testing.T) {
	backward(t, joinedLog, "echo a > log", "echo b >> log", `printf '%s\n' a B > log`).wantConflict("log")
}

func TestAFileIsMadeAgainWheneverBothSidesChangedIt(t *testing.T) {
	for _, c := range []struct{ name, start, task, branch, want string }{
		{"both wrote the same", onePage, "touch pages/a" + recount, "touch pages/b" + recount, "3"},
		{"they differ", onePage, "touch pages/a" + recount, "touch pages/b pages/c" + recount, "4"},
		{"both made it", "mkdir pages; touch pages/0", "touch pages/a" + recount, "touch pages/b" + recount, "3"},
		{"it is the task's only change", onePage, "echo 2 > count", "touch pages/b pages/c; echo 2 > count", "3"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := forward(t, countedList, c.start, c.task, c.branch)
			combined := s.apply()
			s.wantFile(combined.Commit, "count", c.want)
			if !combined.IsRegenerated {
				t.Error("the new content is not said to be regenerated")
			}
		})
	}
}

func TestAFileThatComesOutAsBothWroteItIsNothingNew(t *testing.T) {
	s := forward(t, countedList, onePage, "touch pages/a"+recount, "touch pages/a"+recount)
	combined := s.apply()
	s.wantFile(combined.Commit, "count", "2")
	s.wantWarnings(combined)
	if combined.IsRegenerated {
		t.Error("it is said to be regenerated")
	}
}

func TestAFileThatOneSideChangedIsLeftAlone(t *testing.T) {
	s := forward(t, `{path: count, regenerate: "exit 1"}`, onePage, "echo 7 > count", "touch other")
	s.wantFile(s.apply().Commit, "count", "7")
}

func TestOneFileIsMadeFromAnother(t *testing.T) {
	const (
		list  = `{path: list, regenerate: "sort log > list"}`
		count = `{path: count, regenerate: "grep -c . list > count"}`
		// This command fails while what it reads is stale.
		copied = `{path: copy, regenerate: "grep -q 3 count && cp count copy"}`
		remake = "; sort log > list; grep -c . list > count; cp count copy"
	)
	for name, shared := range map[string][]string{
		"in order": {joinedLog, list, count, copied}, "in reverse": {copied, count, list, joinedLog},
	} {
		t.Run(name, func(t *testing.T) {
			s := forward(t, strings.Join(shared, ", "), "echo a > log"+remake, "echo b >> log"+remake, "echo c >> log"+remake)
			commit := s.apply().Commit
			s.wantFile(commit, "list", "a|b|c")
			s.wantFile(commit, "copy", "3")
		})
	}
}

func TestOneCommandMakesTheFilesOfAFolder(t *testing.T) {
	s := forward(t, `{path: made, regenerate: "echo run >> a; cp a b; touch ../stray"}`,
		"mkdir made; touch made/a made/b", "echo 1 > made/a; echo 1 > made/b", "echo 1 > made/a; echo 1 > made/b")
	combined := s.apply()
	s.wantFile(combined.Commit, "made/b", "1|run")
	s.wantFile(combined.Commit, "stray", "absent")
	s.wantWarnings(combined, "also changed stray, which was left out")
}

func TestACommandThatUndoesTheWholeChangeIsAConflict(t *testing.T) {
	const start = `printf '%s\n' 1 2 3 4 5 > lock`
	for name, task := range map[string]string{
		"git has a conflict": `printf '%s\n' 1 2 3 4 V > lock`, "git has none": `printf '%s\n' I 2 3 4 5 > lock`,
	} {
		t.Run(name, func(t *testing.T) {
			s := forward(t, `{path: lock, regenerate: "cp source lock"}`, start, task,
				`printf '%s\n' 1 2 3 4 five > lock; cp lock source`)
			if said := s.wantConflict("lock"); !strings.Contains(said, "with nothing of this change") {
				t.Error(said)
			}
		})
	}
}

func TestACommandThatFailsIsAConflictThoughBothSidesAgree(t *testing.T) {
	s := forward(t, `{path: count, regenerate: "echo no good; exit 1"}`, onePage, "echo 2 > count", "echo 2 > count")
	if said := s.wantConflict("count"); !strings.Contains(said, "no good") {
		t.Error(said)
	}
}

func TestBesideARealConflictNoCommandRuns(t *testing.T) {
	s := forward(t, joinedLog+", "+countedList, "echo a > log; "+onePage,
		"echo b >> log; echo b > code; touch pages/b"+recount, "echo c >> log; echo c > code; touch pages/c"+recount)
	s.wantConflict("code")

	combined, conflicts, err := combine.WithMarkers(t.Context(), s.Open(), s.change, s.onto)
	testrepo.Check(t, err)
	s.wantFile(combined.Commit, "log", "a|c|b")
	s.wantWarnings(combined, "count has changed on both sides")
	if !slices.Equal(conflicts, []verify.Path{"code", "count"}) {
		t.Errorf("the delegate is told of %s", conflicts)
	}

	sketch, conflicts, err := combine.Sketch(t.Context(), s.Open(), s.change, s.onto)
	testrepo.Check(t, err)
	s.wantFile(sketch, "log", "a|c|b")
	s.wantFile(sketch, "count", "2")
	if !slices.Equal(conflicts, []verify.Path{"code"}) {
		t.Errorf("the sketch has conflicts in %s", conflicts)
	}
}
