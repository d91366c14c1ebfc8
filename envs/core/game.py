"""The contract between a game's folder and the engine."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any

from vexzoo.envs.core import kernels
from vexzoo.envs.core.events import Happening
from vexzoo.envs.core.jit import implement
from vexzoo.envs.core.layout import Part
from vexzoo.envs.core.moves import Block
from vexzoo.envs.core.options import GameOptions
from vexzoo.envs.core.positions import GamePosition
from vexzoo.envs.core.records import GameConfig, GameState, Status
from vexzoo.envs.core.sets import GameSet

_KERNELS = ("reset", "legal", "step", "observe", "reveal", "redeal", "progress", "score")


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
    parts: Callable[[Any], Mapping[Any, Part]]  # (config): for each piece

    # Compiled; see `kernels`.
    reset: Callable[..., None]
    legal: Callable[..., None]
    step: Callable[..., None]
    observe: Callable[..., None]
    reveal: Callable[..., None]
    redeal: Callable[..., None]
    progress: Callable[..., float]
    score: Callable[..., float]

    write_position: Callable[[Any, Any, Any], dict[str, Any]]  # (state, config, cards)
    # (state, config, cards, position): fill in the state, or raise `InputError`
    read_position: Callable[[Any, Any, Any, Any], None]
    # (state, config, cards, move, index), for any action, legal or not; it tells no secret
    action_name: Callable[[Any, Any, Any, int, int], str]
    event_text: Callable[[Any, Any, Happening], str]  # (config, cards, event)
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
