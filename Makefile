PYTHON ?= python3
NEWER_PYTHON ?= $(PYTHON)
BIN := .venv/bin
UV := $(BIN)/uv --quiet --no-python-downloads
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder
LOWEST_TESTS := $(patsubst %,tests/cli/test_%.py,serve evaluate import gate) tests/access/test_every_route.py::test_every_route_has_a_rule_and_every_rule_a_route

.PHONY: run test test-all test-lowest test-newest lint benchmarks

run: .venv/installed
	$(BIN)/agentgauge serve --demo $(ARGS)

test: .venv/installed-dev
	$(PYTEST) -m "not slow" $(ARGS)

# Also the tests that are marked as slow. pyproject.toml says which kinds those are.
test-all: .venv/installed-dev
	$(PYTEST) $(ARGS)

# uv compiles nothing as it installs, so without this each process would compile its imports again.
test-lowest test-newest: export PYTHONDONTWRITEBYTECODE :=

# Each dependency at the lowest version that pyproject.toml allows.
test-lowest: .venv/installed-dev
	$(UV) venv --clear --python $(BIN)/python .venv/lowest
	$(UV) pip install --python .venv/lowest --resolution lowest-direct --requirements pyproject.toml --extra all
	$(UV) pip install --python .venv/lowest --editable . pytest hypothesis
	.venv/lowest/bin/pytest --quiet $(LOWEST_TESTS)

# The collector on Python 3.12 or newer, with the versions of Mesa that need it.
test-newest: .venv/installed-dev
	$(UV) venv --clear --python $(NEWER_PYTHON) .venv/newest
	$(UV) pip install --python .venv/newest --editable ".[postgres]" pytest hypothesis networkx "mesa==3.5.*"
	.venv/newest/bin/pytest --quiet tests/client/test_mesa.py tests/client/test_endings.py -k "not light"
	$(UV) pip install --python .venv/newest "mesa>=4.0.0a0"
	.venv/newest/bin/pytest --quiet tests/client/test_mesa.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "AgentGauge needs Python 3.11 or newer. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	$(BIN)/python -m compileall -q app
	@touch $@ .venv/installed
