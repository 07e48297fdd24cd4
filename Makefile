PYTHON ?= python3.11
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --editable
CATALOG := portal/locale/ja/LC_MESSAGES/django.po

.PHONY: demo test lint benchmarks messages

demo: .venv/installed
	$(BIN)/formalrun serve --demo $(if $(PORT),--port $(PORT))

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadscope

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run

benchmarks: .venv/installed-dev
	$(BIN)/python -m benchmarks

# Needs GNU gettext.
messages: .venv/installed-dev
	$(BIN)/python manage.py makemessages --locale ja --no-location --no-obsolete --no-wrap \
		--extension html,txt,py --ignore tests --ignore examples --ignore 'formalrun-*'

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# Installing also compiles the translations.
.venv/installed: pyproject.toml constraints.txt $(wildcard $(CATALOG)) | $(BIN)/pip
	@echo "Installing into .venv; the first time takes a few minutes."
	$(INSTALL) .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt $(wildcard $(CATALOG)) | $(BIN)/pip
	@echo "Installing into .venv; the first time takes a few minutes."
	$(INSTALL) '.[dev]'
	touch $@ .venv/installed
