name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - {runner: ubuntu-latest, target: x86_64-unknown-linux-gnu, flag: --tuned}
          - {runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, flag: --tuned}
          - {runner: macos-latest, target: aarch64-apple-darwin}
          - {runner: macos-latest, target: x86_64-apple-darwin}
          - {runner: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe}
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      SUFFIX: ${{ matrix.suffix }}
      FLAG: ${{ matrix.flag }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - if: matrix.flag == '--tuned'
        run: rustup component add llvm-tools
      - shell: bash
        run: |
          rustup target add "$TARGET"
          scripts/release ${FLAG:+"$FLAG"} "$TARGET"
          tar -czf "pyamlfix-$TARGET.tar.gz" -C "target/$TARGET/release" "pyamlfix$SUFFIX"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: pyamlfix-*.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum pyamlfix-*.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes pyamlfix-*.tar.gz SHA256SUMS
