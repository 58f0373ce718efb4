name: jitgate
description: Fails a change that makes .NET code slower, by its benchmarks and its machine code, and says which line.
inputs:
  project:
    description: Projects, solutions or folders, one on each line. By default, those in jitgate.toml, or every library whose build the change alters.
    default: ""
  base:
    description: The branch, tag or commit to compare with. By default, the policy's baseline, or else the base of the event.
    default: ""
  isa:
    description: Instruction-set levels, with commas between. By default, those in jitgate.toml or the baseline, or else all that the libraries have paths for.
    default: ""
  measure:
    description: Whether to time the BenchmarkDotNet benchmarks that reach the change, `true` or `false`. By default, as jitgate.toml says, or else not.
    default: ""
  arguments:
    description: More arguments for `jitgate compare`, one on each line.
    default: ""
  merge:
    description: Instead of comparing, join this many legs' reports from the folder `legs`.
    default: ""
  legs:
    description: The folder into which the legs' artifacts were downloaded.
    default: legs
  name:
    description: The name of the uploaded artifact and of the comment. Give each use in a workflow its own.
    default: jitgate
  comment:
    description: Whether to post, or update, one comment on the pull request.
    default: "true"
  binary:
    description: The path of a jitgate binary. By default, that of this version's release, or else one built from the action's source and cached.
    default: ""
  token:
    description: The token for fetching the base and for the comment, which needs `pull-requests` write permission.
    default: ${{ github.token }}
outputs:
  status:
    description: 0 if the gate passed, 1 if it failed, 2 if it could not compare.
    value: ${{ steps.gate.outputs.status }}
runs:
  using: composite
  steps:
    # Before any other action, whose repository would take the place of this one's.
    - id: release
      if: inputs.binary == ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action/run" download'
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
    - id: source
      if: inputs.binary == '' && steps.release.outputs.downloaded != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action/run" key'
    - id: cached
      if: steps.source.outputs.key
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/jitgate-bin
        key: jitgate-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.key }}
    - id: build
      if: steps.source.outputs.key && steps.cached.outputs.cache-hit != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action/run" build'
    # Now, since the job may fail, and before any of the branch's code has run.
    - if: steps.build.outputs.built == 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/jitgate-bin
        key: ${{ steps.cached.outputs.cache-primary-key }}
    - id: base
      if: inputs.merge == ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action/run" base'
      env:
        INPUT_BASE: ${{ inputs.base }}
        INPUT_TOKEN: ${{ inputs.token }}
    - id: gate
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action/run" gate'
      env:
        INPUT_PROJECT: ${{ inputs.project }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_ISA: ${{ inputs.isa }}
        INPUT_MEASURE: ${{ inputs.measure }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_LEGS: ${{ inputs.legs }}
        INPUT_BINARY: ${{ inputs.binary }}
        BASE_COMMIT: ${{ steps.base.outputs.commit }}
    - if: inputs.comment == 'true' && github.event.pull_request.number
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action/run" comment'
      env:
        INPUT_NAME: ${{ inputs.name }}
        INPUT_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
    # A full quota or an outage of the storage is no verdict on the change.
    - uses: actions/upload-artifact@v7
      continue-on-error: true
      with:
        name: ${{ inputs.name }}
        path: ${{ runner.temp }}/jitgate-out
        overwrite: true
    - shell: bash
      run: exit "$STATUS"
      env:
        STATUS: ${{ steps.gate.outputs.status }}
