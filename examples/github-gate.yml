name: codegen
on: pull_request
permissions: {contents: read, pull-requests: write}
jobs:
  jitgate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-dotnet@v4
        with: {dotnet-version: 10.x}
      - uses: OWNER/jitgate@main # the repository that holds your copy of jitgate
