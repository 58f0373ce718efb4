name: codegen on two architectures
on:
  pull_request:
  merge_group:
  push: {branches: [main]} # only this one fills a cache that pull requests can use
permissions: {contents: read, pull-requests: write}
jobs:
  leg:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v7
        with: {persist-credentials: false}
      - uses: actions/setup-dotnet@v6
        with: {dotnet-version: 10.x}
      - uses: OWNER/jitgate@main # your copy of jitgate; at a release's tag it needs no build
        with:
          name: leg-${{ matrix.runner }}
          isa: native
          comment: false
  verdict:
    needs: leg
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v8
        with: {path: legs, pattern: leg-*}
      - uses: OWNER/jitgate@main
        with: {merge: 2}
