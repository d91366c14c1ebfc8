"""A game in text, so that any change of behaviour shows as a diff."""

import zlib
from typing import Any

import numpy as np

from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.making import make

_TOLD_IN_FULL = 60  # steps; of the rest, only a checksum is kept
_LONGEST = 400


def editions(game: Game) -> list[dict[str, Any]]:
    """The options that pick each edition, and each shipped set and expansion of a variant."""
    names = sorted({options["edition"] for options in game.variants if "edition" in options})
    picks = [{"edition": name} for name in names] or [{}]
    for options in game.variants:
        pick = {key: options[key] for key in ("edition", "card_set") if key in options}
        pick |= (expansions := game.options.expansions_in(options))
        if (expansions or pick.get("card_set") in game.shipped_sets) and pick not in picks:
            picks.append(pick)
    return picks


def transcript(game: str | Game, /, seed: int = 1, **options: Any) -> str:
    """Play one game of arbitrary moves, and return it as text with checksums of all observations.

    The text depends only on the game, the `seed` and the `options`, so store it as a regression
    test.
    """
    env = make(game, **{"reward": "shaped", "max_steps": _LONGEST, **options})
    env.reset(seed=seed)
    lines, checksum = [], 0
    for number, agent in enumerate(env.agent_iter()):
        seen, reward, terminated, truncated, _ = env.last()
        for array in (seen["observation"], seen["action_mask"], np.float32(reward)):
            checksum = zlib.crc32(array.tobytes(), checksum)
        if terminated or truncated:
            break
        legal = np.flatnonzero(seen["action_mask"])
        # Not NumPy's generator, whose streams may change from release to release.
        arbitrary = zlib.crc32(str((seed - 1) * _LONGEST + number).encode()) // 7
        action = int(legal[arbitrary % len(legal)])
        if number < _TOLD_IN_FULL:
            lines.append(f"{agent} [{len(legal)} legal] {env.action_name(action)} #{checksum:08x}")
        env.step(action)
    lines += ["", *map(env.event_text, env.history(None)[: 2 * _TOLD_IN_FULL])]
    lines += ["", env.text(), "", str(env.results())]
    lines.append(f"checksum of all observations, masks and rewards: {checksum:08x}")
    return "\n".join(lines) + "\n"
