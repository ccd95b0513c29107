PYTHON ?= python3
BIN := .venv/bin
export SECTORCAST_CACHE ?= $(CURDIR)/data/cache
export OPENBLAS_NUM_THREADS ?= 1
export OMP_WAIT_POLICY ?= passive

.PHONY: report test lint lab bench pins

# For example: make report ARGS="simulated-week --quick"
report: .venv/installed
	$(BIN)/sectorcast report $(ARGS)

test: .venv/installed
	$(BIN)/pytest $(ARGS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy src

lab: .venv/installed
	$(BIN)/jupyter lab notebooks

bench: .venv/installed .venv-peers/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[bench]'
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
