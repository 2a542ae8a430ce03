name: Trialgate

on:
  pull_request:
    # A change outside these paths is not gated. If you make this check required, remove the filter:
    # GitHub waits for ever for a required check that a filter has left out.
    paths:
      - WATCHED-PATHS
      - ".github/workflows/trialgate*.yml"

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: trialgate-${{ github.ref }}
  cancel-in-progress: true

jobs:
  # Give this job no `if`: GitHub counts a skipped job as passed.
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2 # the baselines are read from the commit that is merged into
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - id: trialgate
        uses: ./node_modules/trialgate
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - if: always() && steps.trialgate.outputs.reports != ''
        uses: actions/upload-artifact@v6
        with:
          name: trialgate-${{ github.run_attempt }}
          path: ${{ steps.trialgate.outputs.reports }}
          retention-days: 14
