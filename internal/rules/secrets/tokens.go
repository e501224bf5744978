package secrets

import (
	"regexp"
	"strings"
	"sync"

	"glider/internal/lib/text"
)

// token is a kind that its issuer marks with a prefix. Only those are looked for: a guess from a variable's name
// or from entropy would hold every lockfile.
type token struct {
	what     string
	class    Class
	prefixes []string
	// rest is compiled when a prefix is first seen, which for most kinds is never.
	rest func() *regexp.Regexp
}

var tokens = sync.OnceValue(func() []token {
	kind := func(what string, class Class, prefixes, rest string) token {
		return token{what, class, strings.Fields(prefixes), text.Pattern(`^(?:` + rest + `)`)}
	}
	const alnum, word = `[A-Za-z0-9]`, `[\w-]`
	return []token{
		kind("a GitHub token", Forge, "ghp_ gho_ ghu_ ghr_", alnum+`{36,}`),
		kind("a GitHub token", Forge, "ghs_", `[\w.-]{35,}`+word), // an app's id and a JWT, or the older form
		kind("a GitHub token", Forge, "github_pat_", `\w{80,}`),
		kind("a GitLab token", Forge, "glpat- gldt- glrt- glptt- gloas-", word+`{20,}(\.\w+)*`),
		kind("an Atlassian token", Forge, "ATATT3 ATCTT3", `[\w=-]{100,}`),
		kind("an Anthropic key", Model, "sk-ant-", `[a-z]+\d\d-`+word+`{40,}`),
		kind("an OpenAI key", Model, "sk-", word+`{20,}T3BlbkFJ`+word+`{20,}`),
		kind("an OpenRouter key", Model, "sk-or-v1-", `[0-9a-f]{64}`),
		kind("a Groq key", Model, "gsk_", alnum+`{52}\b`),
		kind("an xAI key", Model, "xai-", alnum+`{80}\b`),
		kind("a Perplexity key", Model, "pplx-", alnum+`{48}\b`),
		kind("a Hugging Face token", Model, "hf_", alnum+`{34}\b`),
		kind("a Google API key", "", "AIza", word+`{35}`),
		kind("a Google API key", "", "AQ.", word+`{40,}`),
		kind("a Google OAuth secret", "", "GOCSPX-", word+`{28}`),
		kind("an AWS access key", "", "AKIA ASIA", `[A-Z2-7]{16}\b`),
		kind("a DigitalOcean token", "", "dop_v1_ doo_v1_ dor_v1_", `[0-9a-f]{64}`),
		kind("a Vault token", "", "hvs.", word+`{90,}`),
		kind("a 1Password token", "", "ops_eyJ", `[\w+/=-]{200,}`),
		kind("an age key", "", "AGE-SECRET-KEY-1", `[A-Z0-9]{58}`),
		kind("an npm token", Package, "npm_", alnum+`{36}\b`),
		kind("a PyPI token", Package, "pypi-AgE", word+`{50,}`),
		kind("a RubyGems key", Package, "rubygems_", `[0-9a-f]{48}`),
		kind("a Docker Hub token", Package, "dckr_pat_", word+`{27,}`),
		kind("a Slack token", "", "xoxb- xoxp- xapp-1-", `[A-Z0-9]{9,}-\d{9,}-[A-Za-z0-9-]{20,}`),
		kind("a Slack webhook", "", "hooks.slack.com/services/", `T\w+/B\w+/`+alnum+`{20,}`),
		kind("a Stripe key", "", "sk_live_ rk_live_", alnum+`{24,}`),
		kind("a SendGrid key", "", "SG.", word+`{22}\.`+word+`{43}`),
		kind("a Shopify token", "", "shpat_ shpss_", `[0-9a-fA-F]{32}`),
	}
})

func findTokens(content string) (matches []Match) {
	for _, kind := range tokens() {
		matches = append(matches, kind.find(content)...)
	}
	return matches
}

func (t token) find(content string) (matches []Match) {
	const longest = 2000
	for _, prefix := range t.prefixes {
		for start := range offsets(content, prefix) {
			if !startsWord(content, start) {
				continue
			}
			from := start + len(prefix)
			rest := t.rest().FindString(content[from:min(len(content), from+longest)])
			if rest != "" && !isPlaceholder(rest) {
				matches = append(matches, Match{What: t.what, Start: start, End: from + len(rest), Value: prefix + rest})
			}
		}
	}
	return matches
}

// startsWord is false inside a longer name or a run of base64. The n of a spelt-out \n is no part of a word.
func startsWord(content string, at int) bool {
	if at == 0 || at > 1 && content[at-2] == '\\' {
		return true
	}
	before := content[at-1]
	return (before < '0' || before > '9') && (before|0x20 < 'a' || before|0x20 > 'z') && before != '+'
}

var placeholder = text.Pattern(`(?i)example|placeholder|change[_-]?me|your[_-]|xxxxxx|00000000|12345678|abcdefgh`)

// isPlaceholder is true for what manuals and tests write in the place of a secret.
func isPlaceholder(value string) bool { return placeholder().MatchString(value) }

// looksRandom is true for text with a digit and letters of both cases.
func looksRandom(value string) bool {
	return strings.ContainsAny(value, "0123456789") && value != strings.ToLower(value) && value != strings.ToUpper(value)
}
