name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  HASHBENCH_OFFLINE: "1"

jobs:
  check:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        include:
          - { python: "3.11", targets: lint demo docs test }
          - { python: "3.12", targets: "test EXTRAS=dev,neural HASHBENCH_TEST_MODELS=1" }
          - { python: "3.11", targets: test-oldest }
          - { python: "3.13", targets: test }
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: >-
          sudo apt-get update -qq && sudo apt-get install -y -qq --no-install-recommends texlive-latex-recommended
          texlive-latex-extra texlive-fonts-recommended texlive-plain-generic texlive-publishers
      - run: make ${{ matrix.targets }}
