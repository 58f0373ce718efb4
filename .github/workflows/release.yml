name: release
on:
  push: {tags: ["v*"]}
permissions: {contents: read}
jobs:
  build:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates curl git libicu72
      - uses: actions/checkout@v7
        with: {persist-credentials: false}
      - uses: actions/setup-dotnet@v6
        with: {dotnet-version: 10.x}
      - run: scripts/release "$GITHUB_REF_NAME"
        env: {DEBIAN_SUITES: bookworm bookworm-security}
      - uses: actions/upload-artifact@v7
        with: {name: dist, path: dist}

  # Each binary has to run on its own system before any is published.
  try:
    needs: build
    strategy:
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults: {run: {shell: bash}}
    steps:
      - uses: actions/checkout@v7
        with: {persist-credentials: false}
      - uses: actions/download-artifact@v8
        with: {name: dist, path: dist}
      - uses: actions/setup-dotnet@v6
        with: {dotnet-version: 10.x}
      - run: |
          dotnet tool install jitgate --tool-path tool --source dist
          sed -i '1i #define DIFF' fixtures/source/Pairs.cs
          status=0
          tool/jitgate compare HEAD --project fixtures/source/Pairs.csproj --ci none --all >report.txt || status=$?
          cat report.txt
          test "$status" = 1
          grep -q 'gained 1 divide' report.txt

  publish:
    needs: try
    runs-on: ubuntu-latest
    permissions: {contents: write}
    steps:
      - uses: actions/download-artifact@v8
        with: {name: dist, path: dist}
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
        env: {GH_TOKEN: "${{ github.token }}"}
