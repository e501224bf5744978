# Runs Glider's read-only verifier agents on each merge request and branch. Add it to .gitlab-ci.yml with:
#   include: [{local: .gitlab/glider.yml}]
# Set the CI/CD variable GLIDER_REPOSITORY to a git URL of Glider's source, and one masked variable: ANTHROPIC_API_KEY,
# or CLAUDE_CODE_OAUTH_TOKEN from `claude setup-token`. Protect neither: only protected branches would get them.
# The change's own tests run with that key in reach.
# For a comment with the findings, also set GITLAB_TOKEN, masked, to an access token with the scope api and the role Reporter.
glider:
  image: golang:latest
  # GitLab starts no pipeline for a .post job alone. So this one joins the pipeline of your tests, and no second
  # pipeline can let a merge request pass without them. If it is your only job, change the stage to test.
  stage: .post
  dependencies: []
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH
  # A fork has none of the variables. There the job ends with a warning, and blocks no merge.
  allow_failure:
    exit_codes: [78]
  variables:
    GIT_DEPTH: "0"
  before_script:
    - |
      if [ -z "$ANTHROPIC_API_KEY$CLAUDE_CODE_OAUTH_TOKEN" ]; then
        echo "Nothing was verified: this job has no ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN."
        echo "A fork gets no variables, and an unprotected branch gets no protected ones."
        if [ -z "$GLIDER_REPOSITORY" ]; then exit 78; fi
        exit 4
      fi
    - git clone --depth 1 "$GLIDER_REPOSITORY" /tmp/glider
    - go -C /tmp/glider install ./cmd/glider
    - apt-get update && apt-get install -y npm
    - npm install --global @anthropic-ai/claude-code
  script:
    # In a fork's pipeline origin is the fork, so the target is fetched from the merge request's own project.
    - |
      project="${CI_REPOSITORY_URL%"$CI_PROJECT_PATH.git"}${CI_MERGE_REQUEST_PROJECT_PATH:-$CI_PROJECT_PATH}.git"
      git fetch "$project" "refs/heads/${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-$CI_DEFAULT_BRANCH}"
    # A comment needs the token, and an open merge request in this same project.
    - |
      comment=
      case "$CI_OPEN_MERGE_REQUESTS" in "$CI_PROJECT_PATH"'!'*) comment="${GITLAB_TOKEN:+--comment}" ;; esac
    # The runner's sandbox is used if it has one. Take out --accept-no-sandbox if the job has no container of its own.
    - glider ci --base FETCH_HEAD --agent verifier --timeout 20m --accept-no-sandbox --junit glider.xml $comment
  artifacts:
    when: always
    reports:
      junit: glider.xml
