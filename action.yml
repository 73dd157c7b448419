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
    description: Also compare what each stack delivers with its snapshot.
    default: "false"
runs:
  using: composite
  steps:
    - name: Build pyamlfix
      shell: bash
      run: |
        cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/pyamlfix"
        echo "$RUNNER_TEMP/pyamlfix/bin" >>"$GITHUB_PATH"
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
        if [ "$INPUT_SNAPSHOTS" = true ]; then pyamlfix test "${paths[@]}"; fi
