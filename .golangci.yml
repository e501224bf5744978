version: "2"

run:
  build-tags: [clis, soak]

linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, misspell, nilerr, nolintlint, revive, thelper, unconvert, unparam, usetesting, wastedassign]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, (*os.File).Close, (*os.Root).Close, (io.Closer).Close, (net.Conn).Close, (net.Listener).Close, (*net.conn).Close, (*net.TCPListener).Close, os.RemoveAll, os.Remove, crypto/rand.Read]
    gocritic:
      disabled-checks: [appendAssign, argOrder, ifElseChain, mapKey]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck]
        - name: package-comments
        - name: context-as-argument
        - name: error-return
        - name: error-naming
        - name: receiver-naming
        - name: indent-error-flow
        - name: superfluous-else
        - name: unreachable-code
        - name: unused-parameter
        - name: var-naming
    # A group imports only the groups below it. docs/architecture.md has the order.
    depguard:
      rules:
        front:
          files: ["**/internal/front/**/*.go", "${base-path}/hooks/*.go", "${base-path}/cmd/**/*.go", "!**/cmd/glider/main.go", "!$test"]
          deny:
            - {pkg: glider/internal/engine/project, desc: a front reaches a project and its tasks through ops}
            - {pkg: glider/internal/data/store, desc: a front reaches a project and its tasks through ops}
            - {pkg: glider/internal/testkit, desc: only tests import it}
        cli:
          files: ["$all", "!**/cmd/glider/*.go"]
          deny:
            - {pkg: github.com/urfave/cli, desc: only cmd parses a command line}
        ops:
          files: ["**/internal/ops/**/*.go", "!$test"]
          deny:
            - {pkg: glider/internal/front, desc: it is in a higher group}
            - {pkg: glider/hooks, desc: it is in a higher group}
            - {pkg: glider/internal/testkit, desc: only tests import it}
        engine:
          files: ["**/internal/engine/**/*.go", "!$test"]
          deny:
            - {pkg: glider/internal/front, desc: it is in a higher group}
            - {pkg: glider/hooks, desc: it is in a higher group}
            - {pkg: glider/internal/ops, desc: it is in a higher group}
            - {pkg: glider/internal/testkit, desc: only tests import it}
        data:
          files: ["**/internal/data/**/*.go", "!$test"]
          deny:
            - {pkg: glider/internal/front, desc: it is in a higher group}
            - {pkg: glider/hooks, desc: it is in a higher group}
            - {pkg: glider/internal/ops, desc: it is in a higher group}
            - {pkg: glider/internal/engine, desc: it is in a higher group}
            - {pkg: glider/internal/testkit, desc: only tests import it}
        proc:
          files: ["**/internal/proc/**/*.go", "!$test"]
          deny:
            - {pkg: glider/internal/front, desc: it is in a higher group}
            - {pkg: glider/hooks, desc: it is in a higher group}
            - {pkg: glider/internal/ops, desc: it is in a higher group}
            - {pkg: glider/internal/engine, desc: it is in a higher group}
            - {pkg: glider/internal/data, desc: it is in a higher group}
            - {pkg: glider/internal/testkit, desc: only tests import it}
        rules:
          files: ["**/internal/rules/**/*.go", "${base-path}/agents/*.go", "${base-path}/queue/*.go", "${base-path}/verify/*.go", "${base-path}/templates/*.go", "!$test"]
          deny:
            - {pkg: glider/internal/front, desc: it is in a higher group}
            - {pkg: glider/hooks, desc: it is in a higher group}
            - {pkg: glider/internal/ops, desc: it is in a higher group}
            - {pkg: glider/internal/engine, desc: it is in a higher group}
            - {pkg: glider/internal/data, desc: it is in a higher group}
            - {pkg: glider/internal/proc, desc: it is in a higher group}
            - {pkg: glider/internal/testkit, desc: only tests import it}
            - {pkg: os/exec, desc: rules run nothing}
        lib:
          files: ["**/internal/lib/**/*.go", "!$test"]
          deny:
            - {pkg: glider/internal/front, desc: it is in a higher group}
            - {pkg: glider/hooks, desc: it is in a higher group}
            - {pkg: glider/internal/ops, desc: it is in a higher group}
            - {pkg: glider/internal/engine, desc: it is in a higher group}
            - {pkg: glider/internal/data, desc: it is in a higher group}
            - {pkg: glider/internal/proc, desc: it is in a higher group}
            - {pkg: glider/internal/rules, desc: it is in a higher group}
            - {pkg: glider/agents, desc: it is in a higher group}
            - {pkg: glider/queue, desc: it is in a higher group}
            - {pkg: glider/verify, desc: it is in a higher group}
            - {pkg: glider/templates, desc: it is in a higher group}
            - {pkg: glider/internal/testkit, desc: only tests import it}
        chroma:
          deny:
            - {pkg: github.com/alecthomas/chroma/v2/, desc: its subpackages slow the start of every command}
        go-git:
          files: ["$all", "!**/internal/proc/git/*.go"]
          deny:
            - {pkg: github.com/go-git, desc: package git is the only way to git}
  exclusions:
    rules:
      # What withEachCLI is given is a test's body, and no helper.
      - {path: 'clis.*_test\.go', linters: [thelper], text: should start from}

formatters:
  enable: [gofmt]
