PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
READY := .venv/.installed

# DVC takes `python` from PATH.
export PATH := $(BIN):$(PATH)

.PHONY: repro test gate bench lock install

repro: $(READY)
	.venv/bin/dvc repro
	.venv/bin/python -m json.tool --no-ensure-ascii metrics/test.json

test: $(READY)
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/pytest --numprocesses 2 --dist loadscope

gate: $(READY)
	.venv/bin/gcnpipe gate

bench: $(READY)
	.venv/bin/python -m benchmarks.speed

install: $(READY)

$(READY): requirements.lock pyproject.toml
	test -d .venv || $(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --requirement requirements.lock
	.venv/bin/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@
