import os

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


@pytest.fixture(scope="session", autouse=True)
def _games_folder(tmp_path_factory):
    """A table saves its games by default, and must not do so in the user's own folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VEXZOO_GAMES_DIR", str(tmp_path_factory.mktemp("games")))
        yield
