# Runs Glider's read-only verifier agents on each pull request.
# Set the secret ANTHROPIC_API_KEY, and the variable GLIDER_REPOSITORY to a git URL of Glider's source.
# The pull request's own tests run with that key in reach, so keep this on pull_request, which gives forks no secrets.
name: Glider
on: pull_request
permissions:
  contents: read
jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache: false
      - name: Install Glider and an agent CLI
        env:
          GLIDER_REPOSITORY: ${{ vars.GLIDER_REPOSITORY }}
        run: |
          git clone --depth 1 "$GLIDER_REPOSITORY" "$RUNNER_TEMP/glider"
          go -C "$RUNNER_TEMP/glider" install ./cmd/glider
          npm install --global @anthropic-ai/claude-code
      - name: Verify the change
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          BASE: ${{ github.event.pull_request.base.sha }}
        run: glider ci --base "$BASE" --agent verifier --timeout 20m
