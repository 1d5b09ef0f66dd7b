# Each target sets up what it needs: Python packages in .venv, servers in .local.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test faults lint servers kafka up down

demo: .venv/base.installed
	@$(BIN)/newsieve demo

test: servers
	$(BIN)/pytest

faults: servers
	$(BIN)/pytest --long tests/stream/faults tests/ops/test_triton_changes.py

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p newsieve
	$(BIN)/lint-imports

# A server that cannot be had is no failure here: its tests are skipped, and named.
servers: .venv/dev.installed
	@ops/kafka/fetch.sh || echo "Going on without Apache Kafka."
	@ops/triton/install.sh || echo "Going on without Triton."
	@ops/prometheus/install.sh || echo "Going on without Prometheus."

kafka:
	@ops/kafka/run.sh

# Triton takes a GPU if there is one, and needs torch for that and for the full bundle.
up: .venv/$(if $(shell command -v nvidia-smi)$(filter full,$(NEWSIEVE_BUNDLE)),dev,triton).installed
	@ops/stack.sh up

down:
	@ops/stack.sh down

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else \
		"newsieve needs Python 3.11 or later. Name one, as in: make demo PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/base.installed: pyproject.toml | $(BIN)/pip
	@echo "Installing newsieve in .venv (once)..."
	@$(INSTALL) --editable .
	@touch $@

.venv/triton.installed: pyproject.toml | $(BIN)/pip
	@echo "Installing newsieve and the Triton client in .venv (once)..."
	@$(INSTALL) --editable '.[triton]'
	@touch $@ .venv/base.installed

.venv/dev.installed: pyproject.toml | $(BIN)/pip
	@echo "Installing newsieve, torch and the test tools in .venv (once; several GB)..."
	@$(INSTALL) --no-compile --editable '.[dev]'
	@touch $@ .venv/base.installed .venv/triton.installed
