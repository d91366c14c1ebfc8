"""The contract between a game's folder and the engine."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any

from vexzoo.envs.core.compiler.jit import implement
from vexzoo.envs.core.formats.positions import GamePosition
from vexzoo.envs.core.formats.sets import GameSet
from vexzoo.envs.core.rules.events import Event
from vexzoo.envs.core.spec import kernels
from vexzoo.envs.core.spec.actions import Block
from vexzoo.envs.core.spec.observation import ObservationField
from vexzoo.envs.core.spec.options import GameOptions
from vexzoo.envs.core.spec.records import GameConfig, GameState, Status

_KERNELS = ("reset", "legal", "step", "observe", "privileged_state", "redeal", "potential", "score")


@dataclass(frozen=True, kw_only=True, eq=False)
class Game:
    """All that the engine knows of a game. Below, `cards` is the game's loaded set."""

    name: str
    title: str
    version: int  # rises with a change of the rules or the default set
    variants: Sequence[Mapping[str, Any]]  # options that cover each edition and player count

    state: type[GameState]
    config: type[GameConfig]
    options: type[GameOptions]
    card_set: type[GameSet]
    position: type[GamePosition]
    endings: type[IntEnum]
    events: type[IntEnum]
    default_set: Path

    # (config, options, cards): fill in the config, or raise `InputError` if they do not fit
    configure: Callable[[Any, Any, Any], None]
    blocks: Callable[[Any], Mapping[Any, Block]]  # (config): for each kind of move, from 0 up
    parts: Callable[[Any], Mapping[Any, ObservationField]]  # (config): for each piece

    # Compiled; see `kernels`.
    reset: Callable[..., None]
    legal: Callable[..., None]
    step: Callable[..., None]
    observe: Callable[..., None]
    privileged_state: Callable[..., None]
    redeal: Callable[..., None]
    potential: Callable[..., float]
    score: Callable[..., float]

    write_position: Callable[[Any, Any, Any], dict[str, Any]]  # (state, config, cards)
    # (state, config, cards, position): fill in the state, or raise `InputError`
    read_position: Callable[[Any, Any, Any, Any], None]
    # (state, config, cards, move, index), for any action, legal or not; it tells no secret
    action_name: Callable[[Any, Any, Any, int, int], str]
    event_text: Callable[[Any, Any, Event], str]  # (config, cards, event)
    # (state, config, cards, seat); all hands are open for the seat None
    text_view: Callable[[Any, Any, Any, int | None], str]

    def __post_init__(self) -> None:
        for kernel in _KERNELS:
            implement(getattr(kernels, kernel), self.state, getattr(self, kernel))

    @property
    def env_id(self) -> str:
        return env_id(self.name)

    @property
    def ending_names(self) -> dict[int, str]:
        endings = [Status.TRUNCATED, Status.FORFEIT, *self.endings]
        return {ending.value: ending.name.lower() for ending in endings}


def env_id(name: str) -> str:
    """The id in PettingZoo's and Gymnasium's registries. Its number names the spaces' layout."""
    return f"vexzoo/{name}-v0"
