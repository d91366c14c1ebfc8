"""Which runs may be pooled as the training seeds of one method."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from vexzoo.envs.common.reading import read_any_json
from vexzoo.envs.common.validation import quoted, require

RUN_FILE = "run.json"
_MAY_DIFFER = "seed", "workers", "threads", "device", "checkpoints", "eval_games", "final_games"


def read_run(folder: Path) -> dict[str, Any]:
    """A run's record, as far as all its format versions agree."""
    record: dict[str, Any] = read_any_json(folder / RUN_FILE, "run")
    kinds = {"rules": dict, "settings": dict, "curve": list}
    require(
        isinstance(record, dict) and all(isinstance(record.get(k), v) for k, v in kinds.items()),
        f"{folder / RUN_FILE} is not a vexzoo run",
    )
    return record


def require_one_method(paths: Sequence[Path]) -> None:
    """Refuse runs that are unfinished or unlike. Paths that are no runs are not looked at."""
    runs = [path for path in paths if os.path.isfile(path / RUN_FILE)]  # noqa: PTH113  (never raises)
    methods = []
    for run in runs if len(runs) > 1 else ():
        record = read_run(run)
        require(
            record.get("results") is not None,
            f"{run} stopped at step {record.get('steps') or 0}, so it is no seed of its method: "
            "resume it, or leave it out",
        )
        facts = {"command": record.get("command"), "set": record["rules"].get("set_hash")}
        methods.append(facts | record["rules"].get("options", {}) | record["settings"])
    keys = [key for key in (methods or [{}])[0] if key not in _MAY_DIFFER]
    for key in (key for key in keys if all(key in method for method in methods)):
        values = [method[key] for method in methods]
        commonest = max(values, key=values.count)  # taken for the one that was meant
        for run, value in zip(runs, values, strict=True):
            require(
                value == commonest,
                f"{run} has {key}={quoted(value)} and {runs[values.index(commonest)]} has "
                f"{quoted(commonest)}, so they are not seeds of one method",
            )
