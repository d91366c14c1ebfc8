"""The package's metadata keeps up with its source."""

import tomllib

from packaging.version import Version

from tests.lowest_versions import ROOT, lower_bounds, pinned_versions


def test_every_package_goes_into_the_wheel():
    setuptools = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    found = {
        ".".join([package, *module.parent.relative_to(ROOT / folder).parts])
        for package, folder in setuptools["package-dir"].items()
        for module in (ROOT / folder).rglob("*.py")
    }
    assert found - {"vexzoo.benchmarks.studies"} == set(setuptools["packages"])


def test_every_requirement_has_a_tested_version_within_its_range():
    pinned = pinned_versions()
    for name, lowest in lower_bounds().items():
        assert Version(pinned[name]) >= Version(lowest), name
