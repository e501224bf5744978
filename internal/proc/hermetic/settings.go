package hermetic

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/internal/proc/sandbox"
	"glider/internal/rules/secrets"
)

// settingsFiles has each tool's settings: where it looks in a home, and where the user's may be, the likeliest first.
var settingsFiles = []struct{ place, sources string }{
	{".npmrc", "$NPM_CONFIG_USERCONFIG, $npm_config_userconfig, ~/.npmrc"},
	{".config/pnpm/rc", "$XDG_CONFIG_HOME/pnpm/rc"},
	{".config/pnpm/config.yaml", "$XDG_CONFIG_HOME/pnpm/config.yaml"},
	{"Library/Preferences/pnpm/rc", "~/Library/Preferences/pnpm/rc"},
	{".yarnrc", "~/.yarnrc"},
	{".yarnrc.yml", "~/.yarnrc.yml"},
	{".bunfig.toml", "$XDG_CONFIG_HOME/.bunfig.toml, ~/.bunfig.toml"},
	{".config/pip/pip.conf", "$PIP_CONFIG_FILE, $XDG_CONFIG_HOME/pip/pip.conf"},
	{"Library/Application Support/pip/pip.conf", "~/Library/Application Support/pip/pip.conf"},
	{".pip/pip.conf", "~/.pip/pip.conf"},
	{".config/uv/uv.toml", "$UV_CONFIG_FILE, $XDG_CONFIG_HOME/uv/uv.toml"},
	{".condarc", "~/.condarc"},
	{".mambarc", "~/.mambarc"},
	{filepath.Join(userConfig, "go/env"), goSettings},
	{".cargo/config.toml", "$CARGO_HOME/config.toml, ~/.cargo/config.toml, ~/.cargo/config"},
	{".m2/settings.xml", "~/.m2/settings.xml"},
	{".m2/toolchains.xml", "~/.m2/toolchains.xml"},
	{".gradle/gradle.properties", "$GRADLE_USER_HOME/gradle.properties, ~/.gradle/gradle.properties"},
	{".gemrc", "~/.gemrc"},
	{".bundle/config", "~/.bundle/config"},
	{".nuget/NuGet/NuGet.Config", "~/.nuget/NuGet/NuGet.Config"},
	{".config/mise/config.toml", "$XDG_CONFIG_HOME/mise/config.toml"},
	{".config/direnv/direnvrc", "$XDG_CONFIG_HOME/direnv/direnvrc, ~/.direnvrc"},
	{".config/git/ignore", "$XDG_CONFIG_HOME/git/ignore"},
	{".config/git/attributes", "$XDG_CONFIG_HOME/git/attributes"},
	{".editorconfig", "~/.editorconfig"},
}

const goSettings = "$GOENV, ~/Library/Application Support/go/env, $XDG_CONFIG_HOME/go/env"

// maxSettings is the largest settings file that a command is given.
const maxSettings = 1 << 20

// setting is a tool's settings file: one of the user's, or with no source one that the project has committed.
type setting struct {
	place, source string
	// given is what the command may see of the whole.
	whole, given string
}

// settingsOf reads the settings that bear on a command.
func (e *Environment) settingsOf(c Command) (settings []setting) {
	for _, file := range settingsFiles {
		sources := e.existing(file.sources)
		if len(sources) == 0 {
			continue
		}
		// One that cannot be read is of no use to its tool either.
		content, err := text.ReadFile(sources[0], maxSettings)
		if err != nil {
			continue
		}
		s := setting{place: file.place, source: sources[0], whole: content, given: content}
		if c.Role != Setup && !c.Opened.Visible && !slices.Contains(c.Opened.Readable, sandbox.Resolved(s.source)) {
			s.given = withoutLogins(s.given)
		}
		if c.Network != Whole {
			s.given = proxySetting().ReplaceAllString(s.given, "")
		}
		settings = append(settings, s)
	}
	for _, path := range slices.Sorted(maps.Keys(c.Repository.Committed)) {
		if name := filepath.Base(path); strings.HasPrefix(name, ".") {
			settings = append(settings, setting{whole: c.Repository.Committed[path]})
		}
	}
	return settings
}

// isCut reports whether the command must not read the user's own file.
func (s setting) isCut() bool { return s.source != "" && s.given != s.whole }

// pathSetting names certificates, or a folder of packages that stands in for a registry.
var pathSetting = text.Pattern(`(?im)(?:ca_?file|cainfo|cert|ssl_verify|CaFilePath|find-links|local-registry)` +
	`\W+?(/[^\s"']+)`)

// readable is what the file names, and the file itself, which a tool may come upon as it climbs from the worktree.
func (s setting) readable() (paths []string) {
	if s.source == "" {
		return nil
	}
	for _, parts := range slices.Concat(pathSetting().FindAllStringSubmatch(s.given, -1),
		fileURL().FindAllStringSubmatch(s.given, -1)) {
		paths = append(paths, parts[1])
	}
	return append(paths, s.source)
}

// putIn gives a home a copy, which a tool may change.
func (s setting) putIn(h home) {
	if s.source != "" {
		h.write(s.place, s.given)
	}
}

var (
	// The proxy in the variables is the only way out, and these would outrank it.
	proxySetting = text.Pattern(`(?im)^[ \t]*(systemProp\.)?(https?[-_.]?)?proxy(Host|Port|User|Password)?[ \t=:].*$|` +
		`(?s:<proxies>.*?</proxies>)`)
	loginBlock = text.Pattern(`(?is)<servers>.*?</servers>|<packageSourceCredentials>.*?</packageSourceCredentials>|` +
		`<apikeys>.*?</apikeys>`)
	loginName = text.Pattern(`(?i)token|secret|pass(word|wd|phrase)|pwd|credential|[_.-]auth$|AuthIdent|key$`)
	isYesOrNo = text.Pattern(`^(?i:true|false)$`)
	// A name and its value, as INI, TOML, YAML and XML have them.
	nameAndValue = text.Pattern(`([\w.-]+)["']?[ \t]*(?:=|:[ \t]|>|[ \t]")[ \t]*["']?([^\s"'<]+)`)
	// Bundler keeps user:password under the name of the host.
	bundlerLogin = text.Pattern(`^BUNDLE_\w+__\w+: "?[^\s:"]+:[^/\s]`)
)

// withoutLogins takes the logins out of URLs, and drops each line that has another secret.
func withoutLogins(settings string) string {
	var kept strings.Builder
	for line := range strings.Lines(loginBlock().ReplaceAllString(settings, "")) {
		line = urlLogin().ReplaceAllString(line, "$1$2")
		if !hasSecret(line) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func hasSecret(line string) bool {
	for _, parts := range nameAndValue().FindAllStringSubmatch(line, -1) {
		name, value := parts[1], parts[2]
		isPlain := strings.HasPrefix(value, "$") || isYesOrNo().MatchString(value)
		if !isPlain && (loginName().MatchString(name) || secrets.IsSecretVariable(name, value)) {
			return true
		}
	}
	return bundlerLogin().MatchString(line) || len(new(secrets.Finder).Find(line)) > 0
}

// goSetting returns one of Go's settings: its variable, or else what `go env -w` has set.
func (e *Environment) goSetting(name string) string {
	files := e.existing(goSettings)
	if e.Get(name) != "" || len(files) == 0 {
		return e.Get(name)
	}
	content, _ := os.ReadFile(files[0])
	_, rest, _ := strings.Cut("\n"+string(content), "\n"+name+"=")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}
