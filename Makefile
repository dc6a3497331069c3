PYTHON ?= python3
BIN := .venv/bin
# A file stays with one worker, which builds its fixtures once.
PYTEST := OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --dist loadfile

.PHONY: run test lint

run: .venv/run.stamp
	$(BIN)/gclass

# A test in a browser often waits, so those get more workers than two cores; the others would slow.
test: .venv/dev.stamp
	$(PYTEST) --numprocesses auto --maxprocesses 4 --ignore tests/browser
	$(PYTEST) --numprocesses 3 tests/browser

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/run.stamp: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev.stamp: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ .venv/run.stamp
