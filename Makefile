PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready

.PHONY: demo test lint test-sarif test-engines test-action test-managers docs bench

demo: $(READY)
	@$(BIN)/python examples/demo.py

# More workers than cores, since many tests wait out a timeout.
test: $(READY)
	$(BIN)/pytest -n 6 --dist worksteal

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test-sarif: $(READY) .tools/sarif/node_modules
	$(BIN)/pytest -m multitool

test-engines: $(READY)
	bash tests/engines/install.sh
	$(BIN)/pytest -m engines

test-action: $(READY)
	bash tests/github/install.sh
	$(BIN)/pytest -m linters

test-managers: $(READY) .tools/hooks/node_modules
	$(BIN)/pytest -m managers

docs: $(READY)
	$(BIN)/python scripts/generate_docs.py

bench: $(READY)
	$(BIN)/python -m benchmarks.speed

$(READY): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

.tools/sarif/node_modules:
	npm install --prefix .tools/sarif --no-package-lock --no-audit --no-fund @microsoft/sarif-multitool@5.7.0

.tools/hooks/node_modules:
	npm install --prefix .tools/hooks --no-package-lock --no-audit --no-fund --ignore-scripts \
		husky@9.1.7 lefthook@2.3.3
