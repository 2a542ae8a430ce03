include:
  - local: .gitlab/trialgate.yml
