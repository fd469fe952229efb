# Each target builds what it needs in $(VENV), at the versions of constraints.txt.
# Another interpreter: make test PYTHON=python3.13 VENV=/tmp/venv313
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test bench lint constraints
.PRECIOUS: $(VENV)/.has-%
.NOTPARALLEL:

demo: $(VENV)/.has-demo
	$(BIN)/dawnpost demo $(ARGS)

test: $(VENV)/.has-test
	$(BIN)/python -m pytest -q -n auto $(ARGS)

# ARGS narrows the speed rows, and leaves out those of cost.
bench: $(VENV)/.has-test
	$(BIN)/python -m benchmarks.speed $(ARGS); missed=$$?; $(if $(ARGS),,$(BIN)/python -m benchmarks.cost &&) exit $$missed

# mypy reads the types of the extras' libraries too.
lint: $(VENV)/.has-test $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# One file for every system and every Python from 3.11 on. Pins stay as they are unless ARGS=--upgrade.
constraints: | $(BIN)/pip
	$(BIN)/python -m pip install -q uv
	$(BIN)/uv pip compile -q pyproject.toml --all-extras --universal --python $(BIN)/python --python-version 3.11 \
		--no-header --no-annotate -o constraints.txt $(ARGS)

$(VENV)/.has-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/python -m pip install -q -c constraints.txt -e ".[$*]"
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "dawnpost needs Python 3.11 or newer. Name one: make PYTHON=python3.11 ...")'
	$(PYTHON) -m venv $(VENV)
