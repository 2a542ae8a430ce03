name: Trialgate
description: Tells whether a change to an AI agent may ship. Use it after `npm ci`, as ./node_modules/trialgate.

inputs:
  job:
    description: gate (on pull requests), baseline (refreshes and pushes the baselines) or nightly (never blocks).
    default: gate
  files:
    description: Eval files or folders, one a line. By default, every eval file.
  working-directory:
    description: The folder to run in.
    default: .
  tier:
    description: For the gate, commit or merge.
  trials:
    description: Trials for each task; for the gate, its budget.
  concurrency:
    description: Trials in flight at once.
  max-spend:
    description: The most that a run of the gate or the nightly job may spend, in US dollars.
  keep:
    description: How many baseline runs, and how many nightly runs, of each suite to keep.
    default: "30"
  comment:
    description: Whether to keep a comment on the pull request.
    default: "true"
  push:
    description: Whether the baseline job commits and pushes the baselines.
    default: "true"
  name:
    description: Tells several uses of the action apart. Each name has its own comment and kept runs.
    default: trialgate
  token:
    description: For the comment, and to check who approved.
    default: ${{ github.token }}

outputs:
  verdict:
    description: pass, block, inconclusive or bad-setup. The step fails unless it is pass.
    value: ${{ steps.job.outputs.verdict }}
  alerts:
    description: How many alerts the nightly job raised.
    value: ${{ steps.job.outputs.alerts }}
  cost-usd:
    description: What the trials cost. Empty if that is not known.
    value: ${{ steps.job.outputs.cost-usd }}
  reports:
    description: The folder with report.md, result.json, junit.xml and the exported runs.
    value: ${{ steps.job.outputs.reports }}

runs:
  using: composite
  steps:
    # Each job that saves has a cache of its own, so that neither overwrites what the other has added.
    - name: Restore the baselines' runs
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/${{ inputs.name }}/kept/baseline
        key: ${{ inputs.name }}/baseline/${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ inputs.name }}/baseline/

    - name: Restore the nightly runs
      if: inputs.job != 'gate'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/${{ inputs.name }}/kept/nightly
        key: ${{ inputs.name }}/nightly/${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ inputs.name }}/nightly/

    - name: Run the trials and report
      id: job
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        TRIALGATE_GITHUB_TOKEN: ${{ inputs.token }}
        INPUT_JOB: ${{ inputs.job }}
        INPUT_FILES: ${{ inputs.files }}
        INPUT_TIER: ${{ inputs.tier }}
        INPUT_TRIALS: ${{ inputs.trials }}
        INPUT_CONCURRENCY: ${{ inputs.concurrency }}
        INPUT_MAX_SPEND: ${{ inputs.max-spend }}
        INPUT_KEEP: ${{ inputs.keep }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_PUSH: ${{ inputs.push }}
        INPUT_NAME: ${{ inputs.name }}
      run: |
        args=(--folder="$RUNNER_TEMP/$INPUT_NAME" --name="$INPUT_NAME" --keep="$INPUT_KEEP")
        args+=(${INPUT_TIER:+"--tier=$INPUT_TIER"} ${INPUT_MAX_SPEND:+"--max-spend=$INPUT_MAX_SPEND"})
        args+=(${INPUT_TRIALS:+"--trials=$INPUT_TRIALS"} ${INPUT_CONCURRENCY:+"--concurrency=$INPUT_CONCURRENCY"})
        if [[ "$INPUT_COMMENT" != true ]]; then args+=(--no-comment); fi
        if [[ "$INPUT_PUSH" == true ]]; then args+=(--push); fi
        args+=(-- "$INPUT_JOB")
        while read -r file; do
          if [[ -n "$file" ]]; then args+=("$file"); fi
        done <<<"$INPUT_FILES"
        exec node "$GITHUB_ACTION_PATH/dist/cli.js" ci "${args[@]}"

    # A pull request saves nothing: its runs are not the history of the main branch.
    - name: Keep the runs
      if: always() && steps.job.outputs.verdict != '' && inputs.job != 'gate'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/${{ inputs.name }}/kept/${{ inputs.job }}
        key: ${{ inputs.name }}/${{ inputs.job }}/${{ github.run_id }}-${{ github.run_attempt }}
