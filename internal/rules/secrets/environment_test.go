package secrets

import (
	"slices"
	"strings"
	"testing"
)

func TestSecretVariablesAreToldFromSettings(t *testing.T) {
	for _, variable := range []string{
		"GH_TOKEN=short", "ANTHROPIC_API_KEY=" + noise(40), "ANYTHING=ghp_" + noise(36), "MAPS=AIza" + noise(35),
		"PGPASSWORD=hunter2", "DB_PASSWORD=4821", "MYSQL_PWD=postgres", "BILLING_API_KEY=" + noise(12),
		"SIGNING_SECRET=/" + noise(39), "OPAQUE=" + noise(32), "DATABASE_URL=postgres://app:pw@db.test/app",
		"GOPROXY=https://one.test,https://me:pw@two.test,direct", "SENTRY_DSN=https://" + noise(32) + "@sentry.test/4",
		"GIT_CONFIG_VALUE_0=Authorization: Basic " + noise(30), "npm_config_//npm.test/:_authToken=" + noise(20),
	} {
		if name, value, _ := strings.Cut(variable, "="); !IsSecretVariable(name, value) {
			t.Errorf("%s is not taken for a secret", variable)
		}
	}
	for _, variable := range []string{
		"PWD=/home/Ann2/projects/SomeLongProjectName2", "OLDPWD=/srv/app", "GOPATH=/home/Ann2/" + noise(20),
		"SSH_AUTH_SOCK=/tmp/ssh-" + noise(12) + "/agent.7", "SUDO_ASKPASS=ksshaskpass", "SSH_KEY=/home/ann/.ssh/id_ed25519",
		"TOKENIZERS_PARALLELISM=false", "CLAUDE_CODE_SKIP_BEDROCK_AUTH=1", "MAX_THINKING_TOKENS=31999", "EMPTY_KEY=",
		"CLAUDE_CODE_API_KEY_HELPER_TTL_MS=3600000", "GITHUB_SHA=" + strings.Repeat("9f3c7a1be4", 4),
		"DB_PASSWORD_FILE=secrets/db-1.txt", "GOOGLE_APPLICATION_CREDENTIALS=~/keys/app.json", "GOAUTH=netrc",
		"GIT_CONFIG_KEY_0=safe.directory", "PROXY_BYPASS=localhost,127.0.0.1", "GIT_AUTHOR_NAME=Ann Other 2",
		"GITHUB_REF=refs/heads/APP-123-add-the-second-thing", "ANTHROPIC_MODEL=Qwen/Qwen3-Coder-480B-A35B-Instruct",
		"GEMINI_DEFAULT_AUTH_TYPE=oauth-personal", "AUTH_URL=https://login.test/authorize", "NEXT_PUBLIC_KEY=" + noise(30),
		"DATABASE_URL=postgres://app@localhost:5432/app", "npm_config_registry=https://npm.test:8443/@scope",
	} {
		if name, value, _ := strings.Cut(variable, "="); IsSecretVariable(name, value) {
			t.Errorf("%s is taken for a secret", variable)
		}
	}
}

func TestOnlyDistinctSecretsOfTheEnvironmentAreSearchedFor(t *testing.T) {
	got := InEnvironment([]string{
		"BILLING_API_KEY= first-1-value\n", "DATABASE_URL=postgres://app:second%402value@db.test/app",
		"LOCAL_URL=postgres://postgres:postgres@localhost/app", "PGPASSWORD=hunter2", "GH_TOKEN=", "NODE_ENV=development",
		"PIP_INDEX_URL=https://me:third-3-value@pypi.test/simple", "PWD=/home/Ann2/projects/SomeLongProjectName2",
	})
	want := []Known{
		{"the value of BILLING_API_KEY", "first-1-value"},
		{"the value of DATABASE_URL", "second%402value"},
		{"the value of PIP_INDEX_URL", "third-3-value"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
