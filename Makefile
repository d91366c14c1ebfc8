# Each target sets up what it needs in .venv. PYTHON must be 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: train test lint links

train: $(INSTALLED)
	$(BIN)/vexzoo train verflixxt

test: $(INSTALLED)
	$(BIN)/pytest -n auto --dist loadgroup

lint: $(INSTALLED) links
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p vexzoo
	$(BIN)/mypy examples
	PYTHONPATH=build/links $(BIN)/lint-imports

# mypy and the import check cannot follow setuptools' package-dir, so links mirror it.
links:
	@mkdir -p build/links/vexzoo
	@find build/links/vexzoo -maxdepth 1 -type l ! -exec test -e {} \; -delete
	@for path in app/* envs agents benchmarks training; do \
		link=build/links/vexzoo/$$(basename $$path); \
		test -L $$link -o $$path = app/__pycache__ || ln -s ../../../$$path $$link; \
	done

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "vexzoo needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e ".[train,dev]"
	touch $@
