name: Hand over the changes
description: Uploads what changed in the boards as a patch, which also carries deletions.

inputs:
  name:
    description: The name of the artifact, and of the patch in it.
    required: true

runs:
  using: composite
  steps:
    - env:
        NAME: ${{ inputs.name }}
      # A write that was cut off leaves a hidden file.
      run: |
        git add --all -- leaderboards README.md ':(exclude,glob)**/.*'
        git diff --cached --binary --no-renames > "$RUNNER_TEMP/$NAME.patch"
      shell: bash
    - uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.name }}
        path: ${{ runner.temp }}/${{ inputs.name }}.patch
        # A job that is run again uploads again.
        overwrite: true
