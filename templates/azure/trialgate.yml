# One pipeline for three jobs, since a cache belongs to its pipeline:
#   gate      on a pull request.
#   baseline  after a merge, or when started by hand. It refreshes and pushes the baselines. If the agent has become
#             worse, in one step or in many small ones, it fails and they stay as they are until someone approves.
#   nightly   on the schedule, against the live model. It alerts, and never blocks.

# A change outside these paths is not gated. Azure Repos ignores `pr`: set the paths in the branch policy.
pr:
  branches:
    include:
      - DEFAULT-BRANCH
  paths:
    include:
      - WATCHED-PATHS
      - "azure-pipelines.trialgate.yml"

trigger:
  batch: true
  branches:
    include:
      - DEFAULT-BRANCH
  paths:
    include:
      - WATCHED-PATHS

schedules:
  - cron: "17 3 * * *"
    displayName: Nightly
    always: true
    branches:
      include:
        - DEFAULT-BRANCH

variables:
  ${{ if eq(variables['Build.Reason'], 'PullRequest') }}:
    job: gate
  ${{ elseif eq(variables['Build.Reason'], 'Schedule') }}:
    job: nightly
  ${{ else }}:
    job: baseline

pool:
  vmImage: ubuntu-latest

steps:
  - checkout: self
    fetchDepth: 2 # the baselines are read from the commit that is merged into
    persistCredentials: ${{ eq(variables.job, 'baseline') }}

  # The branch's tip, with what the refresh before this one pushed.
  - bash: git pull --ff-only origin "$BUILD_SOURCEBRANCH"
    condition: and(succeeded(), eq(variables.job, 'baseline'))

  - task: UseNode@1
    inputs:
      version: 22.x

  # Every job saves these, but only the job that adds to one saves it under a key that is restored.
  - task: Cache@2
    displayName: The baselines' runs
    inputs:
      key: 'trialgate | "baseline" | "$(job)" | "$(Build.BuildId)"'
      restoreKeys: 'trialgate | "baseline" | "baseline"'
      path: .trialgate/ci/kept/baseline

  - task: Cache@2
    displayName: The nightly runs
    condition: and(succeeded(), ne(variables.job, 'gate'))
    inputs:
      key: 'trialgate | "nightly" | "$(job)" | "$(Build.BuildId)"'
      restoreKeys: 'trialgate | "nightly" | "nightly"'
      path: .trialgate/ci/kept/nightly

  # A cache cannot save a folder that is not there.
  - bash: mkdir -p .trialgate/ci/kept/{baseline,nightly} && npm ci

  - bash: npx --no trialgate ci "$JOB" --push
    name: trialgate
    env:
      JOB: $(job)
      OPENAI_API_KEY: $(OPENAI_API_KEY)
      ANTHROPIC_API_KEY: $(ANTHROPIC_API_KEY)
      TRIALGATE_WEBHOOK: $(TRIALGATE_WEBHOOK)

  - task: PublishTestResults@2
    condition: succeededOrFailed()
    inputs:
      testResultsFormat: JUnit
      testResultsFiles: .trialgate/ci/reports/junit.xml

  - publish: .trialgate/ci/reports
    artifact: trialgate-$(System.JobAttempt)
    condition: succeededOrFailed()
