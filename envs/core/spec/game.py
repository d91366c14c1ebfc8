"""The contract between a game and the engine."""

import functools
import inspect
import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Any

from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.importing import import_object
from vexzoo.envs.common.validation import (
    checked_path,
    folded,
    quoted,
    require,
    require_distinct,
    unknown,
)
from vexzoo.envs.core.compiler.jit import JIT_ENABLED, implement
from vexzoo.envs.core.compiler.strict import refuse_negative_indices
from vexzoo.envs.core.formats.generating import Draws
from vexzoo.envs.core.formats.positions import GamePosition
from vexzoo.envs.core.formats.record_data import RecordPosition
from vexzoo.envs.core.formats.sets import SET_FORMAT, GameSet
from vexzoo.envs.core.rules.events import Event
from vexzoo.envs.core.spec import defaults, kernels
from vexzoo.envs.core.spec.actions import Block
from vexzoo.envs.core.spec.observation import ObservationField
from vexzoo.envs.core.spec.options import GameOptions
from vexzoo.envs.core.spec.records import MAX_PLAYERS, GameConfig, GameState, Status
from vexzoo.envs.core.spec.traits import Traits

NAME_PATTERN = r"[A-Za-z0-9_][A-Za-z0-9_-]{0,63}"  # names go into env ids and folder names

DEFAULT_SET = "default"  # the name of every game's `default_set`

_KERNELS = (
    "reset",
    "legal",
    "step",
    "privileged_state",
    "redeal",
    "potential",
    "score",
    "adjudicate",
    "reshuffle",
)
_DERIVED: Any = None  # a keyword that is left out, which `Game` then fills in


@dataclass(frozen=True, kw_only=True)
class Heuristic:
    """A game's rules of thumb, for the agents `heuristic` and `search`. Both are compiled."""

    version: int  # rises whenever a choice changes
    # (state, config, legal_actions): one of two or more, from what the seat to act knows
    choose: Callable[..., int]
    # (state, config, strengths): a logit per seat, whose softmax estimates the win shares
    estimate: Callable[..., None]
    # Rounds that the search plays before it calls `estimate`. A better estimate needs fewer.
    playout_rounds: int = 4


def _running_module() -> str | None:
    """The module whose top level is being run."""
    frame = inspect.currentframe()
    while frame is not None and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return None if frame is None else frame.f_globals.get("__name__")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Game:
    """All that the engine knows of a game. Below, `cards` is the game's loaded set.

    Make it at the top level of a module, where other processes can import it.
    """

    name: str
    title: str = _DERIVED
    version: int = 1  # rises with a change of the rules or the default set
    id_version: int = 0  # the N of `vexzoo/name-vN`; rises when the spaces' layout changes
    players: Sequence[int] = ()  # the player counts, the default one first, in place of `options`
    options: type[GameOptions] = _DERIVED
    # Options that cover each edition and player count; the contract suite plays them all.
    variants: Sequence[Mapping[str, Any]] = _DERIVED

    state: type[GameState]
    config: type[GameConfig] = GameConfig
    moves: type[IntEnum] | None = None  # in place of `blocks`, if each is one action
    endings: type[IntEnum] = defaults.Ending
    # Without events of its own, each move is one. Only its maker sees one that is not public.
    events: type[IntEnum] = defaults.EventKind
    public_moves: Iterable[int] = ()
    # By kind of event, which of the columns a, b, c and secret name a seat, for `recent_events`.
    # The number is how many values in a row belong to one seat: 1, or 3 for three pawns each.
    seat_columns: Mapping[Any, Mapping[str, int]] = field(default_factory=dict)
    # Events, such as a reshuffle, at which `redeal` forgets on purpose what a seat could count.
    forgets_at: Sequence[int] = ()
    # A game whose cards users cannot change needs none of these three.
    card_set: type[GameSet] = GameSet
    default_set: Path | None = None
    shipped_sets: Mapping[str, Path] = field(default_factory=dict)  # the other sets, by name
    # (draws): the keys of a set's file, for `card_set="generated:N"`
    generate_set: Callable[[Draws], dict[str, Any]] | None = None

    # (config, options, cards): fill in the config, or raise `InputError` if they do not fit
    configure: Callable[[Any, Any, Any], None] = _DERIVED
    # (config): for each kind of move, from 0 up
    blocks: Callable[[Any], Mapping[Any, Block]] = _DERIVED
    observation_fields: Callable[[Any], Mapping[Any, ObservationField]]  # (config)
    # (config): by field, the traits of its rows, or a pair of those of its rows and its columns
    traits: Callable[[Any], Mapping[Any, Traits | tuple[Traits, Traits]]] | None = None

    # Compiled; see `kernels`.
    reset: Callable[..., None]
    legal: Callable[..., None]
    step: Callable[..., None]
    observe: Callable[..., None]
    redeal: Callable[..., None]
    privileged_state: Callable[..., None] = defaults.no_secret_fields
    potential: Callable[..., float] = defaults.no_potential
    score: Callable[..., float] = defaults.one_for_a_win
    adjudicate: Callable[..., int] = kernels.highest_scores
    reshuffle: Callable[..., None] = kernels.shuffle_nothing

    # Without the next three a position is the record as data, and an edited one is read only with
    # `check_position`, (state, config), which raises `InputError` unless the rules can play it.
    position: type[GamePosition] = RecordPosition
    # (state, config, cards): JSON's own types, from `readable` copies of the two records
    write_position: Callable[[Any, Any, Any], dict[str, Any]] = _DERIVED
    # (state, config, cards, position): fill in the state, or raise `InputError`
    read_position: Callable[[Any, Any, Any, Any], None] = _DERIVED
    check_position: Callable[[Any, Any], None] | None = None
    # (state, config, cards, move, index), for any action, legal or not; it tells no secret
    action_name: Callable[[Any, Any, Any, int, int], str] = _DERIVED
    event_text: Callable[[Any, Any, Event], str] = _DERIVED  # (config, cards, event)
    # (state, config, cards, seat); all hands are open for the seat None
    text_view: Callable[[Any, Any, Any, int | None], str] = _DERIVED

    # For `observation="plain"`: its fields, (config), and the compiled code that writes them, like
    # `observe`. `state()` adds the secret ones of `observation_fields`, under their own numbers.
    plain_fields: Callable[[Any], Mapping[Any, ObservationField]] | None = None
    observe_plain: Callable[..., None] | None = None

    # For people who play. (state, config, cards, move, index): a legal action with what it costs
    # and pays, where `action_name` does not say so
    action_label: Callable[[Any, Any, Any, int, int], str] | None = None
    # (state, config, cards): why a game that its rules have ended is over, as a sentence
    ending_text: Callable[[Any, Any, Any], str] | None = None
    # (before, after), two states with the same seat to act: whether the action between them was
    # part of a longer move and showed nothing new, so that the table can let a person take it back
    move_goes_on: Callable[[Any, Any], bool] | None = None

    # These two may be import paths, "module:name", which are imported when they are first needed.
    heuristic: Heuristic | str | None = None
    picture: Callable[..., None] | str | None = None  # (canvas, box, scene); else the text view
    # For a player, in Markdown: the rules, or else the docstring of the state's module; and
    # (config, cards): the set in play. See `rules_text`.
    rules_page: Path | None = None
    set_text: Callable[[Any, Any], str] | None = None

    _module: str | None = field(default_factory=_running_module, init=False)

    def __post_init__(self) -> None:
        require(
            isinstance(self.name, str) and re.fullmatch(NAME_PATTERN, self.name),
            f"a game's name is up to 64 letters, digits, _ and -, not {quoted(self.name)}",
        )
        require(
            self.default_set is not None or (self.card_set is GameSet and not self.shipped_sets),
            f"{self.name} has a card_set, so it needs a default_set",
        )
        require(self.default_set or not self.generate_set, f"{self.name} needs a default_set")
        for name in self.shipped_sets:
            require(
                isinstance(name, str) and re.fullmatch(NAME_PATTERN, name),
                f"a set's name is up to 64 letters, digits, _ and -, not {quoted(name)}",
            )
        require_distinct("set", [DEFAULT_SET, *self.shipped_sets])
        require(
            (self.plain_fields is None) == (self.observe_plain is None),
            f"{self.name} needs both plain_fields and observe_plain, or neither",
        )
        self._derive_what_is_left_out()
        for key in (*_KERNELS, "observe"):
            function = getattr(self, key)
            is_compiled = hasattr(function, "py_func") if JIT_ENABLED else callable(function)
            require(is_compiled, f"{self.name}: its {key} must be a function marked @compiled")
        given = {getattr(kernels, key): getattr(self, key) for key in _KERNELS}
        if self.events is defaults.EventKind:
            given[kernels.step] = defaults.reporting_moves(self.step, tuple(self.public_moves))
        given[kernels.observe_default] = self.observe
        given[kernels.observe_plain] = self.observe_plain or kernels.observe_nothing
        for kernel, function in given.items():
            implement(kernel, self.state, function)
        refuse_negative_indices(*given.values())

    def _derive_what_is_left_out(self) -> None:
        derived, values, name = defaults.Derived(self), vars(self), self.name
        # A copy by `dataclasses.replace` brings the original's derived functions along.
        left_out = {
            key
            for key in vars(defaults.Derived)
            if not key.startswith("_")
            and (values[key] is None or type(getattr(values[key], "__self__", 0)) is type(derived))
        }
        require(self.moves or "blocks" not in left_out, f"{name} needs moves, or blocks")
        require(self.players or self.options, f"{name} needs players, or options")
        require(
            isinstance(self.players, Sequence)
            and all(type(count) is int and 2 <= count <= MAX_PLAYERS for count in self.players),
            f"{name}: players is a list of counts from 2 to {MAX_PLAYERS}, as in [3, 4, 5]",
        )
        is_derived = {"write_position" in left_out, "read_position" in left_out}
        require(
            is_derived == {self.position is RecordPosition},
            f"{name} needs all of position, write_position and read_position, or none",
        )
        require(
            self.check_position is None or self.position is RecordPosition,
            f"{name} has a read_position, so check its positions there",
        )
        require(
            not self.public_moves or self.events is defaults.EventKind,
            f"{name} has events of its own, so report its public moves in step",
        )
        values |= {key: getattr(derived, key) for key in left_out}
        values["public_moves"] = tuple(self.public_moves)
        values["title"] = self.title or name.replace("_", " ").title()
        values["options"] = self.options or defaults.options_for(tuple(self.players))
        values["variants"] = self.variants or [{"num_players": n} for n in self.players] or ({},)

    def __repr__(self) -> str:
        return f"<Game {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return import_object, (self.require_import_path(), "game")

    def __deepcopy__(self, memo: dict[int, Any]) -> "Game":
        return self

    @property
    def import_path(self) -> str | None:
        """`module:NAME`, if the module that made the game keeps it under a name."""
        names = getattr(sys.modules.get(self._module or ""), "__dict__", {})
        return next((f"{self._module}:{k}" for k, v in list(names.items()) if v is self), None)

    def require_import_path(self) -> str:
        if (path := self.import_path) is None:
            raise InputError(f"other processes cannot find {self.name}: make it in a module")
        return path

    @property
    def is_built_in(self) -> bool:
        return (self._module or "").startswith("vexzoo.")

    @property
    def env_id(self) -> str:
        return env_id(self.name, self.id_version)

    @functools.cached_property
    def ending_names(self) -> dict[int, str]:
        endings = [Status.TRUNCATED, Status.FORFEIT, *self.endings]
        return {ending.value: ending.name.lower() for ending in endings}

    @property
    def sets(self) -> dict[str, Path]:
        """The file of each set that comes with the game, by name, starting with the default."""
        if self.default_set is None:
            return {}
        return {DEFAULT_SET: self.default_set, **self.shipped_sets}

    def shipped_set(self, name: str) -> Path | None:
        """The file of the set that comes with the game under this name, however it is spelt."""
        return {folded(each): path for each, path in self.sets.items()}.get(folded(name))

    def find_set(self, card_set: str) -> Path:
        """The file that the option `card_set` means: the one at that path, or a shipped set's."""
        require(self.sets, f"{self.name} has no sets, so it takes no card_set")
        path = checked_path("the set", card_set)
        if not os.path.isfile(path):  # noqa: PTH113  (Path's raises on odd names)
            if (shipped := self.shipped_set(card_set)) is not None:
                return shipped
            if re.fullmatch(NAME_PATTERN, card_set) and not os.path.lexists(path):
                problem = unknown(f"set of {self.name}", card_set, self.sets)
                generated = ", generated:N" if self.generate_set else ""
                raise InputError(f"{problem}{generated}, or the path of a file")
        return path

    def generated_set(self, number: int) -> dict[str, Any]:
        """What the file of that generated set holds."""
        if self.generate_set is None:
            raise InputError(f"{self.name} has no generated sets")
        header = {"format_version": SET_FORMAT, "game": self.name}
        return header | self.generate_set(Draws(self.name, number))

    @property
    def observations(self) -> tuple[str, ...]:
        """The values that its option `observation` takes."""
        return ("default",) if self.plain_fields is None else ("default", "plain")

    @property
    def has_heuristic(self) -> bool:
        return self.heuristic is not None

    def load_heuristic(self) -> Heuristic:
        require(self.has_heuristic, f"{self.name} has no heuristic")
        found = self.heuristic
        if isinstance(found, str):
            found = import_object(found, "heuristic")
        if not isinstance(found, Heuristic):
            raise InputError(f"the heuristic of {self.name} is not a Heuristic: {quoted(found)}")
        refuse_negative_indices(found.choose, found.estimate)
        return found

    def load_picture(self) -> Callable[..., None] | None:
        if isinstance(self.picture, str):
            draw: Callable[..., None] = import_object(self.picture, "picture")
            return draw
        return self.picture

    def require_options(self, names: Iterable[str]) -> None:
        """Refuse a name that is none of the game's options."""
        for name in names:
            if name not in self.options.model_fields:
                raise unknown(f"option of {self.name}", name, self.options.model_fields)


def env_id(name: str, id_version: int = 0) -> str:
    """The id in PettingZoo's and Gymnasium's registries."""
    return f"vexzoo/{name}-v{id_version}"
