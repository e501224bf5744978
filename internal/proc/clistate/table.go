package clistate

// cli is what one agent CLI keeps on the user's machine, and what it talks to.
// A list in a string has spaces between its items.
type cli struct {
	folders []folder
	// reads are other paths that it loads. They start with ~ or with a variable.
	reads string
	// managed are the files in which an administrator may name its gateway.
	managed string
	// variables are globs for the names of its own.
	variables string
	// set is what it needs in order to follow the proxy.
	set map[string]string
	// hosts serve its models and its login.
	hosts string
	// anyProvider says that it works with the models of many makers.
	anyProvider bool
	// clouds are by the variable, or the value in its settings, that switches each on.
	clouds map[string]cloud
	// keyring says that it may keep a login in the system's keyring.
	keyring bool
	// sharing says why it has to work in the user's own folders, or returns "". It is nil if it never has to.
	sharing func(Use, settings) string
}

// folder is one of a CLI's folders. Its lists have globs from the top of that folder.
type folder struct {
	// home is its path from the home folder.
	home string
	// moved is its path if the variable that it starts with is set.
	moved string
	// beside is a file of settings that lies in the home folder, or in this one if it was moved.
	beside string
	// configs are the settings that may name a gateway, a key or a script. A task gets these and the other settings.
	configs, settings string
	// guarded are the settings that it is known to run without writing to, should it work in the user's own folder.
	guarded string
	// kept is what a resumed conversation needs. All else is made afresh for each run.
	kept string
	// conversation is the files of one conversation, with {id} for its id and {short} for the start of that.
	conversation string
	// logins are the files whose tokens the CLI renews.
	logins string
	saving saving
}

// saving is how a CLI can be made to save its login in a folder that all tasks share.
type saving int

const (
	// replacesLinks is a CLI that cannot, so each task has a copy of its own.
	replacesLinks saving = iota
	followsLinks
	// byVariable is claude's way: see claudeLoginFolder.
	byVariable
)

// claudeLoginFolder is not in claude's documentation, which is why each new version has to show that it sees its login.
const claudeLoginFolder = "CLAUDE_SECURESTORAGE_CONFIG_DIR"

const instructionsAndScripts = "*.md *.sh *.py *.js *.mjs *.ts agents commands hooks rules scripts skills "

var codexFolder = folder{
	home: ".codex", moved: "$CODEX_HOME",
	configs: "*.toml hooks.json .env",
	guarded: "config.toml hooks.json .env AGENTS.md AGENTS.override.md agents prompts rules skills/[^.]*",
	settings: instructionsAndScripts + "prompts policy plugins/cache themes installation_id models_cache.json " +
		"*catalog*.json",
	kept:         "sessions archived_sessions *.sqlite*",
	conversation: "sessions/*/*/*/*{id}.jsonl*",
	logins:       "auth.json .credentials.json", saving: followsLinks,
}

// sessionBus leads to the keyring on Linux, once the user has opened its socket.
const sessionBus = "DBUS_SESSION_BUS_ADDRESS"

const googleHosts = "generativelanguage.googleapis.com cloudcode-pa.googleapis.com oauth2.googleapis.com " +
	"www.googleapis.com "

var table = map[string]cli{
	"claude": {
		folders: []folder{{
			home: ".claude", moved: "$CLAUDE_CONFIG_DIR", beside: ".claude.json",
			configs: "settings.json remote-settings.json",
			guarded: "settings.json CLAUDE.md *.sh agents commands hooks rules scripts skills",
			settings: instructionsAndScripts + "keybindings.json policy-limits.json output-styles themes workflows " +
				"plugins/*.json plugins/cache plugins/marketplaces",
			kept:         "projects todos tasks plans file-history",
			conversation: "projects/*/{id}*",
			logins:       ".credentials.json", saving: byVariable,
		}},
		managed:   "/etc/claude-code/managed-settings.json /Library/Application?Support/ClaudeCode/managed-settings.json",
		variables: "ANTHROPIC_* CLAUDE_* API_TIMEOUT_MS BASH_*_TIMEOUT_MS BASH_MAX_OUTPUT_LENGTH MAX_*_TOKENS MCP_*TIMEOUT",
		hosts:     "api.anthropic.com platform.claude.com console.anthropic.com claude.ai",
		clouds:    claudeClouds, keyring: true, sharing: claudeSharing,
	},
	"codex": {
		folders: []folder{codexFolder}, reads: "~/.agents/skills ~/.agents/plugins", managed: "/etc/codex/*.toml",
		variables: "CODEX_* OPENAI_* " + sessionBus,
		hosts:     "api.openai.com *.api.openai.com auth.openai.com chatgpt.com *.chatgpt.com",
		clouds:    map[string]cloud{"amazon-bedrock": aws, "amazon-bedrock-runtime": aws},
		keyring:   true, sharing: codexSharing,
	},
	"ollama": {
		folders: []folder{codexFolder.withoutLogins()}, reads: "~/.agents/skills ~/.agents/plugins",
		variables: "CODEX_OSS_*",
	},
	"gemini": {
		folders: []folder{{
			home: ".gemini", moved: "$GEMINI_CLI_HOME/.gemini",
			configs: "settings.json .env",
			settings: instructionsAndScripts + "policies extensions acknowledgments bin keybindings.json state.json " +
				"trustedFolders.json trusted_hooks.json google_accounts.json gemini-credentials.json installation_id",
			kept:         "tmp history projects.json",
			conversation: "tmp/*/.project_root tmp/*/chats/*{short}.json*",
			logins:       "oauth_creds.json",
		}},
		reads:   "~/.agents/skills",
		managed: "/etc/gemini-cli/*.json /Library/Application?Support/GeminiCli/*.json",
		variables: "GEMINI_* GOOGLE_API_KEY GOOGLE_GEMINI_* GOOGLE_GENAI_* GOOGLE_CLOUD_PROJECT* CODE_ASSIST_* " +
			sessionBus,
		hosts:  googleHosts,
		clouds: map[string]cloud{"GOOGLE_GENAI_USE_VERTEXAI": google, "vertex-ai": google}, keyring: true,
	},
	"opencode": {
		folders: []folder{
			{
				home: ".local/share/opencode", moved: "$XDG_DATA_HOME/opencode", settings: "bin",
				kept: "*.db* storage snapshot tool-output", logins: "auth.json mcp-auth.json", saving: followsLinks,
			},
			{home: ".config/opencode", moved: "$XDG_CONFIG_HOME/opencode", configs: "opencode.json* config.json", settings: "*"},
			{home: ".local/state/opencode", moved: "$XDG_STATE_HOME/opencode", settings: "model.json kv.json"},
			{home: ".cache/opencode", moved: "$XDG_CACHE_HOME/opencode", settings: "*"},
		},
		reads:   "~/.agents/skills ~/.claude/CLAUDE.md ~/.claude/skills $OPENCODE_CONFIG_DIR",
		managed: "/etc/opencode/opencode.json* $OPENCODE_CONFIG", variables: "OPENCODE_*",
		hosts: "opencode.ai *.opencode.ai models.dev auth.openai.com chatgpt.com *.githubcopilot.com", anyProvider: true,
		clouds: map[string]cloud{"amazon-bedrock": aws, "AWS_BEARER_TOKEN_BEDROCK": aws, "google-vertex": google},
	},
	"copilot": {
		folders: []folder{
			{
				home: ".copilot", moved: "$COPILOT_HOME",
				configs:  "settings.json config.json providers.json mcp-config.json lsp-config.json",
				settings: instructionsAndScripts + "instructions installed-plugins extensions",
				kept:     "session-state session-store.db*", conversation: "session-state/{id}",
			},
			// It unpacks itself here, unless it finds that done.
			{home: ".cache/copilot", moved: "$XDG_CACHE_HOME/copilot", settings: "pkg/*"},
			{home: "Library/Caches/copilot", moved: "$COPILOT_CACHE_HOME", settings: "pkg/*"},
		},
		reads: "~/.agents/skills", variables: "COPILOT_* GH_HOST " + sessionBus,
		hosts: "api.github.com *.githubcopilot.com", keyring: true,
	},
	"qwen": {
		folders: []folder{{
			home: ".qwen", moved: "$QWEN_HOME",
			configs: "settings.json .env",
			settings: instructionsAndScripts + "extensions extension-store/*.json locales output-styles workflows " +
				"bin trustedFolders.json installation_id",
			kept: "projects tmp todos plans file-history", conversation: "projects/*/chats/{id}*",
			logins: "oauth_creds.json",
		}},
		reads: "~/.agents/skills", managed: "/etc/qwen-code/*.json", variables: "QWEN_* BAILIAN_*",
		hosts: "chat.qwen.ai portal.qwen.ai", anyProvider: true, clouds: map[string]cloud{"vertex-ai": google},
	},
	"cursor-agent": {
		folders: []folder{
			{home: ".cursor", moved: "$CURSOR_CONFIG_DIR"}, {home: ".config/cursor", moved: "$XDG_CONFIG_HOME/cursor"},
		},
		reads: "~/.agents/skills", variables: "CURSOR_*", set: map[string]string{"NODE_USE_ENV_PROXY": "1"},
		hosts: "*.cursor.sh *.cursorapi.com *.cursor-cdn.com cursor.com *.cursor.com", keyring: true, sharing: neverRun,
	},
	"agy": {
		folders:   []folder{{home: ".gemini/antigravity-cli"}, {home: ".gemini/config/projects"}},
		reads:     "~/.gemini/config ~/.gemini/GEMINI.md ~/.gemini/skills ~/.agents/skills",
		variables: "AGY_* ANTIGRAVITY_* GEMINI_* GOOGLE_API_KEY GOOGLE_GEMINI_* GOOGLE_CLOUD_PROJECT* " + sessionBus,
		hosts:     googleHosts + "daily-cloudcode-pa.googleapis.com antigravity-unleash.goog lh3.googleusercontent.com",
		keyring:   true, sharing: neverRun,
	},
	"shell": {},
}

// configured is any command from the config.
var configured = cli{anyProvider: true, clouds: map[string]cloud{
	"CLAUDE_CODE_USE_BEDROCK": aws, "AWS_BEARER_TOKEN_BEDROCK": aws, "CLAUDE_CODE_USE_VERTEX": google,
	"GOOGLE_GENAI_USE_VERTEXAI": google, "CLAUDE_CODE_USE_FOUNDRY": azure,
}}

func (f folder) withoutLogins() folder {
	f.logins = ""
	return f
}

func neverRun(Use, settings) string { return "Glider has never been run against it" }

// claudeSharing leaves a login in the Keychain as it is. Its lock is in claude's folder, so tasks with a folder
// each could all spend the same refresh token.
func claudeSharing(use Use, own settings) string {
	if use.System == "darwin" && len(own.under("oauthAccount")) > 0 {
		return "its login is in the Keychain"
	}
	return ""
}

// codexSharing is for a keyring, whose item is named after the real path of codex's folder.
func codexSharing(_ Use, own settings) string {
	if store := own.value("cli_auth_credentials_store"); store == "keyring" || store == "auto" {
		return "its login is in the system's keyring"
	}
	return ""
}
