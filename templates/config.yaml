# Glider's settings for this project. Commit this file. `glider doctor` checks it.
version: 1

# Commands that every change must pass. Glider runs them itself, on exactly the files that would land.
{{- if .Checks}}
checks:
{{- range .Checks}}
  - {{.}}
{{- end}}
{{- else}}
# checks:
#   - make test
{{- end}}
#   - {run: npm test, dir: web, paths: [web], timeout: 10m}

# Commands that prepare a worktree, and ignored files to copy into it.
{{- if .Setup}}
setup:
  - {{.Setup}}
{{- else}}
# setup: [npm ci]
{{- end}}
# copy: [.env]

# default_adapter: auto    # claude, codex, ...; auto takes the first one installed
# jobs: 3
# timeout: 30m
# verifiers: [verifier]    # read-only agents that must pass every change
# protected: [db/migrations]
# budget: {task: {usd: 2}, project: {usd: 100}, period: month}
# continuity: {summarizer: auto, tokens: 1500}    # or off: recall no earlier turns in briefings
# sandbox:
#   mode: auto             # auto, required or off
#   writable: [~/.local/share/my-tool]
