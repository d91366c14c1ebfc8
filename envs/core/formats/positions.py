"""What all games' positions share. A position is a whole game as readable, JSON-ready data."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import Field

from vexzoo.envs.common.validation import Model, between, find, require
from vexzoo.envs.core.rules.cards import move_all, pick_at_random, shuffle_into
from vexzoo.envs.core.spec.records import MAX_PLAYERS, GameConfig, GameState, Ints

POSITION_FORMAT = 1

Seat = Annotated[int, between(0, MAX_PLAYERS - 1)]


class GamePosition(Model):
    """The keys of every position. One that is written by hand may leave them all out."""

    format: str | None = None
    format_version: int | None = None
    rules: dict[str, Any] | None = None
    generator: Annotated[str, Field(pattern=r"^[0-9a-fA-F]{16}$")] | None = None
    steps: Annotated[int, between(0, 1_000_000)] = 0
    first_player: Seat = 0
    player: Seat = 0
    ending: str | None = None
    winners: list[Seat] = Field(default_factory=list)


def require_seat(config: GameConfig, what: str, seat: int) -> int:
    require(0 <= seat < config.num_players, f"{what}: there is no seat {seat}")
    return seat


def require_each_seat(config: GameConfig, what: str, entries: Sequence[object]) -> None:
    require(
        len(entries) == config.num_players,
        f"{what}: give one entry for each of the {config.num_players} seats, not {len(entries)}",
    )


def named_counts(counts: Ints, names: Sequence[str]) -> list[str]:
    """A row of counts as a list that names each card."""
    held = itertools.compress(range(len(names)), counts)
    return [names[kind] for kind in held for _ in range(counts[kind])]


def pile_names(pile: Ints, size: int, names: Sequence[str]) -> list[str]:
    """A face-down pile as a list of names, the top card first."""
    return [names[kind] for kind in reversed(pile[:size].tolist())]


class Box:
    """The cards that a position has not placed yet, so that it places each exactly once."""

    def __init__(self, what: str, names: Sequence[str], counts: Mapping[int, int] | Ints) -> None:
        self._what, self._names = what, names
        self._left: Any = [int(counts[kind]) for kind in range(len(names))]

    def take(self, name: str) -> int:
        """Take one card out, and return its kind."""
        kind = find(self._what, name, self._names)
        require(self._left[kind] > 0, f"the game has fewer of the {self._what} {name!r}")
        self._left[kind] -= 1
        return kind

    def take_into(self, counts: Ints, names: Sequence[str]) -> None:
        for name in names:
            counts[self.take(name)] += 1

    def take_any(self, state: GameState) -> int:
        """Take one card out at random, and return its kind."""
        cards = sum(self._left)
        require(cards > 0, f"no {self._what} is left to deal")
        kind = pick_at_random(state, self._left, cards)
        self._left[kind] -= 1
        return kind

    def empty_into(self, counts: Ints) -> None:
        move_all(self._left, counts, len(self._names))

    def fill_pile(self, state: GameState, pile: Ints, top: Sequence[int]) -> int:
        """Stack kinds already taken, the top one first, on the rest shuffled. Return the size."""
        size = shuffle_into(state, pile, self._left, len(self._names))
        pile[size : size + len(top)] = top[::-1]
        return size + len(top)
