"""A table of Vudù for tests: written positions, and actions by their names."""

import functools
import tomllib

import numpy as np

from vexzoo import envs
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.registry import make_game_spec
from vexzoo.envs.vudu.game import GAME

# With `certain`, no cap holds this clumsiness back, and every curse slips.
ALWAYS, NEVER = 10, 0
FIVE_DICE = "pumpkin skull star raven bat"


def default_set():
    return tomllib.loads(GAME.default_set.read_text(encoding="utf-8"))


def setup_with(cards, **options):
    return GameSpec(
        GAME, GAME.options.checked(options, "options"), GAME.card_set.checked(cards, "set")
    )


@functools.cache
def _certain(card_set):
    cards = make_game_spec("vudu", card_set=card_set).cards
    return cards.model_copy(
        update={"slips": cards.slips.model_copy(update={"highest_chance": 1.0})}
    )


def on(name, caster=None):
    return {"name": name, "caster": caster}


def circle(*seats, dice=FIVE_DICE, clumsiness=None, players=4, seed=0, card_set=None, **position):
    """An env at a position. Seats that are left out hold nothing; a `clumsiness` lifts the cap."""
    options = {"num_players": players, "card_set": card_set}
    if clumsiness is None:
        env = envs.make("vudu", **options)
    else:
        options = GAME.options.checked(options | {"clumsiness": clumsiness}, "options")
        env = envs.GameEnv(GameSpec(GAME, options, _certain(card_set)))
    position |= {
        "seats": [*seats, *[{}] * (players - len(seats))],
        "dice": None if dice is None else dice.split(),
    }
    env.reset(seed=seed, options={"position": position})
    return env


def choices(env, start=""):
    """The legal actions whose names start so, by name."""
    mask = env.observe(env.agent_selection)["action_mask"]
    named = {env.action_name(action): action for action in np.flatnonzero(mask)}
    return {name: action for name, action in named.items() if name.startswith(start)}


def do(env, *starts):
    """Play, in turn, the one legal action whose name starts with each of these."""
    for start in starts:
        (action,) = choices(env, start).values()
        env.step(action)
    return env


def points(env):
    return [seat["points"] for seat in env.position()["seats"]]


def suffering(env):
    return [[curse["name"] for curse in seat["suffers"]] for seat in env.position()["seats"]]


def facts(env, *keys):
    position = env.position()
    return tuple(position[key] for key in keys)


def copies_of(env, count):
    """A batch of the env's position, each with its own dice, slips and hidden cards."""
    batch = envs.Batch(env.game_spec, count, auto_reset=False)
    batch.reset(seed=0)
    batch.restore(env.snapshot(), np.zeros(count, np.int64))
    batch.redeal(np.full(count, env.position()["player"]), 1)
    return batch


def is_near(hits, chance):
    """Whether a sample of yes and no lies within four standard errors of a chance."""
    return abs(np.mean(hits) - chance) <= 4 * np.sqrt(chance * (1 - chance) / np.size(hits))
