name: jitgate
description: Fails a pull request that makes the .NET JIT's machine code worse, and says how.
inputs:
  project:
    description: The project to build. By default, the one in jitgate.toml, or the repository's only library.
    default: ""
  base:
    description: The ref to compare with. By default, the pull request's base.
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
    description: The name of the uploaded artifact. Give each leg of a matrix its own.
    default: jitgate
  comment:
    description: Whether to post, or update, one comment on the pull request.
    default: "true"
  binary:
    description: The path of a jitgate binary. By default, it is built from the action's source and cached.
    default: ""
  token:
    description: The token for the comment. It needs `pull-requests` write permission.
    default: ${{ github.token }}
outputs:
  status:
    description: 0 if the gate passed, 1 if it failed, 2 if it could not compare.
    value: ${{ steps.gate.outputs.status }}
runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/run" key'
    - if: inputs.binary == ''
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/jitgate-bin
        key: jitgate-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.key }}
    - id: gate
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/run" gate'
      env:
        INPUT_PROJECT: ${{ inputs.project }}
        INPUT_BASE: ${{ inputs.base || github.event.pull_request.base.sha }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_LEGS: ${{ inputs.legs }}
        INPUT_BINARY: ${{ inputs.binary }}
    - uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.name }}
        path: ${{ runner.temp }}/jitgate-out
    # A step of its own, so that the branch's build and code never see the token.
    - if: inputs.comment == 'true' && github.event.pull_request.number
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/run" comment'
      env:
        INPUT_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
    - shell: bash
      run: exit "$STATUS"
      env:
        STATUS: ${{ steps.gate.outputs.status }}
