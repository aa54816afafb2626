name: guardproof
description: Proves that a GPU library rejects or safely runs every size, or finds the smallest that fails.
inputs:
  paths:
    description: Specs or folders of specs, one on each line.
    default: "."
  since:
    description: Check only the specs affected since this git revision, which must have been fetched.
    default: ""
  baseline:
    description: A file of known findings, which pass.
    default: ""
  timeout:
    description: Seconds of CPU time for one instance.
    default: "600"
  shard:
    description: I/N, to check one of N parts.
    default: ""
  outputs:
    description: Report files to write, as FORMAT=FILE, one on each line.
    default: ""
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.11"
        update-environment: false
    - name: Install guardproof
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/guardproof"
        "$RUNNER_TEMP/guardproof/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Check
      shell: bash
      # Inputs reach the script as variables, never as its text, so they cannot inject a command.
      env:
        PATHS: ${{ inputs.paths }}
        SINCE: ${{ inputs.since }}
        BASELINE: ${{ inputs.baseline }}
        TIMEOUT: ${{ inputs.timeout }}
        SHARD: ${{ inputs.shard }}
        OUTPUTS: ${{ inputs.outputs }}
      run: |
        arguments=(--format=github "--output=markdown=$GITHUB_STEP_SUMMARY")
        [ -z "$SINCE" ] || arguments+=("--since=$SINCE")
        [ -z "$BASELINE" ] || arguments+=("--baseline=$BASELINE")
        [ -z "$TIMEOUT" ] || arguments+=("--timeout=$TIMEOUT")
        [ -z "$SHARD" ] || arguments+=("--shard=$SHARD")
        while read -r output; do [ -z "$output" ] || arguments+=("--output=$output"); done <<< "$OUTPUTS"
        arguments+=(--)
        while read -r path; do [ -z "$path" ] || arguments+=("$path"); done <<< "$PATHS"
        "$RUNNER_TEMP/guardproof/bin/guardproof" check "${arguments[@]}"
