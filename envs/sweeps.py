"""Sweeps: many tables of one game. A table is a choice of the options, with its set of cards."""

import bisect
import itertools
import math
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from vexzoo.envs.common.validation import plain, quoted, require
from vexzoo.envs.core.formats.generating import SPLITS, generated_name, generated_number
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.options import HOUSEKEEPING
from vexzoo.envs.core.spec.records import Array

MOST_VALUES = 100_000  # of one option
_MOST_GRIDS = 100
_MOST_SHAPES = 1000  # tables that differ in more than their generated set; all are made at once
_RECENT_TABLES = 64
_RANGE = re.compile(r"generated:\s*([0-9]{1,18})\s*-\s*([0-9]{1,18})\s*", re.IGNORECASE)

SweepLike = Mapping[str, Any] | Sequence[Mapping[str, Any]]


def is_range(card_set: Any) -> bool:
    return isinstance(card_set, str) and bool(_RANGE.fullmatch(card_set))


def grids_of(sweep: Any) -> list[dict[str, Any]] | None:
    """A sweep as plain data, or None if nothing is swept."""
    if sweep is None:
        return None
    grids = sweep if isinstance(sweep, list | tuple) else [sweep]
    require(
        0 < len(grids) <= _MOST_GRIDS and all(isinstance(grid, Mapping) for grid in grids),
        f"sweep is a dict of lists, or a list of at most {_MOST_GRIDS} such, not {quoted(sweep)}",
    )
    listed = [{name: _listed(values) for name, values in grid.items()} for grid in grids]
    return listed if any(listed) else None


def _listed(values: Any) -> Any:
    return list(values[: MOST_VALUES + 1]) if isinstance(values, range) else plain(values)


def swept_values(game: Game, grid: Any, options: Mapping[str, Any]) -> dict[str, list[Any]]:
    """The values of each swept option. A range such as "generated:0-999" stands for its sets."""
    require(isinstance(grid, Mapping), f"sweep is a dict of lists, not {quoted(grid)}")
    game.require_options(grid)
    swept = {}
    for name, given in grid.items():
        require(name not in options, f"the option {name} is both fixed and swept")
        values = _listed(given)
        if name == "card_set" and (is_range(values) or isinstance(values, list)):
            named = map(_sets_in, values if isinstance(values, list) else [values])
            values = list(itertools.islice(itertools.chain(*named), MOST_VALUES + 1))
        require(
            isinstance(values, list) and values and len(set(map(str, values))) == len(values),
            f"sweep {name} over a list of different values, not {quoted(given)}",
        )
        require(len(values) <= MOST_VALUES, f"sweep {name} over at most {MOST_VALUES:,} values")
        swept[name] = values
    return swept


def _sets_in(card_set: Any) -> Any:
    if not (found := is_range(card_set) and _RANGE.fullmatch(card_set)):
        return [card_set]
    first, last, test = int(found[1]), int(found[2]), SPLITS["test"]
    require(first <= last, f"the range {card_set} is empty: give its lower end first")
    require(
        (first in test and last in test) or last < test.start or first >= test.stop,
        f"the range {card_set} runs into the test split, which is generated:{test[0]}-{test[-1]}: "
        "name those sets apart if you do mean them",
    )
    return map(generated_name, range(first, last + 1))


def _is_generated(card_set: Any) -> bool:
    return isinstance(card_set, str) and generated_number(card_set) is not None


class Sweep:
    """Numbered tables: all combinations of the values in each *grid*, a dict of lists.

    Each grid is drawn equally often, and so is each table within its grid.
    """

    def __init__(self, game: Game, options: Mapping[str, Any], sweep: SweepLike | None) -> None:
        self.game, self.options = game, dict(options)
        given = [swept_values(game, grid, options) for grid in grids_of(sweep) or [{}]]
        self._grids = [grid for index, grid in enumerate(given) if given.index(grid) == index]
        self._drawn = np.array([self._grids.index(grid) for grid in given])  # one may be repeated
        for name in {name for grid in self._grids for name in grid} & {*HOUSEKEEPING}:
            require(False, f"{name} is the same at all tables of a sweep: give it as an option")
        sizes = (math.prod(map(len, grid.values())) for grid in self._grids)
        self._starts = [0, *itertools.accumulate(sizes)]
        shapes = list(itertools.islice(self._shapes(), _MOST_SHAPES + 1))
        require(
            len(shapes) <= _MOST_SHAPES,
            f"a sweep has at most {_MOST_SHAPES:,} tables, if its generated sets count as one",
        )
        self._recent: dict[int, GameSpec] = {}
        # These keep users' sets as data, as a file may change, or be on another machine.
        self.shapes: dict[int, GameSpec] = {}
        for number in shapes:
            self.shapes[number] = self.table(number)

    @classmethod
    def of_one(cls, game_spec: GameSpec) -> "Sweep":
        sweep = cls.__new__(cls)
        sweep.game, sweep._grids, sweep._starts = game_spec.game, [{}], [0, 1]
        sweep.shapes, sweep._drawn = {0: game_spec}, np.zeros(1, np.int64)
        return sweep

    def _shapes(self) -> Any:
        """The tables' numbers, but of a grid's generated sets only the first: they are alike."""
        for grid, start in zip(self._grids, self._starts, strict=False):
            choices = []
            for name, values in grid.items():
                alike = [i for i, x in enumerate(values) if name == "card_set" and _is_generated(x)]
                choices.append(sorted({*range(len(values))} - {*alike[1:]}))
            for chosen in itertools.product(*choices):
                number = 0
                for index, values in zip(chosen, grid.values(), strict=True):
                    number = number * len(values) + index
                yield start + number

    def __len__(self) -> int:
        return self._starts[-1]

    def __deepcopy__(self, memo: dict[int, Any]) -> "Sweep":
        return self

    def choice(self, number: int) -> dict[str, Any]:
        """The swept options of a table."""
        index = bisect.bisect(self._starts, number) - 1
        rest = number - self._starts[index]
        chosen: dict[str, Any] = {}
        for name, values in reversed(self._grids[index].items()):
            rest, value = divmod(rest, len(values))
            chosen = {name: values[value], **chosen}
        return chosen

    def name(self, number: int) -> str:
        return (
            " ".join(f"{name}={value}" for name, value in self.choice(number).items()) or "default"
        )

    def table(self, number: int) -> GameSpec:
        if number in self.shapes:
            return self.shapes[number]
        if (made := self._recent.get(number)) is None:
            made = GameSpec.of(self.game, self.options | self.choice(number))
            self._recent = {**dict([*self._recent.items()][-_RECENT_TABLES:]), number: made}
        return made

    def draw(self, rng: np.random.Generator, count: int) -> Array:
        grids, starts = rng.choice(self._drawn, count), np.array(self._starts)
        numbers: Array = rng.integers(starts[grids], starts[grids + 1])
        return numbers

    def spread(self, most: int) -> list[int]:
        """The numbers of all tables, or of so many from all over each grid. The first is 0."""
        sizes = np.diff(self._starts)
        each = max(1, max(n for n in range(most + 1) if np.minimum(sizes, n).sum() <= most))
        names: dict[str, int] = {}
        for start, size in zip(self._starts, sizes.tolist(), strict=False):
            # A stride would always meet the same value of an inner option.
            picked = np.random.default_rng(0).choice(size - 1, min(size, each) - 1, replace=False)
            for number in [start, *(start + 1 + np.sort(picked)).tolist()]:
                names.setdefault(self.name(number), number)
        return list(names.values())

    def require_equal_spaces(self, reason: str) -> None:
        spaces = {n: (t.layout.observation_size, t.num_actions) for n, t in self.shapes.items()}
        fields = {n: (t.layout.slices, t.action_ranges) for n, t in self.shapes.items()}
        for number in self.shapes:
            require(
                fields[number] == fields[0],
                f"{reason}, but {self.name(0)} has {spaces[0]} floats and actions, and "
                f"{self.name(number)} has {spaces[number]} in other fields",
            )


def with_full_path(card_set: Any) -> Any:
    """A set, or a list of them, as a run stores it. A bare name is then a shipped set's."""
    if isinstance(card_set, list):
        return list(map(with_full_path, card_set))
    is_file = isinstance(card_set, str) and os.path.isfile(card_set)  # noqa: PTH113  (never raises)
    return str(Path(card_set).resolve()) if is_file else card_set
