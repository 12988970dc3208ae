# A tag such as v0.1.0 makes a draft release with the wheel and a bundle for each system.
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
        # torch has no build for Intel Macs.
        system: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install the system libraries that go into the bundle
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          PYTHONPATH=app python -c '
          from earmark.gui.system import SOUND, WAYLAND, WIDGETS, X11
          print(*(WIDGETS | X11 | WAYLAND | SOUND).values())' | xargs sudo apt-get install -y
      - name: Install Earmark on a CPU-only torch
        run: |
          python -m pip install uv
          uv pip install --system --torch-backend cpu --editable '.[bundle]'
      - run: python packaging/bundle.py
      - name: Build the wheel
        if: runner.os == 'Linux'
        run: uv build --wheel
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: |
            dist/*.tar.gz
            dist/*.zip
            dist/*.whl
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
