# Each target sets up what it needs in .venv. PYTHON must be 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed-dev
PYTEST := $(BIN)/pytest -n auto --dist loadgroup $(if $(SHUFFLE),--shuffle $(SHUFFLE))
# Containers often set this, and then each process that a test starts compiles the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: train test test-all test-wheel test-lowest soak lint docs links

train: .venv/installed-train
	$(BIN)/vexzoo train verflixxt

# A cache of the tests' own, which each game's own process fills: the engine test relies on that.
test test-all test-wheel: export VEXZOO_CACHE_DIR := $(CURDIR)/build/test-cache

test: $(INSTALLED) links
	$(BIN)/python -m tests.warm_up
	$(PYTEST) -m "not slow"

test-all: test
	$(PYTEST) -m slow

test-wheel: $(INSTALLED)
	PYTHON=$(PYTHON) tests/try_install.sh wheel

# The tests with every requirement at its lower bound. KEEP=torch keeps a package at its tested
# version, and TESTS=tests/envs picks some tests. Those left out use PettingZoo's newer registry.
test-lowest: export VEXZOO_CACHE_DIR := $(CURDIR)/build/lowest-cache
test-lowest:
	$(PYTHON) -m venv --clear .venv-lowest
	$(PYTHON) -m tests.lowest_versions $(KEEP) >.venv-lowest/constraints.txt
	.venv-lowest/bin/pip install --quiet --no-compile -c .venv-lowest/constraints.txt -e ".[test]"
	.venv-lowest/bin/pytest --ignore tests/envs/test_registry.py \
		-k 'not pettingzoo_makes and not environments.md' $(or $(TESTS),-n auto --dist loadgroup)

# 10^9 random steps a game, with bounds checks on. GAMES=havic STEPS=1e7 plays fewer.
soak: $(INSTALLED)
	$(BIN)/python -m tests.soak --steps $(or $(STEPS),1e9) $(GAMES)

lint: $(INSTALLED) links
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p vexzoo
	$(BIN)/mypy examples
	PYTHONPATH=build/links $(BIN)/lint-imports

# The site, in build/site. A broken link or anchor, or a page that is not in the nav, fails it.
docs: $(INSTALLED) links
	$(BIN)/mkdocs build --strict

# mypy, Pyright and the import check cannot follow setuptools' package-dir, so links mirror it.
links:
	@mkdir -p build/links/vexzoo
	@find build/links/vexzoo -maxdepth 1 -type l ! -exec test -e {} \; -delete
	@for path in app/* envs agents benchmarks training; do \
		link=build/links/vexzoo/$$(basename $$path); \
		test -L $$link -o $$path = app/__pycache__ || ln -s ../../../$$path $$link; \
	done

.venv/installed-train $(INSTALLED): .venv/installed-%: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "vexzoo needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e ".[$*]"
	touch $@

# Other learning libraries, each in a venv of its own because their requirements clash.
# An example fails unless it has learnt.
LIBRARY_TESTS := test-rllib test-torchrl test-tianshou
.PHONY: test-libraries test-textarena $(LIBRARY_TESTS)

test-libraries: $(LIBRARY_TESTS) test-textarena

test-textarena: .venv-textarena/installed
	.venv-textarena/bin/python examples/libraries/textarena_loop.py

$(LIBRARY_TESTS): test-%: .venv-%/installed
	.venv-$*/bin/python examples/libraries/$*_ppo.py

.venv-%/installed: examples/libraries/requirements-%.txt pyproject.toml
	$(PYTHON) -m venv .venv-$*
	.venv-$*/bin/pip install --quiet --no-compile torch==2.13.0
	.venv-$*/bin/pip install --quiet --no-compile -r $< -e .
	touch $@
