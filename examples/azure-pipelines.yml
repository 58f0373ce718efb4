trigger: none
pr: [main]
pool: {vmImage: ubuntu-latest}
steps:
  - checkout: self
    fetchDepth: 0
  - task: UseDotNet@2
    inputs: {version: 10.x}
  # tools/jitgate is the static binary from the tarball that scripts/package makes.
  - bash: tools/jitgate compare "origin/${TARGET#refs/heads/}" --out "$OUT" --junit "$OUT/junit.xml"
    env:
      TARGET: $(System.PullRequest.TargetBranch)
      OUT: $(Build.ArtifactStagingDirectory)
  - task: PublishTestResults@2
    condition: succeededOrFailed()
    inputs: {testResultsFiles: $(Build.ArtifactStagingDirectory)/junit.xml}
  - publish: $(Build.ArtifactStagingDirectory)
    artifact: jitgate
    condition: succeededOrFailed()
