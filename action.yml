name: morphcheck
description: Check Kubernetes manifests, kustomizations and Terraform code as the API server would, offline.
branding: {icon: check-circle, color: blue}
inputs:
  paths:
    description: The files and folders to check, one a line.
    default: .
  args:
    description: More flags, separated by spaces, such as --placeholders --admission. No quotes are read.
    default: ""
  base-ref:
    description: A git revision to judge updates against. The checkout must have it.
    default: ""
  output:
    description: The format. The default shows each finding as an annotation.
    default: github
  output-file:
    description: A file that takes the report in place of the log, as for SARIF.
    default: ""
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - name: Build morphcheck
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        GOBIN="$RUNNER_TEMP/morphcheck" go install -buildvcs=false ./cmd/morphcheck
        echo "$RUNNER_TEMP/morphcheck" >> "$GITHUB_PATH"
    - name: Check
      shell: bash
      env: # never in the script itself, where a branch's name could be code
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
        BASE_REF: ${{ inputs.base-ref }}
        OUTPUT: ${{ inputs.output }}
        OUTPUT_FILE: ${{ inputs.output-file }}
      run: |
        set -f
        command=(morphcheck --output "$OUTPUT" $ARGS)
        if [[ -n $BASE_REF ]]; then command+=(--base-ref "$BASE_REF"); fi
        command+=(--)
        while IFS= read -r path; do
          if [[ -n $path ]]; then command+=("$path"); fi
        done <<< "$PATHS"
        if [[ -n $OUTPUT_FILE ]]; then exec > "$OUTPUT_FILE"; fi
        "${command[@]}"
