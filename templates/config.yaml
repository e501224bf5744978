{{define "step"}}
{{- if .IsPlain}}
  - {{.Run}}
{{- else}}
  - run: {{.Run}}
{{- with .Dir}}
    dir: {{.}}
{{- end}}
{{- with .Paths}}
    paths: {{.}}
{{- end}}
{{- with .Report}}
    report: {{.}}
{{- end}}
{{- with .Coverage}}
    coverage: {{.}}
{{- end}}
{{- end}}
{{- end -}}
# Glider's settings for this project. Commit this file. `glider check` tries it out.
version: 1

# Commands that every change must pass. Glider runs them itself, on exactly the files that would land.
{{- if .Checks}}
checks:
{{- range .Checks}}
{{- template "step" .}}
{{- end}}
{{- else}}
# checks:
#   - make test
{{- end}}
#   - {run: npm test, dir: web, paths: [web], timeout: 10m}
#   - {run: make e2e, retries: 2}    # a pass after a failure is shown as flaky

# Commands that prepare a worktree, and ignored files to copy into it.
{{- if .Setup}}
setup:
{{- range .Setup}}
{{- template "step" .}}
{{- end}}
{{- else}}
# setup: [npm ci]
{{- end}}
# copy: [.env]

# Variables for the commands that run in a worktree. Of your own, they get only those of their tools.
# env: {TZ: UTC, DATABASE_URL: $DATABASE_URL}

# default_adapter: auto    # claude, codex, ...; auto takes the first one installed
# jobs: 3
# timeout: 30m
# verifiers: [verifier]    # read-only agents that must pass every change
# protected: [db/migrations, "**/*.pem"]
# budget: {task: {usd: 2}, project: {usd: 100}, period: month}
# continuity: {summarizer: auto, tokens: 1500}    # or off: recall no earlier turns in briefings

# A task has its own files, its tools and its model. `glider check` prints the lines that open more.
# sandbox: {readable: [~/.aws], writable: [~/.local/share/my-tool], connect: ["localhost:5432"]}
