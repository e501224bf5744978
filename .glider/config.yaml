# Glider's settings for work on Glider.
version: 1

checks:
  - test -z "$(gofmt -l .)"
  - go vet -tags clis,soak ./...
  - {run: go test ./..., timeout: 15m}

# These decide what the checks prove, so a task has to name them.
protected: [.ci, .golangci.yml, Taskfile.yml]
