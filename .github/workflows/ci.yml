name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    container:
      image: debian:12
      # The sanitizers run under setarch, which Docker's default seccomp profile refuses.
      options: --init --security-opt seccomp=unconfined
    env:
      CCACHE_MAXSIZE: 1G
      # ccache, the Python environments, and the record of what clang-tidy has passed.
      CACHED: |
        ~/.cache/ccache
        ~/.cache/tokserve-*
    steps:
      # Without git, the checkout would be a plain folder, and .ci/run asks git for the files.
      - name: Install git
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends ca-certificates git zstd
          git config --global --add safe.directory "$GITHUB_WORKSPACE"

      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - id: caches
        uses: actions/cache/restore@v4
        with:
          path: ${{ env.CACHED }}
          key: debian-12-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: debian-12-

      - run: .ci/run

      # After a failure too, so that the run with the fix is quick.
      - if: ${{ !cancelled() && steps.caches.outcome == 'success' }}
        uses: actions/cache/save@v4
        with:
          path: ${{ env.CACHED }}
          key: ${{ steps.caches.outputs.cache-primary-key }}
