PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo quick test lint schemas

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/decloak demo

quick: install
	$(BIN)/pytest -m "not service and not slow"

test: install
	$(BIN)/pytest

schemas: install
	$(BIN)/python -m decloak.schemas docs/schemas

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
