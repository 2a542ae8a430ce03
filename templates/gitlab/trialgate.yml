.trialgate:
  image: node:22
  before_script:
    - npm ci
  artifacts:
    when: always
    expire_in: 14 days
    paths:
      - .trialgate/ci/reports/
    reports:
      junit: .trialgate/ci/reports/junit.xml
      codequality: .trialgate/ci/reports/code-quality.json

# A change outside these paths is not gated.
.trialgate-paths: &paths
  - WATCHED-PATHS
  - ".gitlab/trialgate.yml"

# Merge requests take passing transcripts from these runs, so the cache is shared with unprotected branches.
# No verdict rests on it.
.trialgate-baseline-runs: &baseline-runs
  key: trialgate-baseline
  unprotect: true
  paths:
    - .trialgate/ci/kept/baseline/

.trialgate-nightly-runs: &nightly-runs
  key: trialgate-nightly
  paths:
    - .trialgate/ci/kept/nightly/

trialgate:
  extends: .trialgate
  interruptible: true
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      changes: *paths
  cache:
    - <<: *baseline-runs
      policy: pull
  script:
    - npx --no trialgate ci gate

# Refreshes the baselines after a merge, and pushes them. If the agent has become worse, in one step or in many small
# ones, the job fails and the baselines stay as they are until someone approves.
trialgate-baseline:
  extends: .trialgate
  resource_group: trialgate-baseline
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      changes: *paths
  cache:
    - <<: *baseline-runs
      when: always
    - <<: *nightly-runs
      policy: pull
  before_script:
    # The branch's tip, with what the refresh before this one pushed.
    - git pull --ff-only origin "$CI_COMMIT_BRANCH"
    - npm ci
  script:
    - npx --no trialgate ci baseline --push

# Runs everything against the live model, on a pipeline schedule. It alerts TRIALGATE_WEBHOOK, and never blocks.
trialgate-nightly:
  extends: .trialgate
  resource_group: trialgate-nightly
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  cache:
    - <<: *baseline-runs
      policy: pull
    - <<: *nightly-runs
      when: always
  script:
    - npx --no trialgate ci nightly
