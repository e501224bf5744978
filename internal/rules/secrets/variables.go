package secrets

import (
	"slices"
	"strings"
)

// Class is what a credential opens. It is "" for a variable that is none of these.
type Class string

// The classes, in words that follow "it is".
const (
	Model   Class = "a model key"
	Forge   Class = "a forge token"
	Package Class = "a package registry's token"
	// Agent is the way to a program that signs or answers for the user.
	Agent Class = "the way to a credential agent"
)

const (
	modelVariables = `ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_CUSTOM_HEADERS ANTHROPIC_FOUNDRY_API_KEY
		CLAUDE_CODE_OAUTH_TOKEN OPENAI_API_KEY CODEX_API_KEY CODEX_ACCESS_TOKEN AZURE_OPENAI_API_KEY AZURE_API_KEY
		GEMINI_API_KEY GOOGLE_API_KEY GOOGLE_GENERATIVE_AI_API_KEY CURSOR_API_KEY CURSOR_AUTH_TOKEN OPENCODE_API_KEY
		COPILOT_GITHUB_TOKEN COPILOT_PROVIDER_API_KEY DASHSCOPE_API_KEY OPENROUTER_API_KEY GROQ_API_KEY XAI_API_KEY
		MISTRAL_API_KEY DEEPSEEK_API_KEY MOONSHOT_API_KEY TOGETHER_API_KEY FIREWORKS_API_KEY CEREBRAS_API_KEY
		COHERE_API_KEY PERPLEXITY_API_KEY OLLAMA_API_KEY HF_TOKEN HUGGING_FACE_HUB_TOKEN
		AWS_BEARER_TOKEN_BEDROCK AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN`
	forgeVariables = `GITHUB_TOKEN GH_TOKEN GITHUB_ENTERPRISE_TOKEN GH_ENTERPRISE_TOKEN GITHUB_PAT
		GITHUB_PERSONAL_ACCESS_TOKEN HOMEBREW_GITHUB_API_TOKEN ACTIONS_RUNTIME_TOKEN ACTIONS_ID_TOKEN_REQUEST_TOKEN
		GITLAB_TOKEN GL_TOKEN GITLAB_ACCESS_TOKEN GITLAB_PRIVATE_TOKEN CI_JOB_TOKEN CI_REPOSITORY_URL
		CI_REGISTRY_PASSWORD CI_DEPLOY_PASSWORD CI_DEPENDENCY_PROXY_PASSWORD BITBUCKET_TOKEN BITBUCKET_APP_PASSWORD
		GITEA_TOKEN FORGEJO_TOKEN AZURE_DEVOPS_EXT_PAT SYSTEM_ACCESSTOKEN`
	packageVariables = `NPM_TOKEN NODE_AUTH_TOKEN NPM_AUTH_TOKEN YARN_NPM_AUTH_TOKEN CARGO_REGISTRY_TOKEN
		TWINE_PASSWORD UV_PUBLISH_TOKEN GEM_HOST_API_KEY COMPOSER_AUTH NUGET_AUTH_TOKEN`
	agentVariables = `SSH_AUTH_SOCK SSH_AGENT_PID SSH_ASKPASS GIT_ASKPASS VSCODE_GIT_IPC_HANDLE GPG_AGENT_INFO`
)

// ClassOf goes by a variable's name, and else by the kind of token that is its whole value.
func ClassOf(name, value string) Class {
	for class, names := range map[Class]string{
		Model: modelVariables, Forge: forgeVariables, Package: packageVariables, Agent: agentVariables,
	} {
		if strings.Contains(names, name) && slices.Contains(strings.Fields(names), name) {
			return class
		}
	}
	for _, kind := range tokens() {
		if found := kind.find(value); len(found) == 1 && found[0].Value == strings.TrimSpace(value) {
			return kind.class
		}
	}
	return ""
}
