name: pyamlfix
description: Annotates config values that Pulumi would retype or respell, and puts pyamlfix on the PATH.
inputs:
  paths:
    description: Folders or files to check, one to a line.
    default: "."
  stack:
    description: Check only this stack.
    default: ""
  strict:
    description: Fail on warnings too.
    default: "false"
  snapshots:
    description: Also compare what each stack sends with its snapshot, and put the changes in the job summary.
    default: "false"
runs:
  using: composite
  steps:
    # `hashFiles` sees only the caller's workspace, which this action is not in.
    - name: Name the build
      id: build
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find Cargo.toml Cargo.lock src tables -type f | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "key=pyamlfix-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-}-$digest" >>"$GITHUB_OUTPUT"
        echo "$RUNNER_TEMP/pyamlfix/bin" >>"$GITHUB_PATH"
    - name: Restore the build
      id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/pyamlfix
        key: ${{ steps.build.outputs.key }}
    - name: Build pyamlfix
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/pyamlfix"
    # It is saved before the check, since a job that fails would not save it afterwards.
    - name: Save the build
      if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/pyamlfix
        key: ${{ steps.build.outputs.key }}
    - name: Check
      shell: bash
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_STACK: ${{ inputs.stack }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_SNAPSHOTS: ${{ inputs.snapshots }}
      run: |
        arguments=(check --output-format github)
        if [ -n "$INPUT_STACK" ]; then arguments+=("--stack=$INPUT_STACK"); fi
        if [ "$INPUT_STRICT" = true ]; then arguments+=(--strict); fi
        paths=(--)
        while IFS= read -r path; do
          if [ -n "$path" ]; then paths+=("$path"); fi
        done <<<"$INPUT_PATHS"
        pyamlfix "${arguments[@]}" "${paths[@]}"
        if [ "$INPUT_SNAPSHOTS" = true ]; then
          # GitHub drops a summary of more than 1 MiB. The second run gives the log and the exit code.
          pyamlfix test --output-format markdown "${paths[@]}" 2>/dev/null |
            head -c 1000000 >>"${GITHUB_STEP_SUMMARY:-/dev/null}" || true
          pyamlfix test "${paths[@]}"
        fi
