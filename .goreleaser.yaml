version: 2
project_name: glider

before:
  hooks:
    - sh -c 'mkdir -p .tools/man && gzip -9nc docs/glider.1 > .tools/man/glider.1.gz'

builds:
  - main: ./cmd/glider
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    # It leaves out a markdown library that slows every start.
    tags: [urfave_cli_no_docs]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    wrap_in_directory: true
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - CONTRIBUTING.md
      - docs
      - {src: internal/front/completion/glider.bash, dst: completions/glider.bash}
      - {src: internal/front/completion/glider.zsh, dst: completions/_glider}
      - {src: internal/front/completion/glider.fish, dst: completions/glider.fish}

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: The Glider authors
    license: MIT
    section: devel
    description: |-
      hand bounded tasks to coding agents, and gate their diffs
      Glider runs a coding agent in a sandboxed git worktree, and merges its change
      only if it stays in scope and passes its checks.
    dependencies: ["git (>= 1:2.38)"]
    contents:
      - {src: LICENSE, dst: /usr/share/doc/glider/copyright}
      - {src: README.md, dst: /usr/share/doc/glider/README.md}
      - {src: CHANGELOG.md, dst: /usr/share/doc/glider/CHANGELOG.md}
      - {src: docs, dst: /usr/share/doc/glider/docs, type: tree}
      - {src: .tools/man/glider.1.gz, dst: /usr/share/man/man1/glider.1.gz}
      - {src: internal/front/completion/glider.bash, dst: /usr/share/bash-completion/completions/glider}
      - {src: internal/front/completion/glider.zsh, dst: /usr/share/zsh/vendor-completions/_glider}
      - {src: internal/front/completion/glider.fish, dst: /usr/share/fish/vendor_completions.d/glider.fish}

# A release is the files in dist. Nothing is published.
release:
  disable: true
