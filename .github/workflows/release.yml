name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  version:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Check that the tag is the crate's version
        run: grep --fixed-strings --line-regexp "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml

  test:
    needs: version
    uses: ./.github/workflows/test.yml

  build:
    needs: version
    strategy:
      matrix:
        include:
          - { system: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { system: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { system: macos-latest, target: aarch64-apple-darwin }
          - { system: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      # On Linux this builds in a manylinux container, so the binary also runs with an old glibc.
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --out dist
      - name: Install the wheel, and compare a report with the script's
        run: |
          python -m pip install dist/*.whl
          diff --strip-trailing-cr <(pystats testdata/dumps/3.12 | sed '$d') <(sed '$d' testdata/expected/3.12.md)
      - name: Pack the wheel's binary
        run: |
          python -m zipfile --extract dist/*.whl wheel
          name=pystats-$GITHUB_REF_NAME-$TARGET
          mkdir "$name"
          cp wheel/*.data/scripts/pystats* README.md CHANGELOG.md docs/pystats.1 "$name"
          if [[ $RUNNER_OS == Windows ]]; then
            python -m zipfile --create "dist/$name.zip" "$name"
          else
            chmod +x "$name/pystats"
            tar -czf "dist/$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  draft:
    needs: [test, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - name: Draft the release
        run: |
          (cd dist && sha256sum -- *) > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag \
            --title "$GITHUB_REF_NAME" --notes "CHANGELOG.md says what is new." dist/* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
