name: Release

# A tag such as v1.2.3 drafts a release with every download. Run by hand, it only keeps them as artifacts.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  version:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@v7
      - run: tools/check-version.sh "$TAG"
        env:
          TAG: ${{ github.ref_type == 'tag' && github.ref_name || '' }}

  web:
    needs: version
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - run: ./run build site command
      - name: Pack the site and the npm package
        run: |
          mkdir build/release
          tar -czf build/release/remat-site.tar.gz -C build site
          npm pack --pack-destination build/release
      - uses: actions/upload-artifact@v7
        with:
          name: release-web
          path: build/release
      # With the page's script and these headers, the wheels need no toolchain but a compiler.
      - uses: actions/upload-artifact@v7
        with:
          name: for-wheels
          path: |
            build/site/remat-plan.js
            build/toolchain/nlohmann_json
            build/toolchain/protozero

  command:
    needs: version
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v3
      - run: ./run release
      - uses: actions/upload-artifact@v7
        with:
          name: release-command-${{ matrix.runner }}
          path: build/release

  # Each runner builds for its own processor, as pyproject.toml says.
  wheels:
    needs: web
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          name: for-wheels
          path: build
      - uses: pypa/cibuildwheel@v3.4.1
        with:
          output-dir: build/release
      - uses: actions/upload-artifact@v7
        with:
          name: release-wheels-${{ matrix.runner }}
          path: build/release

  draft:
    if: github.ref_type == 'tag'
    needs: [web, command, wheels]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: release-*
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
