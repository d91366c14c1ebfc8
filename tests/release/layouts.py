"""The action and observation layouts of each env id, as data.

`python -m tests.release.layouts` stores them for the installed release.
"""

import hashlib
import json
import random
from pathlib import Path

import numpy as np

from vexzoo import __version__, envs

STEPS = 120


def digest(arrays):
    data = b"".join(np.ascontiguousarray(array).tobytes() for array in arrays)
    return hashlib.sha256(data).hexdigest()[:16]


def layout_of(game, options):
    """The spaces, and a digest of all that the seats get in the first steps of one seeded game."""
    env = envs.make(game, reward="shaped", **options)
    env.reset(seed=0)
    agent = env.agent_selection
    box = env.observation_space(agent)["observation"]
    moves = env.game_spec.action_ranges
    return {
        "id": envs.describe_game(game, **options)["id"],
        "actions": " ".join(f"{move.name.lower()}:{len(ids)}" for move, ids in moves.items()),
        "fields": " ".join(
            f"{name}:{'x'.join(map(str, field.shape))}"
            for name, field in env.describe(agent).items()
        ),
        "sizes": [int(env.action_space(agent).n), *box.shape, *env.state_space.shape],
        "bounds": digest([box.low, box.high, env.state_space.low, env.state_space.high]),
        "play": digest(seen_in_play(env)),
    }


def seen_in_play(env):
    chance = random.Random(0)  # Python promises that `random()` stays the same for a seed
    for _ in range(STEPS):
        if env.results()["ending"]:
            return
        waiting = env.possible_agents[int(chance.random() * len(env.possible_agents))]
        mask = env.observe(env.agent_selection)["action_mask"]
        yield from (mask, env.state(), env.observe(waiting)["observation"])
        legal = np.flatnonzero(mask)
        env.step(int(legal[int(chance.random() * len(legal))]))
        yield np.array(list(env.rewards.values()), np.float32)


def layouts():
    for game in envs.GAMES:
        for options in envs.make(game).game_spec.game.variants:
            yield {"game": game, "options": options, "layout": layout_of(game, options)}


def main():
    file = Path(__file__).with_name(__version__) / "interface" / "layouts.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("[\n" + ",\n".join(map(json.dumps, layouts())) + "\n]\n", encoding="utf-8")


if __name__ == "__main__":
    main()
