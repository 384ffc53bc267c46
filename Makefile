PYTHON ?= python3
VENV ?= .venv
CONSTRAINTS ?= constraints.txt
BIN = $(VENV)/bin
INSTALL = $(BIN)/python -m pip install --quiet --constraint $(CONSTRAINTS) --editable

.PHONY: demo test test-oldest lint

demo: $(VENV)/installed
	@$(BIN)/genbioel link examples/note.txt

test: $(VENV)/installed-dev
	$(BIN)/pytest

# The tests on the oldest releases that setup.cfg allows. It installs several GB, so CI leaves it out.
test-oldest:
	$(MAKE) test VENV=.venv-oldest CONSTRAINTS=constraints-oldest.txt

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: setup.cfg $(CONSTRAINTS) | $(BIN)/python
	$(INSTALL) .
	@touch $@

$(VENV)/installed-dev: setup.cfg $(CONSTRAINTS) | $(BIN)/python
	$(INSTALL) ".[dev,scispacy,spark,tagger,train]"
	@touch $@ $(VENV)/installed
