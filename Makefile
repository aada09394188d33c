# Needs only Python 3.11+ and make. Each target builds the environment that it uses.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# The tests of neural methods and pretrained features skip without PyTorch: make test EXTRAS=dev,neural
EXTRAS ?= dev
DEVELOPING := $(VENV)/.installed-$(EXTRAS)

.PHONY: demo test unit lint reproduce leaderboard docs pins bench test-oldest

demo: $(VENV)/.installed  ## Train five methods on the bundled digits, and draw their tables and plots
	$(BIN)/hashbench run quickstart

reproduce: $(VENV)/.installed-faiss  ## Every paper's tables and figures, into results/
	$(BIN)/hashbench reproduce --out results

leaderboard: $(VENV)/.installed-neural,faiss  ## Every method on three datasets, into results/leaderboard
	$(BIN)/hashbench reproduce leaderboard --out results

docs: $(VENV)/.installed-docs  ## The manual as a site, in build/site. A broken link is an error
	rm -rf build/manual && mkdir -p build/manual
	cp -R README.md CHANGELOG.md LICENSE benchmarks configs docs examples results scripts build/manual
	rm -f build/manual/results/index.html  # `reproduce` writes it, and it would hide the README beside it
	$(BIN)/python -m mkdocs build --strict

test: $(DEVELOPING)  ## The tests. Those on real data skip unless HASHBENCH_TEST_DATA is set
	HASHBENCH_OFFLINE=1 $(BIN)/pytest -n auto --dist worksteal

unit: $(DEVELOPING)  ## The quick tests alone
	HASHBENCH_OFFLINE=1 $(BIN)/pytest -n auto --dist worksteal tests/unit

lint: $(DEVELOPING)  ## Style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

pins: $(VENV)/.installed-neural,faiss  ## Refresh the pinned mAP values, after a change that is meant to move them
	$(BIN)/hashbench run tests/regression/pins.yaml --out runs/pins > /dev/null
	-$(BIN)/hashbench compare tests/regression/pins.csv runs/pins
	cp runs/pins/results.csv tests/regression/pins.csv

test-oldest: $(DEVELOPING)  ## The tests, on the lowest versions that pyproject.toml admits
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(VENV)-oldest
	$(BIN)/uv pip install --quiet --python $(VENV)-oldest --resolution lowest-direct --editable '.[dev]'
	HASHBENCH_OFFLINE=1 $(VENV)-oldest/bin/pytest -n auto --dist worksteal

BENCHMARKS ?= runs commands scoring search importing originals neural neural_plain thh_literal hdmfh_literal prh scaling training streams reports growth

# The commit whose install is timed beside this one, by default release 0.2.0. For none: make bench EARLIER=
EARLIER ?= f1b7811
EARLIER_PYTHON := $(if $(EARLIER),$(VENV)-$(EARLIER)/bin/python)

bench: $(DEVELOPING) $(EARLIER_PYTHON:%/bin/python=%/.installed)  ## Speed and memory. Choose with: make bench BENCHMARKS=scoring
	for name in $(BENCHMARKS); do \
	  HASHBENCH_OFFLINE=1 HASHBENCH_EARLIER=$(EARLIER_PYTHON) $(BIN)/python benchmarks/$$name.py || exit; \
	done

$(VENV)-%/.installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet 'git+file://$(CURDIR)@$*'
	@touch $@

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "hashbench needs Python 3.11 or later. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@ $(VENV)/.installed
