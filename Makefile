PYTHON ?= python3
BIN := .venv/bin
# Without compiled files, every process that a test or benchmark starts compiles agentix again.
unexport PYTHONDONTWRITEBYTECODE
HOSTS := @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4
MORE_HOSTS := @google/gemini-cli@0.72.0 opencode-ai@1.19.5

.PHONY: demo test lint generate bench fuzz hosts e2e

demo: .venv/.run
	$(BIN)/agentix demo

test: .venv/.test
	$(BIN)/python -m tests.postgres $(BIN)/python -m pytest -n 3 --dist worksteal

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

generate: .venv/.test
	$(BIN)/python -m tests.generate

bench: .venv/.test
	$(BIN)/python -m tests.benchmarks $(ONLY)

fuzz: .venv/.fuzz
	$(BIN)/python -m tests.fuzz $(ONLY)

# Real hosts for the end-to-end tests. Needs Node 20 or later.
hosts:
	npm install --no-audit --no-fund --prefix .hosts $(HOSTS)

e2e: .venv/.test
	npm install --no-audit --no-fund --prefix .hosts $(HOSTS) $(MORE_HOSTS)
	AGENTIX_TEST_ALL_HOSTS=1 $(BIN)/python -m pytest tests/e2e

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.test .venv/.lint .venv/.fuzz: .venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
