name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest, ubuntu-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      # An absent directory selects the simulated field, so that no job downloads wells.
      WORKBOOK_DATA: ${{ github.workspace }}/build/no-wells
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7
      - run: uv run --extra teach pytest
      - name: Windows tour
        if: runner.os == 'Windows'
        run: uv run --extra teach python -m tools.windows_tour
