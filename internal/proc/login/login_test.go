package login

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"syscall"
	"testing"
	"time"
)

func claude(token string, expiry int) string {
	return fmt.Sprintf(`{"claudeAiOauth":{"accessToken":"a-%s","refreshToken":%[1]q,"expiresAt":%d,"plan":"max"}}`, token, expiry)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.WriteFile(path+".new", []byte(content), 0o600))
	must(t, os.Rename(path+".new", path))
}

func holds(path, content string) bool {
	got, _ := os.ReadFile(path)
	return reflect.DeepEqual(parse(got), parse([]byte(content)))
}

func await(t *testing.T, path, content string) {
	t.Helper()
	for start := time.Now(); !holds(path, content); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			got, _ := os.ReadFile(path)
			t.Fatalf("%s holds %s, want %s", path, got, content)
		}
	}
}

// leftByACrash returns a copy that was delivered, and that no supervisor watches.
func leftByACrash(t *testing.T, content string) Copy {
	t.Helper()
	c := Copy{Original: filepath.Join(t.TempDir(), "auth.json"), Path: filepath.Join(t.TempDir(), "auth.json"), Ledger: t.TempDir()}
	write(t, c.Original, content)
	must(t, c.exchange())
	return c
}

func TestWhatReachesTheUsersFile(t *testing.T) {
	const (
		codex    = `{"OPENAI_API_KEY":%s,"tokens":{"id_token":%[2]q,"access_token":%[2]q,"refresh_token":%[2]q,"account_id":%q},"last_refresh":%q}`
		opencode = `{"openai":{"type":"oauth","refresh":%[1]q,"access":%[1]q,"expires":%d},"groq":{"type":"api","key":%q}}`
		gemini   = `{"access_token":%q,"refresh_token":"same","expiry_date":%d}`
		both     = `{"claudeAiOauth":{"refreshToken":%q},"mcpOAuth":{"docs":{"refreshToken":%q}}}`
	)
	old := claude("old", 2)
	for name, c := range map[string]struct{ start, user, task, want string }{
		"a refresh":                       {old, old, claude("new", 3), claude("new", 3)},
		"a stale write":                   {old, old, claude("older", 1), old},
		"a blanked token":                 {old, old, claude("", 3), old},
		"a logout by the task":            {old, old, `{}`, old},
		"half a file":                     {old, old, claude("new", 3)[:40], old},
		"another account of the user's":   {old, claude("other", 1), claude("new", 3), claude("other", 1)},
		"a logout by the user":            {old, `{}`, claude("new", 3), `{}`},
		"the user found the token spent":  {old, claude("", 0), claude("new", 3), claude("new", 3)},
		"a blank that nothing renewed":    {old, claude("", 0), old, claude("", 0)},
		"a login that the user never had": {`{}`, `{}`, old, `{}`},
		"each side renews its own":        {fmt.Sprintf(both, "a", "b"), fmt.Sprintf(both, "a", "B"), fmt.Sprintf(both, "A", "b"), fmt.Sprintf(both, "A", "B")},
		"codex, only tokens": {
			start: fmt.Sprintf(codex, "null", "old", "me", "2026-01-01T00:00:00Z"),
			task:  fmt.Sprintf(codex, `"planted"`, "new", "other", "2026-02-01T00:00:00.5Z"),
			want:  fmt.Sprintf(codex, "null", "new", "me", "2026-02-01T00:00:00.5Z"),
		},
		"opencode, only tokens": {
			start: fmt.Sprintf(opencode, "old", 1, "mine"), task: fmt.Sprintf(opencode, "new", 2, "planted"),
			want: fmt.Sprintf(opencode, "new", 2, "mine"),
		},
		"gemini": {start: fmt.Sprintf(gemini, "old", 1), task: fmt.Sprintf(gemini, "new", 2), want: fmt.Sprintf(gemini, "new", 2)},
	} {
		t.Run(name, func(t *testing.T) {
			copied := leftByACrash(t, c.start)
			if c.user != "" {
				write(t, copied.Original, c.user)
			}
			write(t, copied.Path, c.task)
			must(t, Recover(copied.Ledger))
			if got, _ := os.ReadFile(copied.Original); !holds(copied.Original, c.want) {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestChangesGoBothWaysWhileTasksRun(t *testing.T) {
	c := leftByACrash(t, claude("one", 1))
	first, err := c.Keep()
	must(t, err)
	second, err := c.Keep()
	must(t, err)
	write(t, c.Path, claude("two", 2))
	await(t, c.Original, claude("two", 2))
	write(t, c.Original, claude("three", 3))
	await(t, c.Path, claude("three", 3))

	must(t, first())
	if !holds(c.Path, claude("three", 3)) {
		t.Error("the first task to end took the copy from the second")
	}
	write(t, c.Path, `{"planted":{"type":"wellknown"}}`)
	await(t, c.Path, claude("three", 3))

	write(t, c.Path, claude("four", 4))
	must(t, second())
	if _, err := os.Lstat(c.Path); err == nil || !holds(c.Original, claude("four", 4)) {
		t.Errorf("the copy stayed (%v), or its last token was lost", err)
	}
}

func TestALogoutReachesTheCopy(t *testing.T) {
	c := leftByACrash(t, claude("one", 1))
	write(t, c.Path, claude("two", 2))
	must(t, os.Remove(c.Original))
	must(t, c.exchange())
	if !holds(c.Path, "") || !holds(c.Original, "") {
		t.Error("the login came back")
	}
}

func TestAFileThatIsBeingSavedIsLeftAlone(t *testing.T) {
	c := leftByACrash(t, claude("one", 1))
	file, err := os.Create(c.Path)
	must(t, err)
	must(t, c.exchange())
	fmt.Fprint(file, claude("two", 2))
	must(t, file.Close())
	must(t, c.exchange())
	if !holds(c.Original, claude("two", 2)) {
		t.Error("the token was lost")
	}
}

func TestOnlyAPlainFileIsRead(t *testing.T) {
	elsewhere := filepath.Join(t.TempDir(), "auth.json")
	write(t, elsewhere, claude("elsewhere", 9))
	for name, plant := range map[string]func(path string) error{
		"link":   func(path string) error { return os.Symlink(elsewhere, path) },
		"pipe":   func(path string) error { return syscall.Mkfifo(path, 0o600) },
		"folder": func(path string) error { return os.MkdirAll(path+"/inner", 0o700) },
	} {
		c := leftByACrash(t, claude("one", 1))
		must(t, os.Remove(c.Path))
		must(t, plant(c.Path))
		must(t, c.exchange())
		if !holds(c.Original, claude("one", 1)) || !holds(c.Path, claude("one", 1)) || !holds(elsewhere, claude("elsewhere", 9)) {
			t.Errorf("a %s was taken for the login", name)
		}
	}
	c := leftByACrash(t, claude("one", 1))
	must(t, os.RemoveAll(filepath.Dir(c.Path)))
	must(t, os.Symlink(filepath.Dir(elsewhere), filepath.Dir(c.Path)))
	if c.exchange() == nil || !holds(c.Original, claude("one", 1)) || !holds(elsewhere, claude("elsewhere", 9)) {
		t.Error("a link in the folder's place was followed")
	}
}

func TestTheUsersLinkAndModeStay(t *testing.T) {
	c := leftByACrash(t, claude("one", 1))
	target := filepath.Join(t.TempDir(), "dotfile")
	must(t, os.Rename(c.Original, target))
	must(t, os.Symlink(target, c.Original))
	write(t, c.Path, claude("two", 2))
	must(t, Recover(c.Ledger))
	if info, _ := os.Stat(target); !holds(target, claude("two", 2)) || info.Mode() != 0o600 {
		t.Errorf("the link's target has mode %v, or lacks the token", info.Mode())
	}
}

func TestATokenWaitsForTheUsersFileToBeWhole(t *testing.T) {
	c := leftByACrash(t, claude("one", 1))
	write(t, c.Path, claude("two", 2))
	write(t, c.Original, `{"claudeAi`)
	if c.exchange() == nil || c.retire() == nil {
		t.Error("nothing was reported")
	}
	write(t, c.Original, claude("one", 1))
	must(t, Recover(c.Ledger))
	await(t, c.Original, claude("two", 2))
}
