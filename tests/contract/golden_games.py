"""Golden games: recorded play in text, so that any change of behaviour shows as a diff.

To record them anew: python -m tests.contract.golden_games --write GAME...
Without --write, this checks the named games in that order, and prints those that differ.
"""

import sys
import zlib
from pathlib import Path

import numpy as np

from tests.tiny.game import GAME as TINY
from vexzoo import envs
from vexzoo.envs.registry import find_game

FOLDER = Path(__file__).with_name("golden")
TOLD_IN_FULL = 60  # steps; of the rest, only a checksum is kept
LONGEST = 400


def editions(game):
    """File names, with their options."""
    names = sorted({options["edition"] for options in game.variants if "edition" in options})
    return {f"{game.name}-{n}.txt": {"edition": n} for n in names} or {f"{game.name}.txt": {}}


def transcript(game, options):
    env = envs.make(game, reward="shaped", max_steps=LONGEST, **options)
    env.reset(seed=1)
    lines, checksum = [], 0
    for number, agent in enumerate(env.agent_iter()):
        seen, reward, terminated, truncated, _ = env.last()
        for part in (seen["observation"], seen["action_mask"], np.float32(reward)):
            checksum = zlib.crc32(part.tobytes(), checksum)
        legal = np.flatnonzero(seen["action_mask"])
        if terminated or truncated:
            break
        # Not NumPy's generator, whose streams may change from release to release.
        action = int(legal[zlib.crc32(str(number).encode()) // 7 % len(legal)])
        if number < TOLD_IN_FULL:
            lines.append(f"{agent} [{len(legal)} legal] {env.action_name(action)} #{checksum:08x}")
        env.step(action)
    lines += [
        "",
        *map(env.event_text, env.history(None)[: 2 * TOLD_IN_FULL]),
        "",
        env.text(),
        "",
        str(env.results()),
    ]
    lines.append(f"checksum of all observations, masks and rewards: {checksum:08x}")
    return "\n".join(lines) + "\n"


def differing(game):
    return [
        name
        for name, options in editions(game).items()
        if transcript(game, options) != (FOLDER / name).read_text(encoding="utf-8")
    ]


if __name__ == "__main__":
    for game in (TINY if n == "tiny" else find_game(n) for n in sys.argv[1:] if n != "--write"):
        if "--write" in sys.argv:
            for name, options in editions(game).items():
                (FOLDER / name).write_text(transcript(game, options), encoding="utf-8")
        else:
            print(game.name, differing(game) or "same")
