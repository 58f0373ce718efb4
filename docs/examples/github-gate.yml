name: performance
on:
  pull_request:
  merge_group:
  push: {branches: [main]} # only this one fills a cache that pull requests can use
permissions: {contents: read, pull-requests: write}
jobs:
  jitgate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with: {persist-credentials: false}
      - uses: actions/setup-dotnet@v6
        with: {dotnet-version: 10.x}
      - uses: OWNER/jitgate@main # your copy of jitgate; at a release's tag it needs no build
        with: {measure: true} # needs a BenchmarkDotNet project; without it, only the code is judged
