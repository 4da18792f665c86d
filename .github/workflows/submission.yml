# Verifies the results that a pull request adds to leaderboard/. This runs the submitter's code, so
# the job has no secrets and cannot write. It needs no variables, and so works for forks.
name: submission
on:
  pull_request:
    paths: ["leaderboard/**"]
permissions:
  contents: read
jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install .
      # The checkout is the pull request merged into its base, so its first parent is that base.
      - run: bash .ci/verify-submission HEAD^ | tee -a "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        with:
          name: records
          path: leaderboard/*/*.verified.json
