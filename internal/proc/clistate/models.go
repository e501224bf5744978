package clistate

import (
	"cmp"
	"maps"
	"net/netip"
	"os"
	"path"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/internal/rules/hosts"
	"glider/internal/rules/secrets"
)

// providerHosts serve the models whose keys Glider knows.
const providerHosts = `api.anthropic.com api.openai.com generativelanguage.googleapis.com openrouter.ai api.groq.com
	api.x.ai api.mistral.ai api.deepseek.com api.moonshot.ai api.together.xyz api.fireworks.ai api.cerebras.ai
	api.cohere.com api.perplexity.ai api.z.ai api.minimax.io router.huggingface.co ollama.com
	dashscope.aliyuncs.com *.dashscope.aliyuncs.com dashscope-intl.aliyuncs.com dashscope-us.aliyuncs.com`

var providerVariable = text.Pattern(`^(ANTHROPIC|OPENAI|AZURE|AZURE_OPENAI|GEMINI|GOOGLE_GEMINI|OPENROUTER|GROQ|XAI|` +
	`MISTRAL|DEEPSEEK|MOONSHOT|TOGETHER|FIREWORKS|CEREBRAS|COHERE|PERPLEXITY|DASHSCOPE|ZAI|ZHIPU|MINIMAX|OLLAMA|` +
	`LM_STUDIO)_(API_KEY|BASE_URL|API_BASE|API_VERSION|ENDPOINT|HOST|MODEL|RESOURCE_NAME)$`)

// An administrator's key manages the account, and asks no model.
var administratorsKey = text.Pattern(`_ADMIN_(API_)?KEY$`)

const ollamaPort = "11434"

// cloud serves models to those who have its own login. In its hosts, {} is a region or a resource.
type cloud struct{ variables, logins, hosts string }

var (
	aws = cloud{
		variables: "AWS_*", logins: "~/.aws $AWS_SHARED_CREDENTIALS_FILE $AWS_CONFIG_FILE",
		hosts: `bedrock-runtime.{}.amazonaws.com bedrock.{}.amazonaws.com bedrock-mantle.{}.api.aws sts.amazonaws.com
			sts.{}.amazonaws.com oidc.{}.amazonaws.com portal.sso.{}.amazonaws.com`,
	}
	google = cloud{
		variables: "GOOGLE_APPLICATION_CREDENTIALS GOOGLE_CLOUD_* GOOGLE_VERTEX_* GCLOUD_* CLOUDSDK_* CLOUD_ML_* VERTEX_*",
		logins:    "~/.config/gcloud $CLOUDSDK_CONFIG $GOOGLE_APPLICATION_CREDENTIALS",
		hosts: `aiplatform.googleapis.com {}-aiplatform.googleapis.com aiplatform.{}.rep.googleapis.com
			oauth2.googleapis.com www.googleapis.com sts.googleapis.com iamcredentials.googleapis.com`,
	}
	azure = cloud{
		variables: "AZURE_*", logins: "~/.azure $AZURE_CONFIG_DIR",
		hosts: "{}.services.ai.azure.com login.microsoftonline.com",
	}
	claudeClouds = map[string]cloud{
		"CLAUDE_CODE_USE_BEDROCK": aws, "CLAUDE_CODE_USE_MANTLE": aws, "CLAUDE_CODE_USE_VERTEX": google,
		"CLAUDE_CODE_USE_FOUNDRY": azure,
	}
)

// openModels gives the CLI its variables, and the way to its model.
func (l *layout) openModels() {
	families := l.cli.variables
	var urls []string
	if !l.Local && !l.Private {
		for _, cloud := range l.cloudsInUse() {
			families += " " + cloud.variables
			l.read(l.paths(cloud.logins)...)
			urls = append(urls, l.addressesOf(cloud)...)
		}
		l.openHosts()
	}
	named := l.settings.variables()
	for _, name := range slices.Sorted(maps.Keys(l.Variables)) {
		value := l.Variables[name]
		isOwn := matchesAny(families, name) || slices.Contains(named, name) || l.cli.anyProvider && isProviders(name, value)
		if isOwn && l.mayHave(name, value) {
			l.Needs.Variables = append(l.Needs.Variables, name)
			l.readFile(value)
		}
	}
	urls = slices.Concat(urls, l.Args, l.localServers())
	// The gateway in codex's settings is not Ollama.
	if l.Name != "ollama" {
		urls = append(urls, l.settings.gateways()...)
	}
	if l.Private {
		urls = slices.DeleteFunc(urls, func(url string) bool { return !isLocal(url) })
	}
	l.Needs.Settings = urls
}

func (l *layout) openHosts() {
	names := l.cli.hosts
	if l.cli.anyProvider {
		names += " " + providerHosts
	}
	for name := range strings.FieldsSeq(names) {
		l.Needs.Hosts = append(l.Needs.Hosts, hosts.Destination(name))
	}
}

// isProviders leaves out the keys of AWS, which open far more than a model.
func isProviders(name, value string) bool {
	return providerVariable().MatchString(name) ||
		secrets.ClassOf(name, value) == secrets.Model && !strings.HasPrefix(name, "AWS_")
}

// mayHave is false for what opens more than a model, whatever the CLI's settings name.
func (l *layout) mayHave(name, value string) bool {
	class := secrets.ClassOf(name, value)
	return (class == "" || class == secrets.Model) && !administratorsKey().MatchString(name) &&
		(!l.Private || isLocal(value))
}

func (l *layout) cloudsInUse() (used []cloud) {
	for _, name := range slices.Sorted(maps.Keys(l.cli.clouds)) {
		if isOn(l.Variables[name]) || isOn(l.settings.value(name)) || l.settings.choose(name) {
			used = append(used, l.cli.clouds[name])
		}
	}
	return used
}

func isOn(value string) bool {
	return !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(value))
}

var regionSetting = text.Pattern(`(?im)^\w*(?:region|location|resource)\w*\s*=\s*([a-z0-9-]+)\s*$`)

// addressesOf returns URLs, not public names, since a company may serve a cloud's names from its own network.
func (l *layout) addressesOf(cloud cloud) (urls []string) {
	// These are where the SDKs go if they are told no region.
	assignments := []string{"region=us-east-1", "region=us-east5", "region=us-central1"}
	for name, value := range l.Variables {
		assignments = append(assignments, name+"="+value)
	}
	for _, s := range l.settings {
		assignments = append(assignments, s.key()+"="+s.value)
	}
	for _, file := range l.paths("~/.aws/config $AWS_CONFIG_FILE") {
		content, _ := os.ReadFile(file)
		assignments = append(assignments, string(content))
	}
	for _, found := range regionSetting().FindAllStringSubmatch(strings.Join(assignments, "\n"), -1) {
		for host := range strings.FieldsSeq(cloud.hosts) {
			urls = append(urls, "https://"+strings.ReplaceAll(host, "{}", found[1]))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(urls)))
}

// localServers returns where Ollama is, for a CLI that asks no hosted model and is not told where to go.
func (l *layout) localServers() []string {
	switch {
	case l.Name == "ollama" && l.Variables["CODEX_OSS_BASE_URL"] == "":
		return []string{"http://localhost:" + cmp.Or(l.Variables["CODEX_OSS_PORT"], ollamaPort)}
	case l.Local && l.cli.anyProvider:
		return []string{"http://localhost:" + ollamaPort}
	}
	return nil
}

// isLocal reports whether each URL in the text leads to this machine or to a private address.
// No other name will do, since it could resolve to anywhere.
func isLocal(text string) bool {
	return !slices.ContainsFunc(hosts.In(text), func(destination hosts.Destination) bool {
		address, _ := netip.ParseAddr(destination.Host())
		return destination.Host() != hosts.Local && !address.IsPrivate()
	})
}

func matchesAny(globs, name string) bool {
	return slices.ContainsFunc(strings.Fields(globs), func(glob string) bool {
		matches, _ := path.Match(glob, name) // only a bad pattern fails
		return matches
	})
}
