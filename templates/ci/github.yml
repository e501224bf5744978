# Runs Glider's read-only verifier agents on each pull request.
# Set the variable GLIDER_REPOSITORY to a git URL of Glider's source, and one secret: ANTHROPIC_API_KEY,
# or CLAUDE_CODE_OAUTH_TOKEN from `claude setup-token`.
# The pull request's own tests run with that key in reach, so keep this on pull_request, which gives forks no secrets.
name: Glider
on: pull_request
permissions:
  contents: read
  pull-requests: write # for the comment with the findings
jobs:
  verify:
    # Forks and Dependabot get no secrets, so their pull requests are not verified. A skipped job blocks no merge.
    if: github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]'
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
          CLAUDE_CODE_OAUTH_TOKEN: ${{ secrets.CLAUDE_CODE_OAUTH_TOKEN }}
          # Verifiers never get this one. Delete the line to have no comment.
          GITHUB_TOKEN: ${{ github.token }}
        # The runner's sandbox is used if it has one. Take out --accept-no-sandbox if the runner outlives the job.
        # HEAD is GitHub's merge of the pull request. Its first parent is the target, which the event may name at an older commit.
        run: |
          if [ -z "$ANTHROPIC_API_KEY$CLAUDE_CODE_OAUTH_TOKEN" ]; then
            echo "::error::Nothing was verified. Set the secret ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN."
            exit 4
          fi
          glider ci --base HEAD^1 --agent verifier --timeout 20m --accept-no-sandbox ${GITHUB_TOKEN:+--comment}
