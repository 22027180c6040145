# Each target sets up what it needs, in .tools/ and .venv/, from pinned versions.

PYTHON ?= python3
INSTALL := $(PYTHON) -B -m tools.install
UV := UV_CACHE_DIR="$${UV_CACHE_DIR:-.tools/cache}" .tools/bin/uv
BIN := .venv/bin
# Each file's tests stay on one worker, for they share displays and models that are slow to start.
PARALLEL := --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

.PHONY: demo test lint bench scorecard evaluate data cuda setup wheel pins
.NOTPARALLEL:

demo:
	@$(INSTALL)
	$(BIN)/hemiface demo $(ARGS)

test: setup
	$(BIN)/python -m pytest $(PARALLEL) $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup
	$(BIN)/python -m tools.bench $(ARGS)

scorecard: setup
	$(BIN)/python -m tools.scorecard $(ARGS)

evaluate: setup
	$(BIN)/python -m tools.evaluate $(ARGS)

data:
	@$(INSTALL) data
	$(BIN)/python -m tools.data

cuda:
	@$(INSTALL) cuda

setup:
	@$(INSTALL) dev

wheel:
	@$(INSTALL) --uv
	$(UV) build --wheel

pins:
	@$(INSTALL) --uv
	$(UV) pip compile --quiet pyproject.toml --group dev --universal --python-version 3.11 \
		--no-header --no-annotate --output-file requirements/dev.txt
