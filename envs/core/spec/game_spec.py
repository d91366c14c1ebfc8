"""A game with its options and its set: all that stays the same from deal to deal."""

import functools
import itertools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces

from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.files import check_format, format_header
from vexzoo.envs.common.validation import find, quoted, require
from vexzoo.envs.core.formats.generating import generated_name, generated_number
from vexzoo.envs.core.formats.positions import POSITION_FORMAT, GamePosition, require_seat
from vexzoo.envs.core.formats.record_data import RecordPosition
from vexzoo.envs.core.formats.sets import GameSet
from vexzoo.envs.core.rules.events import Event
from vexzoo.envs.core.rules.seats import includes, only
from vexzoo.envs.core.spec import defaults
from vexzoo.envs.core.spec.actions import decode
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.core.spec.observation import Layout, ObservationField
from vexzoo.envs.core.spec.options import HOUSEKEEPING, GameOptions
from vexzoo.envs.core.spec.readable import readable
from vexzoo.envs.core.spec.records import (
    MAX_ACTIONS,
    MAX_FIELDS,
    MAX_MOVE_KINDS,
    MAX_PLAYERS,
    Array,
    Status,
    new_records,
)


class GameSpec:
    """Never changed once made, so envs, batches and agents share it."""

    def __init__(self, game: Game, options: GameOptions, cards: GameSet) -> None:
        self.game, self.options, self.cards = game, options, cards
        self.num_players = options.num_players
        self.configs = new_records(game.config)
        self.config = config = self.configs[0]
        config.num_players = options.num_players
        config.max_steps = options.max_steps
        config.plain = options.observation == "plain"
        config.shaped = options.reward == "shaped"
        config.pays_score = options.reward == "score"
        try:
            game.configure(config, options, cards)
        except InputError as error:
            raise InputError(f"{options.card_set or game.name}: {error}") from None
        defaults.complete_config(config, game.potential, game.score)

        self.blocks = dict(sorted(game.blocks(config).items()))
        self.layout = Layout(self._observation_fields())
        self._require_engine_limits()
        starts = [0, *itertools.accumulate(int(block.count) for block in self.blocks.values())]
        self.num_actions = starts[-1]
        self.action_ranges = {move: range(*starts[move : move + 2]) for move in self.blocks}
        require(
            max(self.num_actions, self.layout.state_size) <= MAX_ACTIONS,
            f"{options.card_set or game.name} needs over {MAX_ACTIONS:,} actions or floats: "
            "use fewer kinds",
        )
        config.first_action[: len(starts)] = starts
        for name, where in self.layout.slices.items():
            config.first_float[name] = where.start

    def _observation_fields(self) -> Mapping[Any, ObservationField]:
        game = self.game
        fields = dict(game.observation_fields(self.config))
        if game.privileged_state is defaults.no_secret_fields:
            require(
                not any(field.secret for field in fields.values()),
                f"{game.name} has secret fields, so it needs a privileged_state to write them",
            )
            fields |= defaults.record_field(game.state)
        if not self.config.plain:
            return fields
        if game.plain_fields is None:
            raise InputError(f"{game.name} has no plain observation: leave out observation='plain'")
        seen = {name: f for name, f in game.plain_fields(self.config).items() if not f.secret}
        secrets = {name: field for name, field in fields.items() if field.secret}
        require(
            seen.keys().isdisjoint(secrets),
            f"{game.name}: a plain field has the number of a secret field",
        )
        return seen | secrets

    def _require_engine_limits(self) -> None:
        """Refuse a declaration that would make compiled code index outside its rows."""
        moves, name = list(self.blocks), self.game.name
        require(
            2 <= self.num_players <= MAX_PLAYERS, f"{name}: a game has 2 to {MAX_PLAYERS} seats"
        )
        require(
            0 < len(moves) <= MAX_MOVE_KINDS and moves == list(range(len(moves))),
            f"{name}: give a block for each of 1 to {MAX_MOVE_KINDS} kinds of move, from 0 up",
        )
        require(
            all(0 <= field < MAX_FIELDS for field in self.layout.slices),
            f"{name}: number the observation's fields from 0 to {MAX_FIELDS - 1}",
        )
        require(all(ending > 0 for ending in self.game.endings), f"{name}: endings start at 1")

    @classmethod
    def of(cls, game: Game, options: Mapping[str, Any]) -> "GameSpec":
        game.require_options(options)
        checked = game.options.checked(options, f"options of {game.name}")
        if checked.card_set is None:
            return cls(game, checked, _shipped_cards(game, game.default_set))
        if (number := generated_number(checked.card_set)) is not None:
            return cls(game, checked, _generated_cards(game, number))
        path = game.find_set(checked.card_set)
        if path in game.sets.values():
            return cls(game, checked, _shipped_cards(game, path))
        return cls(game, checked, game.card_set.load(checked.card_set, game.name))

    def with_options(self, **changes: Any) -> "GameSpec":
        """The same game and set under other options."""
        options = self.game.options.checked(self.options.model_dump() | changes, "options")
        return GameSpec(self.game, options, self.cards)

    def __reduce__(self) -> tuple[Any, ...]:
        # The set travels as data, as its file may be gone or on another machine.
        return GameSpec, (self.game, self.options, self.cards)

    def __deepcopy__(self, memo: dict[int, Any]) -> "GameSpec":
        return self

    def observation_space(self) -> spaces.Dict:
        mask = spaces.Box(0, 1, (self.num_actions,), np.int8)
        observation = self.layout.box(self.layout.observation_size)
        return spaces.Dict({"observation": observation, "action_mask": mask})

    def action_space(self) -> "spaces.Discrete[np.int64]":
        return spaces.Discrete(self.num_actions)

    def state_space(self) -> spaces.Box:
        return self.layout.box(self.layout.state_size)

    def action_name(self, state: Any, action: int) -> str:
        move, index = decode(self.config, action)
        return self.game.action_name(state, self.config, self.cards, int(move), int(index))

    def event_text(self, event: Array) -> str:
        return self.game.event_text(self.config, self.cards, Event(*map(int, event)))

    @functools.cached_property
    def _set_hash(self) -> str:
        return self.cards.content_hash()

    @property
    def set_name(self) -> str | None:
        """The name under which these very cards come with the game, if they do."""
        return _shipped_name(self.game, self._set_hash)

    def identity(self) -> dict[str, Any]:
        """What a stored file says of its rules, under the key `rules`."""
        # For people, and to say what to import. `require_rules` does not compare it.
        path = None if self.game.is_built_in else self.game.import_path
        return {
            "game": self.game.name,
            **({} if path is None else {"import_path": path}),
            "version": self.game.version,
            "options": self.options.model_dump(mode="json", exclude={"card_set", "render_mode"}),
            "set_hash": self._set_hash,
        }

    def require_rules(self, stored: Any, source: str, for_policy: bool = False) -> None:
        """Refuse what was stored under other rules. The housekeeping options do not count."""
        ours = self.identity()
        readable = isinstance(stored, Mapping) and isinstance(stored.get("options"), Mapping)
        require(readable, f"{source} does not say which rules it is for")
        facts = [(key, stored.get(key), ours[key]) for key in ("game", "version")]
        for name, value in ours["options"].items():
            if name not in HOUSEKEEPING:
                # An option that is newer than the file was at its default.
                default = self.game.options.model_fields[name].default
                theirs = stored["options"].get(name, default)
                if not (for_policy and theirs is None and name in self.options.DRAWN_IF_NONE):
                    facts.append((name, theirs, value))
        for name, theirs, value in facts:
            require(theirs == value, f"{source} is for {name}={quoted(theirs)}, not {value!r}")
        if (theirs := stored.get("set_hash")) != self._set_hash:
            here = (
                f"the set {self.options.card_set}" if self.options.card_set else "the default set"
            )
            shipped = _shipped_name(self.game, theirs)
            remedy = (
                f"use card_set={shipped!r}"
                if shipped is not None
                else f"give card_set that set as it was then (set_hash={quoted(theirs)})"
            )
            raise InputError(f"{source} is for other cards than those in {here}: {remedy}")

    def require_observation(self, stored: Mapping[str, Any], source: str) -> None:
        """Refuse a file for the other observation. One that names none is for the default."""
        options, ours = stored.get("options"), self.options.observation
        theirs = options.get("observation", "default") if isinstance(options, Mapping) else ours
        require(theirs == ours, f"{source} is for observation={quoted(theirs)}, not {ours!r}")

    @functools.cached_property
    def _readable_config(self) -> Any:
        return readable(self.config)

    def write_position(self, record: Any) -> dict[str, Any]:
        state = readable(record)
        shared = {
            "rules": self.identity(),
            "generator": f"{state.generator:016x}",
            "steps": state.steps,
            "first_player": state.first_player,
            "player": state.player,
            "ending": self.game.ending_names.get(state.ending),
            "winners": [seat for seat in range(self.num_players) if includes(state.winners, seat)],
        }
        if self.game.position is RecordPosition:
            own = self.game.write_position(record, self.config, self.cards)
        else:
            own = self.game.write_position(state, self._readable_config, self.cards)
        return format_header("position", POSITION_FORMAT) | shared | own

    def read_position(self, data: Any, generator: int, replace_generator: bool) -> Array:
        """The position as one record. It gets `generator` if it has none, or if told to."""
        require(isinstance(data, Mapping), f"a position is a dict, not {quoted(data)}")
        if "format" in data or "format_version" in data:
            check_format(data, "position", POSITION_FORMAT, "the position")
        if "rules" in data:
            self.require_rules(data["rules"], "the position")
        position = self.game.position.checked(data, "the position")
        states = new_records(self.game.state)
        keeps_own = position.generator is not None and not replace_generator
        states[0].generator = int(str(position.generator), 16) if keeps_own else generator
        try:
            self._read_shared_keys(states[0], position)
            self.game.read_position(states[0], self.config, self.cards, position)
        except InputError as error:
            raise InputError(f"the position: {error}") from None
        return states

    def _read_shared_keys(self, state: Any, position: GamePosition) -> None:
        state.steps = position.steps
        state.player = require_seat(self.config, "player", position.player)
        state.first_player = require_seat(self.config, "first_player", position.first_player)
        for seat in position.winners:
            state.winners |= only(require_seat(self.config, "winners", seat))
        if position.ending is not None:
            endings = self.game.ending_names
            state.ending = list(endings)[find("ending", position.ending, list(endings.values()))]
        decided = state.ending not in (Status.RUNNING, Status.TRUNCATED)
        require(bool(position.winners) == decided, "a game has winners once it is decided")
        require(
            position.steps + (position.ending is None) <= self.options.max_steps,
            f"steps: {position.steps} leaves no room under max_steps={self.options.max_steps}",
        )


@functools.cache
def _shipped_cards(game: Game, path: Path | None) -> GameSet:
    return GameSet(game=game.name) if path is None else game.card_set.load(path, game.name)


@functools.lru_cache(maxsize=64)
def _generated_cards(game: Game, number: int) -> GameSet:
    return game.card_set.checked(game.generated_set(number), generated_name(number))


def _shipped_name(game: Game, set_hash: object) -> str | None:
    for name, path in game.sets.items():
        if _shipped_cards(game, path).content_hash() == set_hash:
            return name
    return None
