package hermetic

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/internal/rules/secrets"
)

// One * in a name stands for any text.
var (
	basicVariables = strings.Fields(`PATH HOME USER LOGNAME SHELL TERM TERM_* COLORTERM TZ LANG LANGUAGE LC_* *_ENV
		SOURCE_DATE_EPOCH GIT_AUTHOR_* GIT_COMMITTER_* *_PROXY *_proxy __CF_USER_TEXT_ENCODING`)
	toolchainVariables = strings.Fields(`CC CXX AR LD *FLAGS *_OPTS CPATH *_INCLUDE_PATH *LIBRARY_PATH PKG_CONFIG* CMAKE_*
		SDKROOT DEVELOPER_DIR MACOSX_* NIX_* IN_NIX_SHELL LOCALE_ARCHIVE TERMINFO* TZDIR GIT_EXEC_PATH GIT_SSL_*
		GOROOT GOPROXY GOPRIVATE GONOPROXY GONOSUMDB GOSUMDB GOINSECURE GOTOOLCHAIN GOOS GOARCH GOAMD64 GOARM* GOWORK
		GODEBUG GOEXPERIMENT GOGC GOMEMLIMIT GORACE GOTRACEBACK GOVCS GOAUTH GOFIPS140 CGO_*
		NODE_* npm_config_* NPM_CONFIG_* pnpm_config_* YARN_* COREPACK_* BUN_* DENO_* NVM_* FNM_* VOLTA_* PLAYWRIGHT_*
		PYTHON* PIP_* UV_* POETRY_* PYENV_* PYTEST_* CONDA_* MAMBA_* VIRTUAL_ENV*
		CARGO_* RUSTUP_* RUSTC* RUST_* JAVA_* JDK_* _JAVA_OPTIONS CLASSPATH MAVEN_* M2_HOME GRADLE_* ORG_GRADLE_PROJECT_*
		ANDROID_* SDKMAN_* DOTNET_* NUGET_* RUBY* GEM_* BUNDLE_* RBENV_* PERL* COMPOSER_* MIX_* HEX_* ERL_*
		ELIXIR_* REBAR_* PHPRC PHP_INI_* XDEBUG_MODE CTEST_* MESON_* NINJA* JSR_URL
		MISE_* ASDF_* HOMEBREW_PREFIX`)
	// setupVariables are for fetching with git, and may hold a login under any name.
	setupVariables = strings.Fields(`GIT_SSH* GIT_CONFIG_COUNT GIT_CONFIG_KEY_* GIT_CONFIG_VALUE_* GIT_CONFIG_PARAMETERS`)
)

// movers say where the user's own settings and caches are. A command has its own in their place.
var movers = strings.Fields(`XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_CACHE_HOME XDG_RUNTIME_DIR ZDOTDIR
	GIT_CONFIG_GLOBAL GOENV GOPATH GOBIN GOCACHE GOMODCACHE npm_config_cache NPM_CONFIG_CACHE npm_config_userconfig
	NPM_CONFIG_USERCONFIG PNPM_HOME YARN_CACHE_FOLDER YARN_GLOBAL_FOLDER COREPACK_HOME BUN_INSTALL_CACHE_DIR DENO_DIR
	PIP_CONFIG_FILE PIP_CACHE_DIR UV_CACHE_DIR UV_CONFIG_FILE POETRY_CACHE_DIR CARGO_HOME GRADLE_USER_HOME
	NUGET_PACKAGES COMPOSER_HOME COMPOSER_CACHE_DIR MISE_CACHE_DIR MISE_STATE_DIR HEX_HOME CONDA_PKGS_DIRS
	DOTNET_CLI_HOME BUNDLE_USER_CACHE`)

var (
	aSwitch = text.Pattern(`^(?i:true|false|yes|no|on|off|\d{0,4})$`)
	// conda puts its token at the start of the path.
	urlLogin = text.Pattern(`(\w://)[^\s/@"']*@|(\w://[^\s/"']+)/t/[\w-]{16,}`)
)

func isAmong(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		start, end, isPattern := strings.Cut(pattern, "*")
		return name == pattern || isPattern && strings.HasPrefix(name, start) && strings.HasSuffix(name[len(start):], end)
	})
}

func isToolchains(name string) bool { return isAmong(toolchainVariables, name) }

// configure sets the config's variables. They may pass a credential on, but to a delegate only a model's key.
func (e *Enclosure) configure() {
	e.cutOwnTokens()
	e.Configure(e.command.Opened.Variables, e.command.neverHas)
}

// neverHas reports whether not even the config passes a variable on to the command.
func (c Command) neverHas(name, value string) bool {
	class := secrets.ClassOf(name, value)
	return c.Role == Delegate && !c.Opened.Visible && class != "" && class != secrets.Model
}

// cutOwnTokens takes the tokens that Glider itself uses on a forge out of the variables that only repeat them.
func (e *Environment) cutOwnTokens() {
	for _, variable := range secrets.WithoutOwnTokens(e.List()) {
		if name, value, _ := strings.Cut(variable, "="); value != e.values[name] {
			e.values[name] = value
			e.note("%s had %s in it, which was cut out", name, secrets.Forge)
		}
	}
}

// withhold removes the inherited variables that the command has no need of.
func (e *Enclosure) withhold(mayRead func(path string) bool, settings []setting) {
	c := e.command
	var unneeded []string
	named, logins := variablesNamedIn(settings)
	for _, name := range slices.Sorted(maps.Keys(e.values)) {
		value := e.values[name]
		class := secrets.ClassOf(name, value)
		switch {
		case !e.inherited[name]:
			continue
		case slices.Contains(secrets.OwnTokenVariables(), name) && c.Opened.Visible && value != "":
			e.note("%s was kept from %s, as it is %s", name, c.Role, secrets.Forge)
		case c.Opened.Visible, c.keeps(name, class, named[name]):
			continue
		case class != "" && value != "":
			e.note("%s was kept from %s by `sandbox.secrets`, as it is %s", name, c.Role, class)
		case logins[name], isAmong(setupVariables, name), !named[name] && !isNeeded(name, value, mayRead):
			unneeded = append(unneeded, name)
		case !secrets.IsSecretVariable(name, value) && !urlLogin().MatchString(value), isProxyVariable(name):
			continue
		// Without its registry, a tool would look for a private package's name in the public one.
		case !secrets.IsSecretVariable(name, urlLogin().ReplaceAllString(value, "$1$2")):
			e.values[name] = urlLogin().ReplaceAllString(value, "$1$2")
			e.note("%s had a login in it, which was kept from %s", name, c.Role)
			continue
		default:
			unneeded = append(unneeded, name)
		}
		if !c.neverHas(name, value) {
			e.withheld = append(e.withheld, name)
		}
		delete(e.values, name)
		e.Notes = slices.DeleteFunc(e.Notes, func(note string) bool { return note == name+wasMoved })
		// A package manager fails on a config that names a variable which is not set.
		if named[name] || class == secrets.Package {
			e.values[name] = ""
		}
	}
	e.Unneeded = slices.DeleteFunc(unneeded, func(name string) bool { return slices.Contains(movers, name) })
	if c.Role != Setup && !c.Opened.Visible {
		// A helper would fetch a forge token from the keychain, and a signature needs a key that is hidden.
		e.Set("GIT_CONFIG_PARAMETERS", `'credential.helper=' 'commit.gpgsign=false' 'tag.gpgsign=false'`)
	}
}

// keeps reports whether the command has a variable even if it is secret.
func (c Command) keeps(name string, class secrets.Class, isNamedBySettings bool) bool {
	if class == secrets.Forge {
		return false
	}
	if c.Role == Setup && class != secrets.Model {
		return class != "" || isNamedBySettings || isToolchains(name) || isAmong(setupVariables, name)
	}
	return isAmong(c.Needs.Variables, name)
}

func isNeeded(name, value string, mayRead func(path string) bool) bool {
	if isAmong(basicVariables, name) || isToolchains(name) || aSwitch().MatchString(value) {
		return true
	}
	return !slices.ContainsFunc(filepath.SplitList(value), func(path string) bool {
		return !filepath.IsAbs(path) || !mayRead(path)
	})
}

var variableInSettings = text.Pattern(`\$\{(?:env\.)?(\w+)`)

// variablesNamedIn returns those that the settings take a value from, and those of them that stand for a login.
func variablesNamedIn(settings []setting) (named, logins map[string]bool) {
	named, logins = map[string]bool{}, map[string]bool{}
	for _, s := range settings {
		for line := range strings.Lines(s.whole) {
			for _, parts := range variableInSettings().FindAllStringSubmatch(line, -1) {
				named[parts[1]] = true
				// Such a line would be cut if it held the value itself.
				if spelt := strings.ReplaceAll(line, "${", ""); withoutLogins(spelt) != spelt {
					logins[parts[1]] = true
				}
			}
		}
	}
	return named, logins
}
