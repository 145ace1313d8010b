name: Wheels

on:
  workflow_dispatch:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  wheels:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash -el {0}
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-file: environment.yml
      - name: Build and try the wheels
        run: |
          # The Linux container sees this machine's files under /host.
          export CIBW_ENVIRONMENT_LINUX="CMAKE_PREFIX_PATH=/host$CONDA_PREFIX LD_LIBRARY_PATH=/host$CONDA_PREFIX/lib"
          pip install cibuildwheel
          python -m cibuildwheel --output-dir dist
      - uses: actions/upload-artifact@v4
        with:
          name: wheels-${{ matrix.os }}
          path: dist/*.whl
