"""Prints pip constraints that hold each requirement at its lower bound, for `make test-lowest`.

Packages that are named as arguments keep their version from `constraints.txt`.
"""

import re
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def lower_bounds():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    groups = [project["dependencies"], *project["optional-dependencies"].values()]
    found = (re.match(r"([\w-]+)(?:\[.*\])?>=([\d.]+)", each) for group in groups for each in group)
    return dict(match.groups() for match in found if match)


def pinned_versions():
    lines = re.findall(r"^([\w-]+)==(\S+)", (ROOT / "constraints.txt").read_text(), re.MULTILINE)
    return {name.lower().replace("_", "-"): version for name, version in lines}


if __name__ == "__main__":
    kept = {name: pinned_versions()[name] for name in sys.argv[1:]}
    print(*(f"{name}=={version}" for name, version in (lower_bounds() | kept).items()), sep="\n")
