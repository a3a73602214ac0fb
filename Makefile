PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
SHARED ?= ../shared

.PHONY: demo test test-long benchmark deb

demo: $(VENV)/.installed
	$(BIN)/tenkame demo $(ARGS)

test: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n 2 --dist worksteal -m "not live and not long"
	$(BIN)/pytest -n 2 --dist loadfile -m "live and not alone and not long"
	$(BIN)/pytest -m "alone and not long"

test-long: $(VENV)/.installed-dev
	TENKAME_SEQUENCES=2000 $(BIN)/pytest -n 2 tests/dashboard/test_any_game.py
	$(BIN)/pytest -m long

benchmark: $(VENV)/.installed
	$(BIN)/python -m benchmarks $(SHARED)/data
	$(BIN)/python -m benchmarks.video $(SHARED)/data
	$(BIN)/python -m benchmarks.leaks $(SHARED)/data
	$(BIN)/python -m benchmarks.dashboard

deb:
	$(PYTHON) scripts/build-deb.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ $(VENV)/.installed
