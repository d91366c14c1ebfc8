import gc
import os
import random

# Tests run side by side, so libraries' own threads would only get in each other's way.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--shuffle", type=int, metavar="SEED", help="run the tests in a random order")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: left out of `make test`, and run by `make test-all`")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """A file's tests stay together, or its shared fixtures would be built again and again."""
    if (seed := config.getoption("shuffle")) is not None:
        chance = random.Random(seed)
        chance.shuffle(items)
        rank_of_file = {item.path: chance.random() for item in items}
        items.sort(key=lambda item: rank_of_file[item.path])


def pytest_collection_finish():
    gc.freeze()  # or each full garbage collection walks through all of torch and every test


@pytest.fixture(scope="session", autouse=True)
def _games_folder(tmp_path_factory):
    """A table saves its games by default, and must not do so in the user's own folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VEXZOO_GAMES_DIR", str(tmp_path_factory.mktemp("games")))
        yield
