# Runs Glider's read-only verifier agents on each merge request. Add it to .gitlab-ci.yml with:
#   include: [{local: .gitlab/glider.yml}]
# Set the CI/CD variables ANTHROPIC_API_KEY (masked), and GLIDER_REPOSITORY to a git URL of Glider's source.
# The merge request's own tests run with that key in reach.
glider:
  image: golang:latest
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  before_script:
    - git clone --depth 1 "$GLIDER_REPOSITORY" /tmp/glider
    - go -C /tmp/glider install ./cmd/glider
    - apt-get update && apt-get install -y npm
    - npm install --global @anthropic-ai/claude-code
    - git fetch origin "$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
  script:
    - glider ci --base FETCH_HEAD --agent verifier --timeout 20m --junit glider.xml
  artifacts:
    when: always
    reports:
      junit: glider.xml
