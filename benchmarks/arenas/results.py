"""A row of results, and such rows as a matrix."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any

import numpy as np

from vexzoo.benchmarks.stats.intervals import WinShare
from vexzoo.envs.common.arrays import Array
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.validation import find, quoted, require

_NOT_ALL_PAIRS = "a lineup or a benchmark has no payoff matrix, as not every pair has met"


@dataclass(frozen=True, kw_only=True)
class MatchResult(WinShare):
    """One entrant's figures in one match. Older results lack those that have a default."""

    setting: str
    match: int
    agent: str
    label: str = ""
    opponents: list[str]
    opponent_labels: list[str] = field(default_factory=list)
    deals: int
    mean_score: float
    mean_steps: float
    truncated: int
    forfeits: int = 0
    opponent_forfeits: int = 0
    answers: int = 0
    bad_answers: int = 0
    first_error: str | None = None
    by_turn_order: list[float | None]
    by_seed: list[float] | None
    variance_ratio: float | None
    # Where the luck is taken out of `share`:
    plain_share: float | None = None
    plain_low: float | None = None
    plain_high: float | None = None
    variance_reduction: float | None = None

    def as_json(self) -> dict[str, Any]:
        unused = ("plain_", "variance_reduction") if self.plain_share is None else ()
        return {key: value for key, value in asdict(self).items() if not key.startswith(unused)}


def matches_in(results: Mapping[str, Any]) -> list[MatchResult]:
    """The rows of what `arena` or `bench` returned, in any release."""
    names = {each.name for each in fields(MatchResult)}
    return [MatchResult(**{k: row[k] for k in names & row.keys()}) for row in results["matches"]]


def payoff_matrix(results: Mapping[str, Any], setting: str | None = None) -> Array:
    """An arena's win shares as a matrix.

    Args:
        results: What `arena` returned.
        setting: After a sweep, the name of one of its settings.

    Returns:
        float64 `[entrants, entrants]`, in the order in which the arena got them. `[i, j]` is the
        win share of one i against a table of j, and the diagonal holds the fair share.
    """
    try:
        require("benchmark" not in results, _NOT_ALL_PAIRS)
        rows = matches_in(results)
        settings = list(dict.fromkeys(row.setting for row in rows))
        require(setting is not None or len(settings) == 1, f"name a setting: {', '.join(settings)}")
        name = settings[0 if setting is None else find("setting", setting, settings)]
        return payoffs_of([row for row in rows if row.setting == name])
    except (AttributeError, KeyError, TypeError, IndexError) as error:
        raise InputError(f"expected the results of an arena, not {quoted(results)}") from error


def payoffs_of(rows: Sequence[MatchResult]) -> Array:
    shares = cross_table(rows)[1][:, :, 0].clip(0, 1)  # without its luck a share can lie outside
    np.fill_diagonal(shares, rows[0].fair)
    return shares


def cross_table(rows: Sequence[MatchResult]) -> tuple[list[str], Array]:
    """The agents, and `[i, j]`: share, low and high of one i against a table of j, or NaN."""
    agents = list(dict.fromkeys(row.agent for row in rows))
    cells = np.full((len(agents), len(agents), 3), np.nan)
    for row in rows:
        opponent, *others = set(row.opponents)
        require(not others and opponent in agents, _NOT_ALL_PAIRS)
        cells[agents.index(row.agent), agents.index(opponent)] = row.share, row.low, row.high
    return agents, cells
