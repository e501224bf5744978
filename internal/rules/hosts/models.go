package hosts

import (
	"path"
	"slices"
	"strings"
)

// modelDomains are those of the makers and sellers of hosted models, each with all names below it.
var modelDomains = strings.Fields(`anthropic.com claude.ai claude.com openai.com chatgpt.com githubcopilot.com
	models.github.ai cursor.sh cursor.com cursorapi.com opencode.ai openrouter.ai groq.com x.ai mistral.ai deepseek.com
	moonshot.ai together.xyz together.ai fireworks.ai cerebras.ai cohere.com perplexity.ai z.ai minimax.io qwen.ai
	ollama.com router.huggingface.co api-inference.huggingface.co openai.azure.com ai.azure.com
	cognitiveservices.azure.com`)

// modelPatterns are their names in the domains of clouds, which serve much else.
var modelPatterns = strings.Fields(`generativelanguage.googleapis.com *aiplatform*.googleapis.com
	*cloudcode-pa.googleapis.com bedrock*.amazonaws.com bedrock*.api.aws *dashscope*.aliyuncs.com`)

// ServesModels reports whether opening d opens a well-known host of a hosted model, on any port.
func (d Destination) ServesModels() bool {
	host := d.Host()
	below, isPattern := strings.CutPrefix(host, "*")
	isCovered := func(name string) bool { return isPattern && strings.HasSuffix(name, below) }
	return slices.ContainsFunc(modelDomains, func(domain string) bool {
		return strings.HasSuffix("."+host, "."+domain) || isCovered(domain)
	}) || slices.ContainsFunc(modelPatterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, host) // only a bad pattern fails
		// A cloud puts its region between the service's name and its own.
		cloud := pattern[strings.LastIndex(pattern, "*")+1:]
		return matches || isCovered(pattern) || isPattern && strings.HasSuffix(below, cloud)
	})
}
