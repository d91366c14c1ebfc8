"""Where in a game's own code an error arose, and how to get there again."""

import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any

import numpy as np

from vexzoo.envs.common.importing import package_of
from vexzoo.envs.core.compiler.owners import owner_of_value
from vexzoo.envs.core.rules.chance import seed_behind
from vexzoo.envs.core.spec import kernels
from vexzoo.envs.core.spec.actions import action_of
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import new_records

_OUR_RULES = "vexzoo.agents.heuristics."
_ENGINE = f"{_OUR_RULES}kernels"

_Route = tuple[int | bytes, tuple[int, ...]]  # from a seed or a state's bytes, by these actions


def _authors_frames(game: Game, error: BaseException) -> list[tuple[FrameType, int]]:
    """From the outermost to the innermost, each with its line."""
    modules = [game.state.__module__, game.step.__module__, game.import_path or ""]
    packages = {package_of(module) for module in modules} - {"vexzoo"}
    built_in = (f"vexzoo.envs.{game.name}.", _OUR_RULES)
    return [
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if (module := frame.f_globals.get("__name__", "")) != _ENGINE
        and (package_of(module) in packages or module.startswith(built_in))
    ]


def explained(game: Game, error: Exception) -> str:
    """The error, and then the lines of the game's own code that led to it."""
    lines = traceback.StackSummary.extract(iter(_authors_frames(game, error))).format()
    kind = "" if isinstance(error, AssertionError) else f"{type(error).__name__}: "
    return "".join([f"{kind}{error}\n", *lines]).rstrip()


class Routes:
    """Notes how each state was reached, while the rules run as plain Python."""

    def __init__(self, game: Game) -> None:
        self._game, self._routes = game, dict[bytes, _Route]()
        self._dtype = new_records(game.state).dtype
        self._under_way: _Route | None = None  # while a rule is changing a state
        owner = owner_of_value(new_records(game.state)[0])
        for kernel in (kernels.reset, kernels.step, kernels.redeal):
            functions = vars(kernel)["implementations"]
            functions[owner] = self._watching(kernel, functions[owner])

    def _key(self, state: Any) -> bytes:
        """Without what the engine changes between two calls of the rules."""
        copy = np.frombuffer(bytearray(state.tobytes()), self._dtype)
        copy["steps"] = copy["ending"] = copy["winners"] = 0
        return copy.tobytes()

    def _to(self, state: Any) -> _Route:
        return self._routes.get(self._key(state), (state.tobytes(), ()))

    def _watching(self, kernel: object, rule: Callable[..., None]) -> Callable[..., None]:
        def watched(state: Any, config: Any, *arguments: Any) -> None:
            start, actions = self._to(state)
            if kernel is kernels.reset:
                start, actions = seed_behind(int(state.generator)), ()
            elif kernel is kernels.step:
                actions += (int(action_of(config, *arguments[:2])),)
            self._under_way = start, actions
            rule(state, config, *arguments)
            if kernel is not kernels.redeal:
                self._routes.setdefault(self._key(state), self._under_way)
            self._under_way = None

        return watched

    def to_error(self, error: Exception) -> str:
        """Python statements that reach the state in which a rule raised this error."""
        frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
        values = [value for frame in frames for value in frame.f_locals.values()]
        states = [v for v in values if isinstance(v, np.void) and "player" in (v.dtype.names or ())]
        specs = [getattr(value, "game_spec", value) for value in values]
        specs = [spec for spec in specs if isinstance(spec, GameSpec)]
        if not specs or not (self._under_way or states):
            return ""
        spec, (start, actions) = specs[-1], self._under_way or self._to(states[0])
        options = spec.options.model_dump(mode="json", exclude_unset=True)
        if isinstance(start, bytes):
            position = spec.write_position(np.frombuffer(start, self._dtype)[0])
            reset = f"options={ {'position': position} }"
        else:
            reset = f"seed={start}"
        is_edited = self._game.sets and spec.set_name is None
        return (
            "\nTo get there, with NUMBA_DISABLE_JIT=1"
            + (f" and the set {spec.cards.model_dump(mode='json')}" if is_edited else "")
            + f":\n  env = envs.make({self._game.import_path!r}, **{options})"
            + f"\n  env.reset({reset})"
            + (f"\n  for action in {list(actions)}: env.step(action)" if actions else "")
        )
