# Runs everything against the live model, which can change while your code does not. It alerts, and never blocks.
name: Trialgate nightly

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: trialgate-nightly-${{ github.ref }}

jobs:
  nightly:
    runs-on: ubuntu-latest
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - id: trialgate
        uses: ./node_modules/trialgate
        with:
          job: nightly
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          TRIALGATE_WEBHOOK: ${{ secrets.TRIALGATE_WEBHOOK }}
      - if: always() && steps.trialgate.outputs.reports != ''
        uses: actions/upload-artifact@v6
        with:
          name: trialgate-${{ github.run_attempt }}
          path: ${{ steps.trialgate.outputs.reports }}
          retention-days: 14
