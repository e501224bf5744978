package adapter

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// machine returns the variables of a user whose home holds files.
func machine(t *testing.T, files, variables map[string]string) Getenv {
	t.Helper()
	home := t.TempDir()
	for name, content := range files {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return func(name string) string {
		switch name {
		case "HOME":
			return home
		case "GEMINI_CLI_SYSTEM_SETTINGS_PATH":
			return filepath.Join(home, "system.json")
		}
		return variables[name]
	}
}

func TestWhoPaysForClaude(t *testing.T) {
	const account, end = `"oauthAccount":{"accountUuid":"u"}`, "01234567890123456789"
	for _, test := range []struct {
		state, key   string
		warns, drops bool
	}{
		{`{}`, "sk-" + end, false, false},
		{`{` + account + `}`, "", false, false},
		{`{` + account + `}`, "sk-" + end, true, false},
		{`{` + account + `,"customApiKeyResponses":{"approved":["` + end + `"]}}`, "sk-" + end, false, false},
		{`{` + account + `,"customApiKeyResponses":{"rejected":["` + end + `"]}}`, "sk-" + end, false, true},
		{`{` + account + `,"customApiKeyResponses":{"rejected":["` + end + `"]}}`, "another", true, false},
		{`{"customApiKeyResponses":{"rejected":["` + end + `"]}}`, "sk-" + end, false, false},
	} {
		getenv := machine(t, map[string]string{".claude.json": test.state}, map[string]string{claudeKey: test.key})
		warns := Template{Base: "claude"}.Caveat(getenv) != nil
		drops := slices.Contains(commandFor(t, "claude", Run{Getenv: getenv}).Env, claudeKey+"=")
		if warns != test.warns || drops != test.drops {
			t.Errorf("%+v: warns = %v, drops = %v", test, warns, drops)
		}
	}
}

func TestClaudeKeepsItsSandboxWhereGliderHasNone(t *testing.T) {
	for _, confined := range []bool{false, true} {
		settings := flagValue(commandFor(t, "claude", Run{ReadOnly: true, Confined: confined}), "--settings=")
		if (settings == `{"sandbox":{"enabled":false}}`) != confined || strings.Contains(settings, "hooks") {
			t.Errorf("confined = %v gives %s", confined, settings)
		}
	}
}

func TestGeminiWithAPersonalLogin(t *testing.T) {
	const login = "\ufeff{\r\n// mine\r\n\"security\": {\"auth\": {\"selectedType\": \"oauth-personal\"}}}"
	for _, test := range []struct {
		settings, dotenv, project string
		warns                     bool
	}{
		{login, "", "", true},
		{login, "# GOOGLE_CLOUD_PROJECT=p\n", "", true},
		{login, "A=b\r\nexport GOOGLE_CLOUD_PROJECT=p\r\n", "", false},
		{login, "", "p", false},
		{`{"security":{"auth":{"selectedType":"gemini-api-key"}}}`, "", "", false},
	} {
		getenv := machine(t, map[string]string{".gemini/settings.json": test.settings, ".gemini/.env": test.dotenv},
			map[string]string{"GOOGLE_CLOUD_PROJECT": test.project})
		if caveat := (Template{Base: "gemini"}).Caveat(getenv); (caveat != nil) != test.warns {
			t.Errorf("%+v: caveat = %+v", test, caveat)
		}
	}
}

func TestGeminiKeepsThePolicyPathsInItsSettings(t *testing.T) {
	getenv := machine(t, map[string]string{
		".gemini/settings.json": `{"policyPaths":["$TEAM/rules"]}`, "system.json": `{"policyPaths":["/all"]}`,
	}, map[string]string{"TEAM": "/team"})
	argv := commandFor(t, "gemini", Run{ReadOnly: true, Getenv: getenv}).Argv
	if got := argv[len(argv)-2:]; !slices.Equal(got, []string{"--policy=/team/rules", "--policy=/all"}) {
		t.Errorf("argv = %q", argv)
	}
}
