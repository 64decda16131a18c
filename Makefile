PYTHON ?= python$(shell cat .python-version)
BENCHMARKS ?= startup installation path permutation early_stop null added_value autocox_genes autocox_cohorts stability controls simulations univariate explorer reading pairs pairs_null hybrid filters implications network_comparison interruptions features interfaces scale

# Inside the conda environment of environment.yml everything is installed already.
ifeq ($(notdir $(CONDA_PREFIX)),netsurv)
BIN := $(CONDA_PREFIX)/bin
INSTALLED :=
DEVELOPING :=
else
BIN := .venv/bin
INSTALLED := .venv/installed
DEVELOPING := .venv/developing
endif

PIP := $(BIN)/python -m pip
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadscope

.PHONY: install report reports test lint lab notebooks benchmarks

report: $(INSTALLED)
	$(BIN)/netsurv run parameters/breast.yaml

reports: $(INSTALLED)
	$(BIN)/netsurv run parameters/*.yaml

install: $(DEVELOPING)

test: lint
	$(PYTEST)
	$(PYTEST) --nbval-lax --nbval-current-env -W default notebooks

lint: $(DEVELOPING)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

lab: $(INSTALLED)
	$(BIN)/jupyter lab

notebooks: $(DEVELOPING)
	$(BIN)/python tools/refresh_notebooks.py notebooks/*.ipynb

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(PIP) install --quiet --editable ".[examples,cluster,lab]"
	touch $@

# Apart, because scikit-survival's ecos has no wheel for this Python, and needs a C compiler.
.venv/developing: .venv/installed
	$(PIP) install --quiet --editable ".[examples,cluster,lab,dev]"
	touch $@

benchmarks: $(DEVELOPING) .peers
	for name in $(BENCHMARKS); do $(BIN)/python -m benchmarks.$$name || failed=1; done; test -z "$$failed"

.peers:
	micromamba create --yes --quiet --prefix ./.peers --file benchmarks/peers/environment.yml
