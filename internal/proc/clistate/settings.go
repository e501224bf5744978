package clistate

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"glider/internal/lib/text"
)

// setting is one value in a CLI's settings, with the keys that lead to it.
type setting struct {
	keys  []string
	value string
}

type settings []setting

var (
	// These name what the CLI may not touch, or other projects. They open nothing.
	closedKey = text.Pattern(`(?i)^(permissions?|sandbox|projects|trustedFolders)$|deny|denied|disallow|exclude`)
	// A tool's server or token is not the model's.
	toolKey    = text.Pattern(`(?i)^(mcp.*|hooks|lsp.*|otel.*|telemetry|statusLine|notify|shell_environment_policy)$`)
	gatewayKey = text.Pattern(`(?i)^(base_?url|api_?base|api|endpoint)$|` +
		`^(ANTHROPIC|CLAUDE|OPENAI|CHATGPT|GOOGLE|GEMINI|CODE_ASSIST|AZURE|AWS|DASHSCOPE)_\w*(BASE_URL|ENDPOINT)`)
	variableKey = text.Pattern(`(?i)^(env_?key|env_http_headers|api_?key_?env\w*)$`)
	reference   = text.Pattern(`(?:\$\{?|\{env:)([A-Z_][A-Z0-9_]*)`)
	assignment  = text.Pattern(`(?m)^\s*(?:export\s+)?(\w+)\s*=\s*["']?([^"'\r\n]*)`)
)

// readSettings reads JSON, TOML or a .env file. What is wrong with one is the CLI's to report.
func readSettings(file string) settings {
	content, _ := os.ReadFile(file)
	var tree map[string]any
	switch filepath.Ext(file) {
	case ".toml":
		_ = toml.Unmarshal(content, &tree)
	case ".env":
		tree = map[string]any{}
		for _, found := range assignment().FindAllStringSubmatch(string(content), -1) {
			tree[found[1]] = found[2]
		}
	default:
		tree = parseJSON(content)
	}
	return flatten(nil, tree)
}

// parseJSON allows comments. It returns nil for anything but an object.
func parseJSON(content []byte) (tree map[string]any) {
	// A comment on the last line needs its end.
	standard, err := hujson.Standardize(slices.Concat(bytes.TrimPrefix(content, []byte("\ufeff")), []byte("\n")))
	if err != nil {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(standard))
	decoder.UseNumber()
	_ = decoder.Decode(&tree)
	return tree
}

func flatten(keys []string, node any) (flat settings) {
	switch node := node.(type) {
	case map[string]any:
		for key, inner := range node {
			if !closedKey().MatchString(key) {
				flat = append(flat, flatten(append(slices.Clip(keys), key), inner)...)
			}
		}
	case []any:
		for _, inner := range node {
			flat = append(flat, flatten(keys, inner)...)
		}
	case string:
		flat = settings{{keys, node}}
	case json.Number:
		flat = settings{{keys, node.String()}}
	}
	return flat
}

func (s setting) key() string { return s.keys[len(s.keys)-1] }

func (s setting) isUnder(key string) bool { return slices.Contains(s.keys, key) }

func (s setting) isOfATool() bool { return slices.ContainsFunc(s.keys, toolKey().MatchString) }

// under returns the settings below any of the top keys.
func (all settings) under(keys ...string) settings {
	return slices.DeleteFunc(slices.Clone(all), func(s setting) bool { return !slices.Contains(keys, s.keys[0]) })
}

func (all settings) ofTheModel() settings {
	return slices.DeleteFunc(slices.Clone(all), setting.isOfATool)
}

// value returns that of the first setting with the key, or "".
func (all settings) value(key string) string {
	for _, s := range all.ofTheModel() {
		if s.key() == key {
			return s.value
		}
	}
	return ""
}

// choose reports whether the settings choose a provider, set it up, or name a model of it.
func (all settings) choose(provider string) bool {
	return slices.ContainsFunc(all.ofTheModel(), func(s setting) bool {
		chosen, _, _ := strings.Cut(s.value, "/")
		return chosen == provider && !strings.HasPrefix(s.key(), "disabled") || s.isUnder("provider") && s.isUnder(provider)
	})
}

// gateways returns the URLs at which the user has the CLI find a model.
func (all settings) gateways() (urls []string) {
	for _, s := range all.ofTheModel() {
		if gatewayKey().MatchString(s.key()) && strings.HasPrefix(s.value, "http") {
			urls = append(urls, s.value)
		}
	}
	return urls
}

// variables returns those from which the CLI is to take a key or an address.
func (all settings) variables() (names []string) {
	for _, s := range all.ofTheModel() {
		if slices.ContainsFunc(s.keys, variableKey().MatchString) {
			names = append(names, s.value)
		}
		for _, found := range reference().FindAllStringSubmatch(s.value, -1) {
			names = append(names, found[1])
		}
	}
	return names
}

// withoutKeys returns a JSON file's content less what a task may not have: other projects, which claude keeps among
// its settings, and a proxy, which would take the place of the sandbox's.
func withoutKeys(content []byte) []byte {
	tree := parseJSON(content)
	variables, _ := tree["env"].(map[string]any)
	before := len(tree) + len(variables)
	delete(tree, "projects")
	delete(tree, "githubRepoPaths")
	for name := range variables {
		if matchesAny("HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY", strings.ToUpper(name)) {
			delete(variables, name)
		}
	}
	if len(tree)+len(variables) == before {
		return content
	}
	encoded, _ := json.Marshal(tree) // it was parsed from JSON
	return encoded
}
