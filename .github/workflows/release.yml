# A tag such as v0.1.0 publishes an archive for each system. A run by hand only builds and checks.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  archive:
    strategy:
      fail-fast: false
      matrix:
        include:
          # Built on Debian 12, the binary asks for no newer glibc than 2.36.
          - { runner: ubuntu-24.04, container: "rust:1.95-bookworm" }
          - { runner: ubuntu-24.04-arm, container: "rust:1.95-bookworm" }
          - { runner: macos-15 }
          - { runner: macos-15-intel }
          # A static C runtime spares users the Visual C++ redistributable.
          - { runner: windows-2025, rustflags: "-C target-feature=+crt-static" }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    env:
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: python3 deploy/archive.py
      - name: Install from the archive
        run: |
          checksum=$(echo dist/*.sha256)
          python3 tests/install.py --archive "${checksum%.sha256}"
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.runner }}
          path: dist/
          if-no-files-found: error

  git:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          # Cargo cannot fetch from a shallow clone.
          fetch-depth: 0
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: python3 tests/install.py --git release

  publish:
    if: github.event_name == 'push'
    needs: [archive, git]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          merge-multiple: true
      - name: Check the sums, which are missing if the tag is not the version
        run: sha256sum --check "scrubjay-${GITHUB_REF_NAME#v}"-*.sha256
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes scrubjay-*
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
