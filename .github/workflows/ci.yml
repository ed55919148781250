name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container: python:3.15 # Debian, whose chromium .ci/run installs
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # the diffs read the base branch's metrics from git

      - name: Trust the checkout, which another user owns
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"

      - name: Install torch's CPU build, since the default one brings gigabytes of CUDA
        run: |
          python -m venv .venv
          .venv/bin/python -m pip install --quiet --no-deps "$(grep '^torch==' requirements.lock)" \
            --index-url https://download.pytorch.org/whl/cpu

      - name: Test and gate
        run: .ci/run

      - name: Compare with the base branch
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        shell: bash
        env:
          BASE: origin/${{ github.base_ref }}
        run: |
          .venv/bin/dvc metrics diff "$BASE" --md | tee -a "$GITHUB_STEP_SUMMARY"
          .venv/bin/gcnpipe compare "$BASE" | tee -a "$GITHUB_STEP_SUMMARY"
