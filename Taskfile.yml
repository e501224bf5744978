version: "3"

vars:
  GOLANGCI_LINT: 2.12.2
  GORELEASER: 2.11.2
  CLIS: "@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 opencode-ai@1.19.5"
  PAGE_FROM_NPM: preact@11.3.0 htm@3.1.1
  ACP_CLIS: "@github/copilot@1.0.102 @qwen-code/qwen-code@0.24.4"
  HOOKS_FROM_NPM: husky@9.1.7 lefthook@2.3.3
  HOOKS_FROM_CONDA: pre-commit=4.7.0 actionlint=1.7.12
  PROJECTS_FROM_NPM: pnpm@10.34.10 jest@30.5.2 mocha@11.8.0
  PROJECTS_FROM_CONDA: python=3.13.16 pip=26.2.1 pytest=9.1.1 uv=0.12.21 flit-core=4.0.2
  APPLICATION_FROM_NPM: "husky@9.1.7 @commitlint/cli@20.5.3 @commitlint/config-conventional@20.5.3"
  APPLICATION_FROM_CONDA: python=3.13.16 postgresql=18.6 redis-server=8.8.0 pg8000=1.31.5 redis-py=7.4.0
  # These need other libraries than Python does.
  NATIVE: ruby=4.0.6 cmake=4.4.4 make=4.4.1
  # Each release of Debian has one version of these.
  JUNIT: junit5 libapiguardian-java libopentest4j-java libopentest4j-reporting-java libpicocli-java libunivocity-parsers-java
  RUST: rust=1.95.0
  JDK: openjdk=25.0.2
  GITEA: gitea=1.25.5
  GITHUB_APIS: "@octokit/openapi@24.0.0 @octokit/graphql-schema@16.0.0"

tasks:
  build:
    desc: Build ./glider
    cmd: go build -o glider ./cmd/glider

  test:
    desc: Run the quick tests
    cmd: go test ./... {{.CLI_ARGS}}

  test:slow:
    desc: Run what the quick tests leave out, such as the crash tests and the cluster
    cmds:
      - go test -timeout 30m ./cmd/glider {{.CLI_ARGS}} -slow
      - go test -run '^Test(ATrainLandsWhatOneByOne|ACheckThatReadsTheChange|ACheckGoesWith)' ./internal/engine/merge -seeds 12 -slow

  test:all:
    desc: Run the quick and the slow tests, which are all that need only Go and git
    cmd: go test -timeout 30m -run . ./... {{.CLI_ARGS}}

  test:short:
    desc: Run the packages' own tests and a few stories
    cmd: go test -short ./... {{.CLI_ARGS}}

  test:race:
    desc: Run the tests under the race detector, but for the crash tests, which repeat the same few commands
    cmd: go test -race -timeout 30m -run . -skip AtEachWrite ./... {{.CLI_ARGS}}

  test:race:concurrent:
    desc: Run the servers and the stories of work side by side under the race detector
    vars:
      SERVERS: ClusterRunsATask|MCPDelegates|Dashboard
      SCRIPTS: acp|best_of|board_watch|many_writers_and_workers|sixteen_at_once
      SAFETY: cancel_and_timeout|interrupt|merge_concurrent|worker_wakes
    cmd: >-
      go test -race -run '^Test({{.SERVERS}})|^TestScripts$/^({{.SCRIPTS}})$|^TestSafety$/^({{.SAFETY}})$'
      ./cmd/glider {{.CLI_ARGS}}

  test:crash:
    desc: Kill Glider, and fill its disk, at every write in turn
    cmd: go test -count=1 -timeout 30m -run AtEachWrite ./cmd/glider -every-write

  test:unprivileged:
    desc: Run the sandbox's tests as a user who is not root, with namespaces and with Landlock alone
    cmd: .ci/unprivileged

  test:clis:
    desc: Run the real agent CLIs through Glider, against a scripted model
    deps: [install:clis, install:acp]
    cmd: go test -tags clis -count=1 -run TestCLI ./cmd/glider {{.CLI_ARGS}}

  test:tools:
    desc: Run the real husky, lefthook, pre-commit and actionlint on what Glider writes for them (needs micromamba)
    deps: [install:hooks, install:git-crypt]
    cmds:
      - .tools/hooks/conda/bin/actionlint .github/workflows/ci.yml
      - go test -tags clis -count=1 -run TestTools ./cmd/glider {{.CLI_ARGS}}

  test:projects:
    desc: Run small projects through the gate on the real toolchains (needs npm and micromamba)
    deps: [install:projects:npm, install:projects:conda, install:junit]
    cmds:
      # One at a time, as micromamba locks its cache.
      - task: install:native
      - task: install:application
      - task: install:rust
      - task: install:jdk
      - go test -tags clis -count=1 -run TestProjects ./cmd/glider {{.CLI_ARGS}}

  test:forge:
    desc: Take issues to pull requests on a real Gitea, and hold the fake GitHub to its description (needs npm and micromamba)
    deps: [install:gitea, install:github, install:clis]
    # These tests mostly wait for Gitea's queues, so many run at once.
    cmd: >-
      go test -tags clis -count=1 -parallel 12 -run '^Test(Forge|Gitea|GitHub)'
      ./cmd/glider ./internal/proc/forge ./internal/testkit/forgetest {{.CLI_ARGS}}

  test:browser:
    desc: Drive the dashboard in headless Chromium, also on runs of the real CLIs (needs chromium on PATH)
    deps: [install:clis, install:gitea]
    cmd: go test -tags clis -count=1 -run TestBrowser ./cmd/glider {{.CLI_ARGS}}

  bench:
    desc: Run the benchmarks, which report ratios
    cmd: go test -run '^$' -bench . -benchtime 1x -timeout 60m ./cmd/glider {{.CLI_ARGS}}

  soak:
    desc: Run the long test of crashes and concurrent use
    cmd: go test -tags soak -run TestSoak -v -timeout 60m ./cmd/glider

  lint:
    desc: Run golangci-lint, on the tests too (needs micromamba)
    deps: [install:golangci-lint]
    # A cache that checkouts share gives one checkout the findings of another, under that one's paths.
    cmd: GOLANGCI_LINT_CACHE="$PWD/.tools/lint-cache" .tools/golangci-lint-{{.GOLANGCI_LINT}}/bin/golangci-lint run --allow-parallel-runners ./...

  demo:
    desc: Run the whole flow in a scratch repository
    cmd: go run ./cmd/glider demo

  page:libraries:
    desc: Copy the dashboard's libraries from npm, after a change to their versions
    vars: {FROM: .tools/page/node_modules, TO: internal/front/dashboard/page/lib}
    cmds:
      - npm install --prefix .tools/page --save-exact --no-package-lock --no-audit --no-fund --ignore-scripts {{.PAGE_FROM_NPM}}
      - sed '/^\/\/# sourceMappingURL/d' {{.FROM}}/preact/dist/preact.mjs > {{.TO}}/preact.js
      # A bare name would need an import map, which is an inline script.
      - sed -e '/^\/\/# sourceMappingURL/d' -e 's|from"preact"|from"./preact.js"|' {{.FROM}}/preact/hooks/dist/hooks.mjs > {{.TO}}/hooks.js
      - cp {{.FROM}}/htm/dist/htm.mjs {{.TO}}/htm.js
      - cp {{.FROM}}/preact/LICENSE {{.TO}}/preact.LICENSE
      - cp {{.FROM}}/htm/LICENSE {{.TO}}/htm.LICENSE

  release:check:
    desc: Check the release config (needs micromamba)
    deps: [install:goreleaser]
    cmd: .tools/goreleaser-{{.GORELEASER}}/bin/goreleaser check

  release:snapshot:
    desc: Build the archives and the .deb packages into dist, with no tag (needs micromamba)
    deps: [install:goreleaser]
    cmd: .tools/goreleaser-{{.GORELEASER}}/bin/goreleaser release --snapshot --clean {{.CLI_ARGS}}

  install:goreleaser:
    internal: true
    status: ["test -x .tools/goreleaser-{{.GORELEASER}}/bin/goreleaser"]
    cmd: micromamba create --yes --quiet --prefix "$PWD/.tools/goreleaser-{{.GORELEASER}}" --channel conda-forge goreleaser={{.GORELEASER}}

  install:golangci-lint:
    internal: true
    status: ["test -x .tools/golangci-lint-{{.GOLANGCI_LINT}}/bin/golangci-lint"]
    cmd: micromamba create --yes --quiet --no-deps --prefix "$PWD/.tools/golangci-lint-{{.GOLANGCI_LINT}}" --channel conda-forge golangci-lint={{.GOLANGCI_LINT}}

  install:clis:
    internal: true
    status: ['test "$(cat .tools/clis/installed)" = "{{.CLIS}}"']
    cmds:
      - rm -rf .tools/clis
      - npm install --prefix .tools/clis --save-exact --no-package-lock --no-audit --no-fund --ignore-scripts {{.CLIS}}
      # Whether npm runs install scripts depends on its version and settings, so those that are needed run here.
      - node .tools/clis/node_modules/@anthropic-ai/claude-code/install.cjs
      - node .tools/clis/node_modules/opencode-ai/postinstall.mjs
      - echo "{{.CLIS}}" > .tools/clis/installed

  install:acp:
    internal: true
    status: ['test "$(cat .tools/acp/installed)" = "{{.ACP_CLIS}}"']
    cmds:
      - rm -rf .tools/acp
      - npm install --prefix .tools/acp --save-exact --no-package-lock --no-audit --no-fund --ignore-scripts {{.ACP_CLIS}}
      - echo "{{.ACP_CLIS}}" > .tools/acp/installed

  install:gitea:
    internal: true
    status: ['test "$(cat .tools/gitea/installed)" = "{{.GITEA}}"']
    cmds:
      - rm -rf .tools/gitea
      # It runs on the machine's own git, so it needs none of its dependencies.
      - micromamba create --yes --quiet --no-deps --prefix "$PWD/.tools/gitea" --channel conda-forge {{.GITEA}}
      - echo "{{.GITEA}}" > .tools/gitea/installed

  install:github:
    internal: true
    status: ['test "$(cat .tools/github/installed)" = "{{.GITHUB_APIS}}"']
    cmds:
      - rm -rf .tools/github
      - mkdir -p .tools/github
      # Installed whole, they would take over 400 MB.
      - npm pack --silent --ignore-scripts --pack-destination .tools/github {{.GITHUB_APIS}}
      - tar -xzf .tools/github/octokit-openapi-*.tgz -C .tools/github --strip-components 2 package/generated/api.github.com.json
      - tar -xzf .tools/github/octokit-graphql-*.tgz -C .tools/github --strip-components 1 package/schema.graphql
      - rm .tools/github/*.tgz
      - echo "{{.GITHUB_APIS}}" > .tools/github/installed

  install:hooks:
    internal: true
    status: ['test "$(cat .tools/hooks/installed)" = "{{.HOOKS_FROM_NPM}} {{.HOOKS_FROM_CONDA}}"']
    cmds:
      - rm -rf .tools/hooks
      - npm install --prefix .tools/hooks/npm --save-exact --no-package-lock --no-audit --no-fund --ignore-scripts {{.HOOKS_FROM_NPM}}
      - micromamba create --yes --quiet --prefix "$PWD/.tools/hooks/conda" --channel conda-forge {{.HOOKS_FROM_CONDA}}
      - echo "{{.HOOKS_FROM_NPM}} {{.HOOKS_FROM_CONDA}}" > .tools/hooks/installed

  install:git-crypt:
    internal: true
    status: [test -x .tools/git-crypt/usr/bin/git-crypt]
    cmd: .ci/unpack-debs .tools/git-crypt git-crypt

  install:projects:npm:
    internal: true
    status: ['test "$(cat .tools/projects/npm/installed)" = "{{.PROJECTS_FROM_NPM}}"']
    cmds:
      - rm -rf .tools/projects/npm
      - npm install --prefix .tools/projects/npm --save-exact --no-package-lock --no-audit --no-fund --ignore-scripts {{.PROJECTS_FROM_NPM}}
      - echo "{{.PROJECTS_FROM_NPM}}" > .tools/projects/npm/installed

  install:projects:conda:
    internal: true
    status: ['test "$(cat .tools/projects/conda/installed)" = "{{.PROJECTS_FROM_CONDA}}"']
    cmds:
      - rm -rf .tools/projects/conda
      - micromamba create --yes --quiet --prefix "$PWD/.tools/projects/conda" --channel conda-forge {{.PROJECTS_FROM_CONDA}}
      - .tools/projects/conda/bin/python -I cmd/glider/testdata/projects/wheels.py .tools/projects/conda/wheels
      - echo "{{.PROJECTS_FROM_CONDA}}" > .tools/projects/conda/installed

  install:native:
    internal: true
    status: ['test "$(cat .tools/projects/native/installed)" = "{{.NATIVE}}"']
    cmds:
      - rm -rf .tools/projects/native
      - micromamba create --yes --quiet --prefix "$PWD/.tools/projects/native" --channel conda-forge {{.NATIVE}}
      - echo "{{.NATIVE}}" > .tools/projects/native/installed

  install:application:
    internal: true
    vars: {TO: .tools/projects/application}
    status: ['test "$(cat {{.TO}}/installed)" = "{{.APPLICATION_FROM_NPM}} {{.APPLICATION_FROM_CONDA}}"']
    cmds:
      - rm -rf {{.TO}}
      - npm install --prefix {{.TO}}/npm --save-exact --no-package-lock --no-audit --no-fund --ignore-scripts {{.APPLICATION_FROM_NPM}}
      - micromamba create --yes --quiet --prefix "$PWD/{{.TO}}/conda" --channel conda-forge {{.APPLICATION_FROM_CONDA}}
      - echo "{{.APPLICATION_FROM_NPM}} {{.APPLICATION_FROM_CONDA}}" > {{.TO}}/installed

  install:junit:
    internal: true
    # Where there is no apt, the Java project is skipped.
    status: ['! command -v apt-get || test "$(cat .tools/projects/junit/installed)" = "{{.JUNIT}}"']
    cmds:
      - rm -rf .tools/projects/junit
      - .ci/unpack-debs .tools/projects/junit {{.JUNIT}}
      - echo "{{.JUNIT}}" > .tools/projects/junit/installed

  install:rust:
    internal: true
    status: ["rustc --version || test -x .tools/projects/rust/bin/rustc"]
    cmd: micromamba create --yes --quiet --prefix "$PWD/.tools/projects/rust" --channel conda-forge {{.RUST}}

  install:jdk:
    internal: true
    status: ["javac -version || test -x .tools/projects/jdk/bin/javac"]
    cmd: micromamba create --yes --quiet --prefix "$PWD/.tools/projects/jdk" --channel conda-forge {{.JDK}}
