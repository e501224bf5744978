package hermetic

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/http/httpproxy"

	"glider/internal/lib/text"
	"glider/internal/proc/sandbox"
	"glider/internal/rules/hosts"
)

var proxyVariables = []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"}

func isProxyVariable(name string) bool {
	return strings.HasSuffix(strings.ToUpper(name), "_PROXY") && !strings.Contains(name, "/")
}

// openSockets opens those that the config names, by their paths or in its variables, and those of the role's agents.
func (e *Enclosure) openSockets(users *Environment) {
	c := e.command
	if c.Role == Setup || c.Opened.Visible {
		e.Policy.Sockets = append(e.Policy.Sockets, users.existing(agentSockets)...)
	}
	for _, destination := range c.Opened.Connect {
		if destination.IsSocket() {
			e.Policy.Sockets = append(e.Policy.Sockets, string(destination))
		}
	}
	for name := range c.Opened.Variables {
		if path := strings.TrimPrefix(e.Get(name), "unix://"); isSocket(path) && !e.place.isChangeable(path) {
			e.Policy.Sockets = append(e.Policy.Sockets, path)
		}
	}
	e.home.show(e.Policy.Sockets...)
}

func isSocket(path string) bool {
	info, err := os.Stat(path)
	return err == nil && strings.HasPrefix(path, "/") && info.Mode()&os.ModeSocket != 0
}

// openNetwork finds the places that the command may reach, and points its tools at the proxy.
func (e *Enclosure) openNetwork(settings []setting) {
	c := e.command
	if c.Network == Whole {
		e.Policy.Network.Whole = true
		return
	}
	e.Proxy.Next = e.usersProxy(settings)
	e.Policy.Network.Shut = e.Proxy.NextPorts()
	for name := range e.values {
		if isProxyVariable(name) {
			delete(e.values, name)
		}
	}
	if c.Network == Offline {
		return
	}
	configured, found := e.namedHosts(settings)
	e.Proxy.Chosen = slices.Concat(c.Opened.Connect, configured, found)
	e.Proxy.Public = slices.Concat(hosts.Registries, c.Needs.Hosts)
	e.Proxy.Any, e.Proxy.Private = c.Network == AllButModels, c.Private
	e.Policy.Network.Proxy = c.ProxyPort
	// Tools that fetch packages follow the proxy, though not to this machine. Other clients need a way of their own.
	local := slices.DeleteFunc(found, func(d hosts.Destination) bool { return d.Host() != hosts.Local })
	e.Policy.Network.Direct = slices.DeleteFunc(slices.Concat(c.Opened.Connect, configured, local),
		func(d hosts.Destination) bool { return !e.Proxy.Opens(d) })
	e.useProxy()
}

// namedHosts returns those of every URL in the config's variables, and in the tools' variables and settings.
func (e *Enclosure) namedHosts(settings []setting) (configured, found []hosts.Destination) {
	c := e.command
	var byConfig []string
	byTools := slices.Clone(c.Needs.Settings)
	for _, name := range slices.Sorted(maps.Keys(e.values)) {
		if e.configured[name] {
			byConfig = append(byConfig, e.values[name])
		} else if isToolchains(name) || isAmong(c.Needs.Variables, name) {
			byTools = append(byTools, e.values[name])
		}
	}
	for _, s := range settings {
		// These two set variables for any purpose, and not only where packages come from.
		if !strings.Contains(s.place, "mise") && !strings.Contains(s.place, "direnv") {
			byTools = append(byTools, s.given)
		}
	}
	found = append(hosts.OnTheWeb(strings.Join(byTools, "\n")), hosts.In(strings.Join(c.Repository.Remotes, "\n"))...)
	for _, content := range c.Repository.Committed {
		found = append(found, hosts.InLockfile(content)...)
	}
	listening := sync.OnceValue(sandbox.Listening)
	// A URL may as well name a server that the command is going to start.
	isVain := func(d hosts.Destination) bool {
		return d.Host() == hosts.Local &&
			(!slices.Contains(listening(), d.Port()) || slices.Contains(e.Policy.Network.Shut, d.Port()))
	}
	return slices.DeleteFunc(hosts.In(strings.Join(byConfig, "\n")), isVain), slices.DeleteFunc(found, isVain)
}

var proxyURL = text.Pattern(`\w+://[^\s"'<]+`)

// usersProxy goes by the variables, and else by a tool's settings.
func (e *Enclosure) usersProxy(settings []setting) httpproxy.Config {
	get := func(name string) string { return cmp.Or(e.Get(strings.ToLower(name)), e.Get(name)) }
	other := cmp.Or(get("ALL_PROXY"), get("NPM_CONFIG_HTTPS_PROXY"), get("NPM_CONFIG_PROXY"))
	for _, s := range settings {
		if s.source != "" {
			other = cmp.Or(other, proxyURL().FindString(proxySetting().FindString(s.whole)))
		}
	}
	return httpproxy.Config{
		HTTPProxy: cmp.Or(get("HTTP_PROXY"), other), HTTPSProxy: cmp.Or(get("HTTPS_PROXY"), other), NoProxy: get("NO_PROXY"),
	}
}

// useProxy leaves out a variable that the config removes, for tests that a proxy would disturb.
func (e *Enclosure) useProxy() {
	port := e.command.ProxyPort
	for _, name := range proxyVariables {
		value, isConfigured := e.command.Opened.Variables[strings.ToUpper(name)]
		if !isConfigured || value != nil {
			e.values[name] = fmt.Sprint("http://127.0.0.1:", port)
		}
	}
	// A test has to reach its own servers.
	for _, name := range []string{"NO_PROXY", "no_proxy"} {
		e.values[name] = "localhost,.localhost,127.0.0.1,0.0.0.0,::1"
	}
	// Java reads no variable, and leaves the loopback out by itself.
	for _, scheme := range []string{"http", "https"} {
		if e.values[scheme+"_proxy"] != "" {
			e.Append("JAVA_TOOL_OPTIONS", fmt.Sprintf("-D%[1]s.proxyHost=127.0.0.1 -D%[1]s.proxyPort=%d", scheme, port))
		}
	}
	// Yarn's later versions read only their own.
	if e.values["https_proxy"] != "" && e.hasAbove(e.command.Dir, ".yarnrc.yml") {
		e.values["YARN_HTTP_PROXY"], e.values["YARN_HTTPS_PROXY"] = e.values["https_proxy"], e.values["https_proxy"]
	}
}

// SourceFiles are those of a project that say where its packages come from, from the folder of a manifest.
var SourceFiles = strings.Fields(`package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock .npmrc .yarnrc
	.yarnrc.yml go.sum uv.lock poetry.lock requirements.txt Cargo.lock .cargo/config.toml Gemfile.lock Gemfile
	gradle/wrapper/gradle-wrapper.properties .mvn/wrapper/maven-wrapper.properties`)
