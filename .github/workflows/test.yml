name: Test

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
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      PYTHONUTF8: "1" # The tests read their samples with the default encoding.
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: cargo test --locked
      - run: python -m pip install 'pip>=25.1'
      - run: python -m pip install '.[train,notebook,ray,pettingzoo,sb3,torchrl,tensorboard]' --group dev
      - run: python -m pytest -q --numprocesses=auto --dist=loadfile
