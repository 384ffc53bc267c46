PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
INSTALL = $(BIN)/python -m pip install --quiet

.PHONY: demo test lint

demo: $(VENV)/installed
	@$(BIN)/genbioel link examples/note.txt

test: $(VENV)/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: setup.cfg | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

$(VENV)/installed-dev: setup.cfg | $(BIN)/python
	$(INSTALL) --editable ".[dev,spark,tagger,train]"
	$(INSTALL) --no-deps --ignore-requires-python scispacy==0.6.2
	@touch $@ $(VENV)/installed
