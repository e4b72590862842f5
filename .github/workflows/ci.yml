name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04
    # NVIDIA's NVML and Prometheus come from Debian's packages.
    container:
      image: rust:1.95-bookworm
      options: --init
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Install what the image lacks
        run: |
          rustup component add clippy rustfmt
          apt-get -qq update
          apt-get -qq install --no-install-recommends python3-venv
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run
