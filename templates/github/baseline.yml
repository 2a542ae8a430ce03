# Refreshes the baselines after a merge, and pushes them. If the agent has become worse, in one step or in many small
# ones, the job fails and the baselines stay as they are until someone approves.
name: Trialgate baseline

on:
  push:
    branches:
      - DEFAULT-BRANCH
    paths:
      - WATCHED-PATHS
      - "!**.baseline.json"
  workflow_dispatch:
    inputs:
      approve:
        description: Accept a lower level as the new baseline
        type: boolean
        default: false

permissions:
  contents: write

concurrency:
  group: trialgate-baseline-${{ github.ref }}

jobs:
  baseline:
    runs-on: ubuntu-latest
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.ref }} # the branch's tip, with what the refresh before this one pushed
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - id: trialgate
        uses: ./node_modules/trialgate
        with:
          job: baseline
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - if: always() && steps.trialgate.outputs.reports != ''
        uses: actions/upload-artifact@v6
        with:
          name: trialgate-${{ github.run_attempt }}
          path: ${{ steps.trialgate.outputs.reports }}
          retention-days: 14
