name: morphcheck
description: Check Kubernetes manifests, kustomizations, charts and Terraform code as the API server would, offline.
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
  pull:
    description: Whether to run morphcheck pull first, with a cache between runs. true or false.
    default: "false"
  pull-args:
    description: Flags for the pull alone, such as --mirror FROM=TO. It gets those of args too.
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
    # actions/setup-go would change the Go of the job's later steps, so this step keeps its Go to itself.
    - name: Build morphcheck
      id: build
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        version=$(awk '$1 == "go" { print $2 }' go.mod)
        unset GOFLAGS GOOS GOARCH GOROOT
        export GOTOOLCHAIN=auto GOWORK=off CGO_ENABLED=0 GOBIN="$RUNNER_TEMP/morphcheck"
        # From 1.21 on, Go knows this setting, and fetches the release that go.mod asks for.
        if [[ -z $(GOTOOLCHAIN=local go env GOTOOLCHAIN 2>/dev/null) ]]; then
          system=$(uname -s | tr '[:upper:]' '[:lower:]') processor=$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
          mkdir -p "$RUNNER_TEMP/morphcheck-go"
          curl --fail --silent --show-error --location --retry 3 "https://go.dev/dl/go$version.$system-$processor.tar.gz" | tar -xzf - -C "$RUNNER_TEMP/morphcheck-go"
          PATH=$RUNNER_TEMP/morphcheck-go/go/bin:$PATH
        fi
        go install -buildvcs=false ./cmd/morphcheck
        echo "$GOBIN" >> "$GITHUB_PATH"
    - name: Find the cache
      id: cache
      if: inputs.pull == 'true'
      shell: bash
      run: |
        case $RUNNER_OS in
          Windows) caches=$LOCALAPPDATA ;;
          macOS) caches=$HOME/Library/Caches ;;
          *) caches=${XDG_CACHE_HOME:-$HOME/.cache} ;;
        esac
        echo "folder=$caches/morphcheck/v1" >> "$GITHUB_OUTPUT"
        # Each month starts empty, which drops the versions that are no longer used.
        echo "prefix=morphcheck-v1-$RUNNER_OS-$(date -u +%Y-%m)-" >> "$GITHUB_OUTPUT"
    - uses: actions/cache/restore@v4
      id: restore
      if: inputs.pull == 'true'
      with:
        path: ${{ steps.cache.outputs.folder }}
        key: ${{ steps.cache.outputs.prefix }}
        restore-keys: ${{ steps.cache.outputs.prefix }}
    - name: Pull
      id: pull
      if: inputs.pull == 'true'
      shell: bash
      env: # never in the script itself, where a branch's name could be code
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }} ${{ inputs.pull-args }}
        BASE_REF: ${{ inputs.base-ref }}
        FOLDER: ${{ steps.cache.outputs.folder }}
        PREFIX: ${{ steps.cache.outputs.prefix }}
      run: |
        read -rd '' -a flags <<< "$ARGS" || true
        command=(morphcheck pull "${flags[@]}")
        if [[ -n $BASE_REF ]]; then command+=(--base-ref "$BASE_REF"); fi
        command+=(--)
        while IFS= read -r path; do
          if [[ -n $path ]]; then command+=("$path"); fi
        done <<< "$PATHS"
        "${command[@]}" || status=$?
        if [[ -d $FOLDER/records ]]; then
          echo "key=$PREFIX$(cat "$FOLDER"/records/*.json | git hash-object --stdin)" >> "$GITHUB_OUTPUT"
        fi
        exit "${status:-0}"
    - uses: actions/cache/save@v4
      if: ${{ !cancelled() && steps.pull.outputs.key && steps.pull.outputs.key != steps.restore.outputs.cache-matched-key }}
      with:
        path: ${{ steps.cache.outputs.folder }}
        key: ${{ steps.pull.outputs.key }}
    # A failed pull fails the job, but what can be checked still is.
    - name: Check
      if: ${{ !cancelled() && steps.build.outcome == 'success' }}
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
        BASE_REF: ${{ inputs.base-ref }}
        OUTPUT: ${{ inputs.output }}
        OUTPUT_FILE: ${{ inputs.output-file }}
      run: |
        read -rd '' -a flags <<< "$ARGS" || true
        command=(morphcheck --output "$OUTPUT" "${flags[@]}")
        if [[ -n $BASE_REF ]]; then command+=(--base-ref "$BASE_REF"); fi
        command+=(--)
        while IFS= read -r path; do
          if [[ -n $path ]]; then command+=("$path"); fi
        done <<< "$PATHS"
        if [[ -n $OUTPUT_FILE ]]; then exec > "$OUTPUT_FILE"; fi
        "${command[@]}"
