"""An arena's results as a matrix."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from vexzoo.envs.common.arrays import Array
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.validation import find, quoted, require

Row = Mapping[str, Any]
_NOT_ALL_PAIRS = "a lineup or a benchmark has no payoff matrix, as not every pair has met"


def payoff_matrix(results: Mapping[str, Any], setting: str | None = None) -> Array:
    """`[i, j]`: the win share of one entrant i against a table of entrant j.

    `results` are an arena's, and the entrants are in the order in which it got them. The diagonal
    holds the fair share. After a sweep, name the `setting`.
    """
    try:
        require("benchmark" not in results, _NOT_ALL_PAIRS)
        settings = list(dict.fromkeys(row["setting"] for row in results["matches"]))
        require(setting is not None or len(settings) == 1, f"name a setting: {', '.join(settings)}")
        name = settings[0 if setting is None else find("setting", setting, settings)]
        return payoffs_of([row for row in results["matches"] if row["setting"] == name])
    except (KeyError, TypeError, IndexError) as error:
        raise InputError(f"expected the results of an arena, not {quoted(results)}") from error


def payoffs_of(rows: Sequence[Row]) -> Array:
    """The payoff matrix of one setting's rows of `matches`."""
    shares = cross_table(rows, "share").clip(0, 1)  # without its luck a share can lie outside
    np.fill_diagonal(shares, rows[0]["fair"])
    return shares


def agents_of(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(row["agent"] for row in rows))


def cross_table(rows: Sequence[Row], key: str) -> Array:
    """`[i, j]`: a figure of one i against a table of j, with NaN on the diagonal."""
    agents = agents_of(rows)
    cells = np.full((len(agents), len(agents)), np.nan)
    for row in rows:
        opponent, *others = set(row["opponents"])
        require(not others and opponent in agents, _NOT_ALL_PAIRS)
        cells[agents.index(row["agent"]), agents.index(opponent)] = row[key]
    return cells
