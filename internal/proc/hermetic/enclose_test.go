package hermetic

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"glider/internal/rules/hosts"
)

// scene is a user's files, and a command among them. In its strings, @ stands for the folder of it all.
type scene struct {
	Command

	t     *testing.T
	spell *strings.Replacer
}

// newScene takes a content that starts with -> for the target of a link.
func newScene(t *testing.T, role Role, files map[string]string) *scene {
	t.Helper()
	plain := map[string]string{"task/a": "", "repo/a": "", "home/.profile": "", "temp/a": ""}
	for name, content := range files {
		plain[name] = content
	}
	place, spell := layOut(t, plain)
	for name, content := range files {
		if target, isLink := strings.CutPrefix(content, "->"); isLink {
			_ = os.Remove(spell.Replace("@/" + name))
			if err := os.Symlink(spell.Replace(target), spell.Replace("@/"+name)); err != nil {
				t.Fatal(err)
			}
		}
	}
	return &scene{t: t, spell: spell, Command: Command{
		Place: place, Role: role, Confined: true, Dir: place.Worktree, Own: []string{place.Worktree}, ProxyPort: 20010,
		Toolchains: Toolchains{},
		Temp:       spell.Replace("@/temp"), PrivateHome: spell.Replace("@/own"), Caches: Caches(spell.Replace("@/caches")),
		Repository: Repository{Tracked: nothingTracked},
		Cache:      map[Role]Cache{Delegate: DelegateCache, Setup: SetupCache, Check: CheckCache}[role],
	}}
}

func (s *scene) enclose(variables ...string) *Enclosure {
	s.t.Helper()
	for i := range variables {
		variables[i] = strings.Replace(variables[i], "=@", "="+s.spell.Replace("@"), 1)
		variables[i] = strings.ReplaceAll(variables[i], ":@", ":"+s.spell.Replace("@"))
	}
	e, err := s.Enclose(variables)
	if err != nil {
		s.t.Fatal(err)
	}
	return e
}

func (s *scene) wantReads(e *Enclosure, want map[string]bool) {
	s.t.Helper()
	for path, isOpen := range want {
		if e.Policy.Reader()(s.spell.Replace("@/"+path)) != isOpen {
			s.t.Errorf("%s, %s: want it open: %t", s.Role, path, isOpen)
		}
	}
}

// inHome returns a file of the private home, or "missing".
func (s *scene) inHome(path string) string {
	content, err := os.ReadFile(filepath.Join(s.PrivateHome, path))
	if err != nil {
		return "missing"
	}
	return string(content)
}

func TestPathOpensToolchainsAndNothingBeside(t *testing.T) {
	files := map[string]bool{
		"home/.langenv/shims/lang": true, "home/.langenv/versions/1/lib/a": true,
		"home/.nvm/versions/node/v22/bin/node": true, "home/.nvm/alias/default": true,
		"home/sdk/kit/bin/kit": true, "home/sdk/kit/lib/a": true, "home/sdk/notes": false,
		"home/.local/share/lint/versions/2": true, "home/.local/share/lint/data": true, "home/.local/share/diary": false,
		"home/tools/node_modules/cli/main.js": true, "home/tools/node_modules/dependency/a.js": true, "home/tools/.env": false,
		"home/Downloads/tool": true, "home/Downloads/taxes": false, "home/.local/lib/a": true,
		"home/.fly/bin/fly": true, "home/.fly/config.yml": false, "home/go/bin/tool": true, "home/go/src/other/a": false,
		"home/code/app/bin/rails": true, "home/code/app/lib/a": false, "home/code/app/.git/HEAD": false,
		"home/work/other/.env": false, "home/work/other/.git/HEAD": false,
		"home/.dotfiles/bin/up": true, "home/.dotfiles/lib/a": false, "home/.dotfiles/.git/HEAD": false,
		"home/.venvs/t/bin/python": true, "home/.venvs/t/lib/a": true, "home/.venvs/other/lib/a": false,
		"home/jdk/release": true, "home/certificates/corp.pem": true, "home/certificates/corp.key": false,
		"home/.profile": false, "repo/.env": false, "beside": false,
	}
	layout := map[string]string{
		"home/.local/bin/lint": "->../share/lint/versions/2", "home/.local/bin/cli": "->@/home/tools/node_modules/cli/main.js",
		"home/.local/bin/script": "#!@/home/.venvs/t/bin/python\n",
		"home/.local/bin/tool":   "->@/home/Downloads/tool", "home/.local/bin/own": "->@/repo/.env",
	}
	for file := range files {
		layout[file] = "text"
	}
	s := newScene(t, Delegate, layout)
	e := s.enclose("PATH=@/home/.langenv/shims:@/home/.nvm/versions/node/v22/bin:@/home/sdk/kit/bin:@/home/.local/bin:"+
		"@/home/.fly/bin:@/home/.dotfiles/bin:@/home/go/bin:@/home/code/app/bin:@/home:@:.", "JAVA_HOME=@/home/jdk", "PYTHONPATH=@/home:@/home/work/other",
		"NODE_EXTRA_CA_CERTS=@/home/certificates/corp.pem", "GOPATH=@/home/go")
	s.wantReads(e, files)
	if s.inHome(".langenv/versions/1/lib/a") != "text" || s.inHome(".profile") != "missing" || e.Get("HOME") != s.PrivateHome {
		t.Error("the private home does not show just what is open")
	}
}

func TestAToolsFoldersOfPackagesAreOpen(t *testing.T) {
	s := newScene(t, Check, map[string]string{
		"home/jars/a.jar": "", "home/wheels/a.whl": "", "home/crates/a.crate": "",
		"home/.config/uv/uv.toml": "find-links = ['@/home/wheels']\n",
		"home/.cargo/config.toml": "[source.own]\nlocal-registry = \"@/home/crates\"\n",
	})
	s.wantReads(s.enclose("CLASSPATH=@/home/jars/*:@/home/*"), map[string]bool{
		"home/jars/a.jar": true, "home/wheels/a.whl": true, "home/crates/a.crate": true, "home/.profile": false,
	})
}

func TestALinkThatACommandMadeOpensNothing(t *testing.T) {
	s := newScene(t, Check, map[string]string{
		"home/Documents/diary": "", "home/kit/bin/a": "", "home/kit/lib/a": "", "home/key": "",
		"task/bin": "->@/home/Documents", "task/tools/a": "->@/home/kit/bin/a", "task/lib": "->@/home/Documents",
		"temp/key": "->@/home/key",
	})
	s.Opened.Variables = map[string]*string{"KEY": new("$TMPDIR/key")}
	e := s.enclose("PATH=@/repo/bin:@/repo/tools", "PYTHONPATH=@/repo/lib")
	s.wantReads(e, map[string]bool{"home/Documents/diary": false, "home/kit/lib/a": false, "home/key": false})
}

func TestVariables(t *testing.T) {
	const secret = "made-up-4711"
	inherited := []string{
		"LANG=C", "CARGO_TERM_COLOR=never", "FEATURE=1", "OWN_TOOLS=/usr/lib", "RAILS_ENV=test", "NOTES=@/home/.profile",
		"DATABASE_URL=postgres://db.test/shop", "PROD_PASSWORD=" + secret, "GOPROXY=https://me:" + secret + "@go.test",
		"CARGO_REGISTRIES_CORP_TOKEN=" + secret, "NPM_TOKEN=" + secret, "CORP_NPM=" + secret, "GH_TOKEN=other-made-up-1",
		"ANTHROPIC_API_KEY=" + secret, "OPENAI_API_KEY=" + secret, "SSH_AUTH_SOCK=/nowhere", "XDG_CONFIG_HOME=/etc",
	}
	const everyones = "LANG CARGO_TERM_COLOR FEATURE OWN_TOOLS RAILS_ENV"
	for role, want := range map[Role]string{
		Delegate: everyones + " GOPROXY=https://go.test NPM_TOKEN= CORP_NPM= ANTHROPIC_API_KEY",
		Check:    everyones + " GOPROXY=https://go.test NPM_TOKEN= CORP_NPM=",
		Setup:    everyones + " GOPROXY CARGO_REGISTRIES_CORP_TOKEN NPM_TOKEN CORP_NPM SSH_AUTH_SOCK",
	} {
		s := newScene(t, role, map[string]string{"home/.npmrc": "//npm.test/:_authToken=${CORP_NPM}\n"})
		if role == Delegate {
			s.Needs.Variables = []string{"ANTHROPIC_*", "GH_TOKEN"}
		}
		e := s.enclose(slices.Clone(inherited)...)
		var got []string
		for _, variable := range inherited {
			name, before, _ := strings.Cut(variable, "=")
			if value, isSet := e.values[name]; isSet && value == before {
				got = append(got, name)
			} else if isSet {
				got = append(got, name+"="+value)
			}
		}
		if strings.Join(got, " ") != want || strings.Contains(strings.Join(e.Notes, ""), secret) {
			t.Errorf("%s: got %s, with the notes %q", role, got, e.Notes)
		}
	}
}

func TestTheConfigPassesOnAllButAForgesTokenToADelegate(t *testing.T) {
	for role, want := range map[Role]string{Delegate: "postgres://db.test/shop ", Check: "postgres://db.test/shop made-up-4711"} {
		s := newScene(t, role, nil)
		s.Opened.Variables = map[string]*string{"DATABASE_URL": new("$DATABASE_URL"), "GH_TOKEN": new("$GH_TOKEN")}
		e := s.enclose("DATABASE_URL=postgres://db.test/shop", "GH_TOKEN=made-up-4711")
		if got := e.Get("DATABASE_URL") + " " + e.Get("GH_TOKEN"); got != want || !slices.Contains(e.Policy.Network.Direct, "db.test:5432") {
			t.Errorf("%s: got %q, and it reaches %v", role, got, e.Policy.Network.Direct)
		}
	}
}

func TestSettingsLoseTheirLogins(t *testing.T) {
	for file, c := range map[string]struct{ whole, given string }{
		".npmrc": {
			"\ufeffregistry=https://me:pw@npm.test/\r\n//npm.test/:_authToken=abc\r\n_auth = \"YTpi\"\r\nalways-auth=true\r\nfund=false\r\n",
			"registry=https://npm.test/\nalways-auth=true\nfund=false\n",
		},
		".yarnrc.yml":        {"npmAuthToken: abc\nnpmAuthIdent: \"a:b\"\nnodeLinker: pnp\n", "nodeLinker: pnp\n"},
		".cargo/config.toml": {"[registries]\ncorp = { token = \"abc\" }\n[net]\nretry = 5\n", "[registries]\n[net]\nretry = 5\n"},
		".m2/settings.xml": {
			"<settings>\n<servers><server>\n<id>a</id>\n</server></servers>\n<db.password>abc</db.password>\n</settings>",
			"<settings>\n\n</settings>",
		},
		".gradle/gradle.properties": {"ossrhPassword=abc\nsigning.key=abc\norg.gradle.caching=true\n", "org.gradle.caching=true\n"},
		".condarc":                  {"channels: [https://conda.test/t/ab-0123456789abcdef0123/corp]\n", "channels: [https://conda.test/corp]\n"},
		".bundle/config":            {"BUNDLE_GEMS__CORP__TEST: \"me:pw\"\nBUNDLE_JOBS: \"4\"\n", "BUNDLE_JOBS: \"4\"\n"},
	} {
		for role, want := range map[Role]string{Delegate: c.given, Check: c.given, Setup: strings.NewReplacer("\ufeff", "", "\r", "").Replace(c.whole)} {
			s := newScene(t, role, nil)
			users := filepath.Join(s.Home, file)
			if _ = os.MkdirAll(filepath.Dir(users), 0o777); os.WriteFile(users, []byte(c.whole), 0o666) != nil {
				t.Fatal("it could not be written")
			}
			s.wantReads(s.enclose(), map[string]bool{"home/" + file: role == Setup})
			if got := s.inHome(file); got != want {
				t.Errorf("%s has %s as %q", role, file, got)
			}
		}
	}
}

func TestAStoreStaysShutInsideWhatIsOpened(t *testing.T) {
	files := map[string]string{"home/.ssh/id": "", "home/.ssh/known_hosts": "", "home/.netrc": "", "home/.config/gh/hosts.yml": "", "home/.aws/config": ""}
	for _, c := range []struct {
		role    Role
		visible bool
		want    string
	}{
		{Check, false, ".aws/config .profile"},
		{Setup, false, ".aws/config .netrc .profile .ssh/known_hosts"},
		{Delegate, true, ".aws/config .netrc .profile .ssh/id .ssh/known_hosts"},
	} {
		s := newScene(t, c.role, files)
		s.Opened = Opened{Visible: c.visible, Readable: []string{s.Home, s.Home + "/.aws"}}
		s.Trusted = []string{s.Home + "/.ssh/id"}
		mayRead := s.enclose().Policy.Reader()
		open := slices.DeleteFunc([]string{".aws/config", ".config/gh/hosts.yml", ".netrc", ".profile", ".ssh/id", ".ssh/known_hosts"},
			func(file string) bool {
				return s.inHome(file) == "missing" || !mayRead(filepath.Join(s.PrivateHome, file))
			})
		if got := strings.Join(open, " "); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestNothingIsWrittenThroughALinkIntoTheUsersHome(t *testing.T) {
	s := newScene(t, Check, map[string]string{"home/.config/tool/a": "text", "home/.cargo/bin/cargo": "text", "home/.cache/own/a": "text"})
	s.Opened.Readable = []string{s.Home + "/.config", s.Home + "/.cargo", s.Home + "/.cache/own"}
	before := glob(s.Home, ".*/*")
	e := s.enclose()
	if after := glob(s.Home, ".*/*"); !slices.Equal(before, after) {
		t.Errorf("the user's home now has %v", after)
	}
	got := s.inHome(".config/tool/a") + s.inHome(".cargo/bin/cargo") + s.inHome(".cache/own/a")
	if got != "texttexttext" || e.Get("XDG_CACHE_HOME") != s.PrivateHome+"/.cache" {
		t.Errorf("got %s, and the cache is %s", got, e.Get("XDG_CACHE_HOME"))
	}
}

func TestEachRoleWritesOnlyItsOwnCache(t *testing.T) {
	const zip = "cache/download/corp.test/!dep/@v/v1.0.0.zip"
	s := newScene(t, Delegate, map[string]string{
		"home/go/pkg/mod/" + zip: "zip", "home/go/pkg/mod/cache/download/other.test/@v/v1.0.0.zip": "zip",
		"home/.cache/ms-playwright/chromium-1/chrome": "browser",
	})
	s.Repository.Committed = map[string]string{"go.sum": "corp.test/Dep v1.0.0 h1:x=\r\n../../x v1.0.0 h1:x=\n"}
	delegate := s.enclose("GOCACHE=@/home/.cache/go-build", "npm_config_cache=@/home/.npm")
	if err := os.WriteFile(s.PrivateHome+"/.npm/planted", nil, 0o666); err != nil {
		t.Fatal(err)
	}
	s.Role, s.Cache = Setup, SetupCache
	setup := s.enclose()
	s.Role, s.Cache = Check, CheckCache
	check := s.enclose()
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "npm_config_cache", "XDG_CACHE_HOME"} {
		if !delegate.Policy.MayWrite(delegate.Get(name)) || !check.Policy.MayWrite(check.Get(name)) ||
			delegate.Policy.MayWrite(check.Get(name)) || check.Policy.Reader()(delegate.Get(name)) {
			t.Errorf("%s is %s for a delegate, and %s for a check", name, delegate.Get(name), check.Get(name))
		}
		for _, other := range []*Enclosure{delegate, check} {
			if other.Policy.MayWrite(setup.Get(name)) || setup.Policy.Reader()(other.Get(name)) {
				t.Errorf("%s is %s for setup, and %s for another", name, setup.Get(name), other.Get(name))
			}
		}
	}
	lent := glob(check.Get("GOMODCACHE"), "cache/download/*")
	if s.inHome(".npm/planted") != "missing" || s.inHome(".cache/ms-playwright/chromium-1/chrome") != "browser" ||
		len(lent) != 1 || len(glob(check.Get("GOMODCACHE"), zip)) != 1 {
		t.Errorf("a check's cache is not its own, with the user's browser and the project's one module: %v", lent)
	}
	s.wantReads(check, map[string]bool{"home/go/pkg/mod/" + zip: false, "home/.cache/ms-playwright/chromium-1/chrome": true})
}

func usersServer(t *testing.T) hosts.Destination {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	destination, _ := hosts.Parse(listener.Addr().String())
	return destination
}

func TestHostsComeFromTheUsersSettings(t *testing.T) {
	mirror, company := usersServer(t), usersServer(t)
	s := newScene(t, Check, map[string]string{"home/.npmrc": "registry=http://" + string(mirror) + "\nhttps-proxy=http://" + string(company)})
	s.Repository.Committed = map[string]string{"yarn.lock": `  resolved "https://locked.test/a.tgz"`}
	s.Opened = Opened{Connect: []hosts.Destination{"docs.test"}, Variables: map[string]*string{"OWN": new("http://localhost:1")}}
	e := s.enclose("GOPROXY=https://go.test", "UNKNOWN=https://unknown.test", "JAVA_OPTS=-Ddb=jdbc:postgresql://db.test/dev")
	if got, want := fmt.Sprint(e.Proxy.Chosen, e.Policy.Network.Direct, e.Policy.Network.Shut[:1]),
		fmt.Sprintf("[docs.test go.test %s locked.test] [docs.test %[1]s] [%d]", mirror, company.Port()); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if e.Get("https_proxy") != "http://127.0.0.1:20010" || strings.Contains(s.inHome(".npmrc"), "proxy") {
		t.Errorf("its proxy is %s, and its .npmrc is %q", e.Get("https_proxy"), s.inHome(".npmrc"))
	}
	s.Network = Offline
	if e := s.enclose("https_proxy=http://corp.test"); len(e.Proxy.Chosen)+len(e.Proxy.Public)+e.Policy.Network.Proxy > 0 || e.Get("https_proxy") != "" {
		t.Errorf("offline, it has %+v", e.Proxy)
	}
}

func TestTrustIsCarriedOnlyForTheSameFile(t *testing.T) {
	s := newScene(t, Check, map[string]string{
		"task/.envrc": "same", "task/web/.envrc": "changed",
		"home/.local/state/mise/trusted-configs/a": "->@/repo", "home/.local/state/mise/trusted-configs/b": "->@/other",
	})
	allowed := s.Home + "/.local/share/direnv/allow/"
	for _, file := range []string{s.Checkouts[0] + "/.envrc", s.Checkouts[0] + "/web/.envrc"} {
		if _ = os.MkdirAll(allowed, 0o777); os.WriteFile(allowed+direnvName(file, []byte("same")), []byte(file+"\n"), 0o666) != nil {
			t.Fatal("it could not be written")
		}
	}
	e := s.enclose()
	carried := glob(s.PrivateHome, ".local/share/direnv/allow/*")
	if len(carried) != 1 || filepath.Base(carried[0]) != direnvName(s.Worktree+"/.envrc", []byte("same")) ||
		e.Get("MISE_TRUSTED_CONFIG_PATHS") != s.Worktree {
		t.Errorf("direnv has %v, and mise %q", carried, e.Get("MISE_TRUSTED_CONFIG_PATHS"))
	}
}

func TestRefusalsAreTriedAgainstTheMachine(t *testing.T) {
	server := usersServer(t)
	s := newScene(t, Check, map[string]string{"home/.aws/config": "", "home/My Notes/a": "", "repo/.env": "", "out/a": ""})
	e := s.enclose("DATABASE_URL=postgres://db.test/shop", "UNUSED=some words", "GH_TOKEN=made-up-1")
	for output, want := range map[string]string{
		"cat: @/own/.aws/config: No such file or directory":                    "sandbox: {readable: [~/.aws/config]}",
		"ENOENT: no such file or directory, open '@/home/My Notes/a'":          `sandbox: {readable: ["~/My Notes/a"]}`,
		"cat: @/repo/.env: Permission denied":                                  "sandbox: {readable: [.env]}",
		"sh: 1: cannot create @/out/b: Directory nonexistent":                  "sandbox: {writable: [@/out]}",
		"mkdir: cannot create directory ‘@/home/.tool’: Read-only file system": "sandbox: {writable: [~/.tool]}",
		"KeyError: 'DATABASE_URL'":                                             "env: {DATABASE_URL: $DATABASE_URL}",
		"getaddrinfo EAI_AGAIN api.test":                                       "sandbox: {connect: [api.test]}",
		fmt.Sprint("connect ECONNREFUSED 127.0.0.1:", server.Port()):           fmt.Sprintf("sandbox: {connect: [%q]}", server),
		"GH_TOKEN is not set":                                                  "env: {GH_TOKEN: $GH_TOKEN}",
		"connect ECONNREFUSED 127.0.0.1:1":                                     "",
		"cat: @/own/.never: No such file or directory":                         "",
		"/bin/sh: cannot open @/task/b: Permission denied":                     "",
		"could not find a config in @/home or above":                           "",
		"read @/home/.aws/config, which is fine":                               "",
	} {
		got := strings.Join(Lines(e.Refusals("", s.spell.Replace(output), nil)...), "\n")
		if got != s.spell.Replace(want) {
			t.Errorf("%s: got %q", output, got)
		}
	}
}

func TestNoLineIsOfferedThatWouldNotWork(t *testing.T) {
	s := newScene(t, Delegate, nil)
	s.Private = true
	if got := s.enclose("NPM_TOKEN=made-up-1").Refusals("", "NPM_TOKEN is not set", []hosts.Destination{"api.openai.com"}); got != nil {
		t.Errorf("got %v", got)
	}
}
