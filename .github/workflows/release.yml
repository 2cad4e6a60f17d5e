name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu with WebKitGTK 4.1, so that the package runs on the newer ones.
        os: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      CARGO_TARGET_DIR: target
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup default 1.95 && mkdir release
      - if: runner.os == 'Linux'
        run: cp "$(scripts/package)" release/
      - if: runner.os != 'Linux'
        run: cargo build --locked --release --workspace
      - name: Try the program on a built-in study
        run: |
          target/release/probe example pilot -o pilot.probe
          target/release/probe verify pilot.probe
          target/release/probe figure pilot.probe by-repo -o recall.pdf
      - name: Pack both programs
        run: |
          ending=""
          if [ "$RUNNER_OS" = Windows ]; then ending=.exe; fi
          mkdir probe-workbench
          cp "target/release/probe$ending" "target/release/probe-workbench$ending" LICENSE probe-workbench/
          cp src-tauri/crates/figures/fonts/LICENSE.md probe-workbench/LICENSE-font.md
          tar -czf "release/probe-workbench-$RUNNER_OS-$RUNNER_ARCH.tar.gz" probe-workbench
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: release/

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
