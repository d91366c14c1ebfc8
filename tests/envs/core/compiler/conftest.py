import pytest

from vexzoo.envs.core.compiler.jit import JIT_ENABLED


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    if not JIT_ENABLED:
        pytest.skip("needs the JIT")
    monkeypatch.setenv("VEXZOO_CACHE_DIR", str(tmp_path / "cache"))
