"""What a game gets for the parts that its author leaves out, derived from its record and enums."""

import functools
import itertools
from collections.abc import Callable, Mapping
from enum import IntEnum
from typing import Annotated, Any

import numpy as np
import pydantic
from numpy.lib.recfunctions import structured_to_unstructured

from vexzoo.envs.common.validation import require
from vexzoo.envs.core.compiler.jit import compiled, entry
from vexzoo.envs.core.formats.record_data import (
    RecordPosition,
    checksum_of,
    fill,
    own_fields,
    to_data,
)
from vexzoo.envs.core.rules.chance import random_bits
from vexzoo.envs.core.rules.events import HIDDEN, Event, Log, report_secret
from vexzoo.envs.core.rules.seats import agent_name, everyone, includes, only
from vexzoo.envs.core.rules.words import status_line
from vexzoo.envs.core.spec import kernels
from vexzoo.envs.core.spec.actions import Block, action_of, decode
from vexzoo.envs.core.spec.observation import ObservationField
from vexzoo.envs.core.spec.options import GameOptions, MaxSteps
from vexzoo.envs.core.spec.records import (
    FINISHED,
    MAX_FIELDS,
    NOBODY,
    Array,
    Floats,
    GameConfig,
    GameState,
    Player,
    as_bytes,
    dtype_of,
    new_records,
)

_MAX_STEPS = 5000
_SPAN = 1000.0  # of scores or potentials whose game does not say how far apart they can be
_REDEALS_A_VIEW = 1024  # an entry that 1 in 100 redeals changes is missed once in 30,000 views


class Ending(IntEnum):
    FINISHED = FINISHED


class EventKind(IntEnum):
    MOVED = 0  # secret: the action


class SecretField(IntEnum):
    RECORD = MAX_FIELDS - 1


@functools.cache
def options_for(players: tuple[int, ...]) -> type[GameOptions]:
    """The options that all games have, for these player counts. The first is the default."""

    def allowed(count: int) -> int:
        require(count in players, f"should be one of {sorted(players)}, not {count}")
        return count

    class Options(GameOptions):
        num_players: Annotated[int, pydantic.AfterValidator(allowed)] = pydantic.Field(
            players[0], description=", ".join(map(str, sorted(players)))
        )
        max_steps: MaxSteps = _MAX_STEPS

        def __reduce__(self) -> tuple[Any, ...]:  # pickle cannot find this class by its name
            return _unpickled_options, (players, self.model_dump(exclude_unset=True))

    return Options


def _unpickled_options(players: tuple[int, ...], values: dict[str, Any]) -> GameOptions:
    return options_for(players)(**values)


@compiled
def no_potential(state: GameState, config: GameConfig, seat: int) -> float:
    """Not the score, which may depend on secrets that a shaped reward would give away."""
    return 0.0


@compiled
def one_for_a_win(state: GameState, config: GameConfig, seat: int) -> float:
    return 1.0 if includes(state.winners, seat) else 0.0


@compiled
def no_secret_fields(state: GameState, config: GameConfig, seat: int, out: Floats) -> None:
    """The engine writes the whole record instead: see `flattened`."""


def flattened(states: Array) -> Array:
    """[game, number]: all the numbers of each record, but for its generator."""
    numbers: Array = structured_to_unstructured(states, np.float32)
    return numbers[:, 2:]  # after the field that names the record, and the generator


def record_field(state: type) -> dict[SecretField, ObservationField]:
    size = flattened(new_records(state)).shape[1]
    meaning = "each number of the state's record in order, from `player` on"
    return {SecretField.RECORD: ObservationField(size, meaning, -np.inf, np.inf, secret=True)}


def complete_config(config: GameConfig, potential: object, score: object) -> None:
    """Fill in the scales that `configure` has left at zero."""
    config.potential_scale = config.potential_scale or 1.0
    if not config.potential_span and not config.score_span:
        config.score_span = 1.0 if score is one_for_a_win else _SPAN
    if not config.potential_span and potential is not no_potential:
        config.potential_span = config.score_span


@functools.cache
def reporting_moves(step: Callable[..., None], public_moves: tuple[int, ...]) -> Any:
    """`step`, after an event that tells the move to its maker, and to all if it is public."""
    public = sum(1 << move for move in set(public_moves))

    @compiled
    def report_and_step(
        state: GameState, config: GameConfig, move: int, index: int, log: Log
    ) -> None:
        audience = everyone(config) if includes(public, move) else only(state.player)
        report_secret(log, EventKind.MOVED, state.player, action_of(config, move, index), audience)
        step(state, config, move, index, log)

    return report_and_step


@entry
def _redeal_each(states: Array, configs: Array, seat: int) -> None:
    for row in range(len(states)):
        states[row].generator = np.uint64(row)
        states[row].generator = random_bits(states[row])
        kernels.redeal(states[row], configs[0], seat)


def _alone(declaration: type, record: Any) -> Array:
    return np.frombuffer(bytearray(record.tobytes()), dtype_of(declaration))


def _words(name: str) -> str:
    return name.lower().replace("_", " ")


def _phrase(data: Any) -> str:
    if isinstance(data, dict):
        return "(" + ", ".join(f"{key} {_phrase(item)}" for key, item in data.items()) + ")"
    if isinstance(data, list):
        runs = [(item, len(list(run))) for item, run in itertools.groupby(map(_phrase, data))]
        items = (
            f"{item} ×{count}" if count > 3 else " ".join([item] * count) for item, count in runs
        )
        return f"[{' '.join(items)}]"
    return ("yes" if data else "no") if isinstance(data, bool) else str(data)


class Derived:
    """The plain Python functions of a `Game`, each under the name of its keyword."""

    def __init__(self, game: Any) -> None:
        self._game = game

    def configure(self, config: GameConfig, options: GameOptions, cards: object) -> None:
        pass

    def blocks(self, config: GameConfig) -> Mapping[Any, Block]:
        return {move: Block(1, _words(move.name)) for move in self._game.moves}

    def action_name(self, state: Any, config: Any, cards: object, move: int, index: int) -> str:
        kind, block = next(pair for pair in self._game.blocks(config).items() if pair[0] == move)
        return _words(kind.name) if block.count == 1 else f"{_words(kind.name)} {index}"

    def event_text(self, config: GameConfig, cards: object, event: Event) -> str:
        who = "" if event.seat == NOBODY else f"{agent_name(event.seat)}: "
        if self._game.events is EventKind:
            if event.secret == HIDDEN:
                return f"{who}a hidden move"
            return who + self.action_name(None, config, cards, *decode(config, event.secret))
        seat_columns, words = self._game.seat_columns.get(event.kind, {}), []
        for column in Event._fields[2:]:
            value = getattr(event, column)
            if seat_columns.get(column) == 1 and value >= 0:
                words.append(agent_name(value))
            else:
                words.append("?" if column == "secret" and value == HIDDEN else str(value))
        while words and words[-1] == "0":
            words.pop()
        return who + " ".join([_words(self._game.events(event.kind).name), *words])

    def text_view(self, state: Any, config: Any, cards: object, seat: int | None) -> str:
        """The text is made from redeals, so it shows no secret. What they vary is left open."""
        game = self._game
        copies = new_records(game.state, 1 if seat is None else _REDEALS_A_VIEW)
        rows, unknown = as_bytes(copies), new_records(game.state)
        rows[:] = np.frombuffer(state.tobytes(), np.uint8)
        if seat is not None:
            _redeal_each(copies, _alone(game.config, config), int(seat))
            as_bytes(unknown)[0] = (rows != rows[0]).any(axis=0)
        data = to_data(game.state, copies[0], unknown[0], seats=config.num_players)
        by_seat = [name for name, (_, axes) in own_fields(game.state).items() if Player in axes[:1]]
        lines = [f"{_words(name)}: {_phrase(data[name])}" for name in data if name not in by_seat]
        for who in map(agent_name, range(config.num_players if by_seat else 0)):
            facts = (f"{_words(name)} {_phrase(data[name][who])}" for name in by_seat)
            lines.append(f"{who}: {', '.join(facts)}")
        return "\n".join([*lines, status_line(state, config, "move")])

    def write_position(self, state: Any, config: Any, cards: object) -> dict[str, Any]:
        game, seats = self._game, int(config.num_players)
        data = to_data(game.state, state, new_records(game.state)[0], seats=seats)
        rules = to_data(game.config, config, new_records(game.config)[0])
        shared = [int(state[name]) for name in ("player", "first_player", "ending", "winners")]
        return {"state": data, "checksum": checksum_of(data, shared, rules, seats)}

    def read_position(self, state: Any, config: Any, cards: Any, position: RecordPosition) -> None:
        game, states = self._game, _alone(self._game.state, state)
        fill(game.state, states[0, ...], position.state, "state")
        for name in own_fields(game.state):
            state[name] = states[0][name]
        if game.check_position is not None:
            game.check_position(state, config)
            return
        # Compiled code checks no bounds, and the record does not say which values are safe.
        require(
            position.checksum == self.write_position(state, config, cards)["checksum"],
            f"{game.name} reads only unchanged positions that it wrote: "
            "to edit or write one, give its Game a check_position",
        )
