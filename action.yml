name: guardproof
description: Proves that a GPU library rejects or safely runs every size, or finds the smallest that fails.
inputs:
  command:
    description: check, for specs, or scan, for a library's sources.
    default: check
  paths:
    description: Specs or folders of specs, or for a scan sources and their folders, one on each line.
    default: "."
  arguments:
    description: Further arguments, such as -Iinclude or --target=gfx942, one on each line.
    default: ""
  since:
    description: Check only what is affected since this git revision, which must have been fetched.
    default: ""
  baseline:
    description: A file of known findings, which pass. A scan's also holds needs and what is not decided.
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
        COMMAND: ${{ inputs.command }}
        ARGUMENTS: ${{ inputs.arguments }}
        PATHS: ${{ inputs.paths }}
        SINCE: ${{ inputs.since }}
        BASELINE: ${{ inputs.baseline }}
        TIMEOUT: ${{ inputs.timeout }}
        SHARD: ${{ inputs.shard }}
        OUTPUTS: ${{ inputs.outputs }}
      run: |
        case "$COMMAND" in check | scan) ;; *) echo "::error::'command' must be check or scan"; exit 2 ;; esac
        arguments=(--format=github "--output=markdown=$GITHUB_STEP_SUMMARY")
        [ -z "$SINCE" ] || arguments+=("--since=$SINCE")
        [ -z "$BASELINE" ] || arguments+=("--baseline=$BASELINE")
        [ -z "$TIMEOUT" ] || arguments+=("--timeout=$TIMEOUT")
        [ -z "$SHARD" ] || arguments+=("--shard=$SHARD")
        while read -r output; do [ -z "$output" ] || arguments+=("--output=$output"); done <<< "$OUTPUTS"
        while read -r argument; do [ -z "$argument" ] || arguments+=("$argument"); done <<< "$ARGUMENTS"
        arguments+=(--)
        while read -r path; do [ -z "$path" ] || arguments+=("$path"); done <<< "$PATHS"
        "$RUNNER_TEMP/guardproof/bin/guardproof" "$COMMAND" "${arguments[@]}"
