package secrets

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// noise makes the rest of a made-up token, so that this file holds none.
func noise(n int) string { return strings.Repeat("Zk3Qm7Vt2Lw", 30)[:n] }

func TestTokensAreFoundAndLookalikesAreNot(t *testing.T) {
	for content, want := range map[string]string{
		`token = "ghp_` + noise(36) + `"`:                                "a GitHub token",
		`"line\nghs_` + noise(36):                                        "a GitHub token",
		"https://x:github_pat_" + noise(82) + "@host":                    "a GitHub token",
		"glpat-" + noise(20) + "\r\n":                                    "a GitLab token",
		"KEY=sk-ant-api03-" + noise(95):                                  "an Anthropic key",
		"sk-proj-" + noise(58) + "T3Blb" + "kFJ" + noise(58):             "an OpenAI key",
		"id: AKIA" + strings.ToUpper(noise(16)):                          "an AWS access key",
		"xoxb-" + "2718281828-3141592653-" + noise(24):                   "a Slack token",
		"sk_live_" + noise(24):                                           "a Stripe key",
		"ghs_31415_eyJ" + noise(20) + "." + noise(90) + "." + noise(300): "a GitHub token",
		"key=AQ." + noise(50):                                            "a Google API key",

		"see FAQ." + noise(50):                      "",
		"AQ.length":                                 "",
		"ghp_" + strings.Repeat("x", 36):            "",
		"AKIA" + "IOSFODNN7EXAMPLE":                 "",
		"ghp_short":                                 "",
		"sha512-9AIza" + noise(80):                  "",
		"npm_config_cache task-runner-" + noise(60): "",
		"-----BEGIN RSA PRIVATE KEY-----\n...\n-----END RSA PRIVATE KEY-----": "",
		"-----BEGIN PUBLIC KEY-----\n" + noise(64):                            "",
	} {
		got := ""
		for _, match := range new(Finder).Find(content) {
			got += match.What
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", content, got, want)
		}
	}
}

func TestAPrivateKeyIsFoundAndMaskedInAnyWrapping(t *testing.T) {
	long, _ := ecdsa.GenerateKey(elliptic.P521(), rand.Reader)
	_, short, _ := ed25519.GenerateKey(rand.Reader)
	for _, private := range []any{long, short} {
		der, err := x509.MarshalPKCS8PrivateKey(private)
		if err != nil {
			t.Fatal(err)
		}
		key := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
		lines := strings.Split(key, "\n")
		for _, content := range []string{
			key, strconv.Quote(key), strings.Join(lines, "\r\n"), strings.Join(lines, "\" +\n\t\t\""),
			strings.Replace(key, "\n", "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n", 1),
		} {
			content += "\nafter"
			if found := new(Finder).Find(content); len(found) != 1 || found[0].What != "a private key" {
				t.Errorf("found %v in %q", found, content)
			}
			stream, byLine := Stream{Finder: &Finder{}}, ""
			for line := range strings.Lines(content) {
				byLine += stream.Mask(line)
			}
			for _, masked := range []string{new(Finder).Mask(content), byLine} {
				if slices.ContainsFunc(lines[1:len(lines)-2], func(line string) bool { return len(line) >= 40 && strings.Contains(masked, line) }) ||
					!strings.HasSuffix(masked, "after") {
					t.Errorf("masked as %q", masked)
				}
			}
		}
	}
}

func TestOnlySecretEntriesOfAnEnvFileCount(t *testing.T) {
	var got []string
	for _, known := range InEnvFile(".env", `# API_KEY=commented-out-1
NODE_ENV=development
export API_KEY = "first \"1\" value" # why
DB_PASSWORD=second-2-value   # why
this line is no entry
DATABASE_URL='postgres://app:third%403value@db/app'
LOCAL_URL=postgres://postgres:postgres@localhost/app
AUTH_URL=https://login.test/authorize
POSTGRES_PASSWORD=postgres
KEY_FILE=/etc/app/server.pem
OTHER_TOKEN=${API_KEY}
NEXT_PUBLIC_KEY=`+noise(30)+`
AUTHOR=Someone Else 2
OPAQUE=`+noise(32)+`
EMPTY_KEY=
SIGNING_KEY="fourth-4-value
fifth-5-value"`) {
		got = append(got, known.Value)
	}
	want := []string{`first \"1\" value`, "second-2-value", "third%403value", noise(32), "fourth-4-value", "fifth-5-value"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	for file, want := range map[string]bool{".env": true, "web/.env.local": true, "prod.env": true, ".env.example": false, "env.go": false} {
		if IsEnvFile(file) != want {
			t.Errorf("%s: want %t", file, want)
		}
	}
}

func TestMaskJoinsWhatOverlaps(t *testing.T) {
	finder := &Finder{Known: []Known{{Value: "one-two"}, {Value: "two-three"}}}
	if got := finder.Mask("a one-two-three b one-two"); got != "a [masked] b [masked]" {
		t.Errorf("got %q", got)
	}
}

func TestMaskTakesAllOfAnAppsToken(t *testing.T) {
	token := "ghs_31415_eyJ" + noise(20) + "." + noise(90) + "-_." + noise(300)
	if got := new(Finder).Mask("It is " + token + "."); got != "It is [masked]." {
		t.Errorf("got %q", got)
	}
}
