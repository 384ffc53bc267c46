PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
INSTALL = $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test lint

demo: $(VENV)/installed
	@$(BIN)/genbioel link examples/abstract.txt

test: $(VENV)/installed-dev
	$(BIN)/pytest

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: setup.cfg constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

$(VENV)/installed-dev: setup.cfg constraints.txt | $(BIN)/python
	$(INSTALL) ".[dev,scispacy,spark,tagger,train]"
	@touch $@ $(VENV)/installed
