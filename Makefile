# The first of these that is Python 3.11 or later. `make PYTHON=…` names another.
PYTHON ?= $(shell for name in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$name && break; done)
BIN := .venv/bin
# Most of the libraries' modules are never imported, and Python compiles the others on first use.
INSTALL := $(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest
PROCESSES ?= 2
IN_PARALLEL := --numprocesses $(PROCESSES) --dist loadgroup
# With QUERIES=FOLDER, test-postgresql repeats only enough of `test` to send every query.
NOTED := $(if $(QUERIES),--queries=$(QUERIES))
CATALOG := portal/locale/ja/LC_MESSAGES/django.po

.PHONY: demo check test test-postgresql test-models faults lint benchmarks ratios messages

demo: .venv/installed
	$(BIN)/formalrun serve --demo $(if $(PORT),--port $(PORT))

# Lint, and the tests that need no site.
check: lint
	$(PYTEST) $(IN_PARALLEL) tests/scoring tests/tasks tests/files tests/test_conformance.py \
		tests/test_offered_names.py tests/test_translations.py

test: .venv/installed-dev
	$(PYTEST) $(IN_PARALLEL) $(NOTED) -m 'not faults and not models and not postgresql'

test-postgresql: .venv/installed-dev
	FORMALRUN_TEST_POSTGRESQL=1 $(PYTEST) $(IN_PARALLEL) $(NOTED) \
		-m '(database or site) and not faults and not models' tests/portal tests/site/test_serving.py \
		tests/browser/test_assessing.py tests/browser/test_campaign.py \
		--ignore tests/portal/cli/test_submit.py --ignore tests/portal/ops/backups/test_commands.py \
		--ignore tests/portal/external/test_leaks.py

# Installs PyTorch, and downloads two small models from Hugging Face.
test-models: .venv/installed-models
	OMP_NUM_THREADS=1 $(PYTEST) -m models tests/portal/external/test_bertscore.py \
		tests/portal/cli/test_assess_real_model.py

faults: .venv/installed-dev
	$(PYTEST) -m faults tests/deploy tests/faults

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run

benchmarks: .venv/installed-dev
	$(BIN)/python -m benchmarks

ratios: .venv/installed-dev
	$(BIN)/python -m benchmarks.ratios

# Needs GNU gettext.
messages: .venv/installed-dev
	$(BIN)/python manage.py makemessages --locale ja --no-location --no-obsolete --no-wrap \
		--extension html,txt,py --ignore tests --ignore examples --ignore 'formalrun-*'

$(BIN)/pip:
	$(or $(PYTHON),$(error formalrun needs Python 3.11 or later, and none was found. \
		Install one, or name it: make PYTHON=/path/to/python)) -m venv .venv

# Installing also compiles the translations.
.venv/installed: pyproject.toml constraints.txt $(wildcard $(CATALOG)) | $(BIN)/pip
	@echo "Installing into .venv; the first time takes a few minutes."
	$(INSTALL) .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt $(wildcard $(CATALOG)) | $(BIN)/pip
	@echo "Installing into .venv; the first time takes a few minutes."
	$(INSTALL) '.[dev]'
	touch $@ .venv/installed

.venv/installed-models: pyproject.toml constraints.txt | .venv/installed-dev
	$(INSTALL) '.[bertscore]'
	touch $@
