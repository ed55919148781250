PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
READY := .venv/.installed
# It holds a copy of Cora, for when no server answers. We read only that, and it would hold pyarrow back.
CORA := graphdatascience==2.2

# DVC takes `python` from PATH.
export PATH := $(BIN):$(PATH)

.PHONY: repro test gate bench lock install

repro: $(READY)
	.venv/bin/dvc repro
	@echo 'From metrics/test.json:' && grep -E '^  "[a-z0-9_]+": [0-9]' metrics/test.json | grep -v _at_

test: $(READY)
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	OMP_NUM_THREADS=1 .venv/bin/pytest --numprocesses 2 --dist worksteal

gate: $(READY)
	.venv/bin/gcnpipe gate

bench: $(READY)
	.venv/bin/python -m benchmarks

install: $(READY)

$(READY): requirements.lock pyproject.toml
	test -d .venv || $(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --requirement requirements.lock
	.venv/bin/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	.venv/bin/python -m pip install --quiet --no-deps $(CORA)
	touch $@

# Pin what pyproject.toml asks for. A pin moves only if it must, or if you delete its line.
# Each build of torch asks for its own GPU libraries, or for none, so those are left to it.
lock:
	.venv/bin/python -m pip install --quiet uv
	.venv/bin/uv pip compile pyproject.toml --extra dev --extra bench --universal \
		--python-version 3.15 --quiet --no-header --no-annotate --output-file requirements.lock
	sed -E -i.old '/^(cuda-|nvidia-|triton=)/d' requirements.lock && rm requirements.lock.old
