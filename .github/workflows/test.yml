name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    # Its image has conda, a C++ compiler and Chrome.
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - name: Keep the toolchain
        uses: actions/cache@v5
        with:
          path: ~/.cache/remat/env
          key: toolchain-${{ runner.os }}-${{ hashFiles('environment.yml') }}
      - name: Keep the Python environments
        uses: actions/cache@v5
        with:
          path: ~/.cache/remat/python-*
          key: python-${{ runner.os }}-${{ hashFiles('python/environment*.yml') }}
      - name: Keep compiled and linted files
        uses: actions/cache@v5
        with:
          path: |
            ~/.cache/ccache
            ~/.cache/remat/tidy
          key: results-${{ runner.os }}-${{ github.sha }}
          restore-keys: results-${{ runner.os }}-
      - run: .ci/run
