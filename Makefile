# Needs only Python 3.11+ and make. Each target builds the environment that it uses.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint reproduce pins bench test-oldest

demo: $(VENV)/.installed  ## Train five methods on the bundled digits, and draw their tables and plots
	$(BIN)/hashbench run quickstart

reproduce: $(VENV)/.installed  ## Every table and figure of both papers, into results/
	$(BIN)/hashbench reproduce --out results

test: $(VENV)/.installed-dev  ## The tests. Those on real data skip unless HASHBENCH_TEST_DATA is set
	HASHBENCH_OFFLINE=1 $(BIN)/pytest -n auto --dist worksteal

lint: $(VENV)/.installed-dev  ## Style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

pins: $(VENV)/.installed-dev  ## Refresh the pinned mAP values, after a change that is meant to move them
	$(BIN)/python -m tests.regression.pins

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "hashbench needs Python 3.11 or later. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@ $(VENV)/.installed
