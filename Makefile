PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
export SECTORCAST_CACHE ?= $(CURDIR)/data/cache
export OPENBLAS_NUM_THREADS ?= 1
export OMP_WAIT_POLICY ?= passive

.PHONY: report test lint lab bench pins

# For example: make report ARGS="simulated-week --quick"
report: .venv/installed
	$(BIN)/sectorcast report $(ARGS)

test: .venv/installed
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy src

lab: .venv/installed
	$(BIN)/jupyter lab notebooks

bench: .venv/installed .venv-peers/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[bench]'
	$(BIN)/pip install --quiet --no-deps dysts==0.96 gluonts toolz  # gluonts asks for an older pandas than it needs here
	set -e; for benchmark in benchmarks/[a-z]*.py; do echo "== $$benchmark"; $(BIN)/python $$benchmark; done

pins: .venv/installed
	$(BIN)/pip list --format=freeze --exclude-editable --exclude pip > constraints.txt

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

.venv-peers/installed: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet --requirement $<
	touch $@
