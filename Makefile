# Each target sets up what it needs, in .tools/ and .venv/, from pinned versions.

PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin

.PHONY: demo test lint setup system wheel pins bench evaluate

demo: setup system
	$(BIN)/hemiface demo $(ARGS)

test: setup
	@$(BIN)/python tools/system_check.py --tests
	$(BIN)/python -m pytest $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup system
	$(BIN)/python -m tools.bench $(ARGS)

evaluate: setup system
	$(BIN)/python -m tools.evaluate $(ARGS)

wheel: $(UV)
	$(UV) build --wheel

pins: $(UV)
	$(UV) pip compile --quiet pyproject.toml --group dev --universal --python-version 3.11 \
		--no-header --no-annotate --output-file requirements/dev.txt

setup: .venv/installed

system: setup
	@$(BIN)/python tools/system_check.py

# uv takes a Python 3.11 or 3.12 that is on the machine, or else downloads one.
.venv/installed: $(UV) pyproject.toml requirements/dev.txt
	$(UV) venv --quiet --allow-existing --python ">=3.11,<3.13" .venv
	$(UV) pip install --quiet --python .venv --requirement requirements/dev.txt --editable .
	touch $@

$(UV): requirements/uv.txt
	@$(PYTHON) -m venv .tools || { echo "Python's venv module is missing. On Debian or Ubuntu: sudo apt-get install python3-venv"; exit 1; }
	.tools/bin/python -m pip install --quiet --requirement requirements/uv.txt
	touch $@
