"""Games for the tests of pictures and pages to look at."""

import tomllib
from dataclasses import replace

from vexzoo import agents, envs
from vexzoo.envs.core.drawing_scene import bare_scene, scene_of
from vexzoo.envs.core.setup import Setup
from vexzoo.envs.registry import find_game


def seat_counts(game):
    """The fewest and the most players."""
    counts = {envs.make(game, **each).setup.num_players for each in find_game(game).variants}
    return sorted({min(counts), max(counts)})


def played(env, agent="heuristic", seed=0, steps=10**6):
    env.reset(seed=seed)
    bot = agents.load(agent, env, seed=seed)
    while not env.table.endings[0] and env.results()["steps"] < steps:
        env.step(bot.act(env))
    return env


def moments(env, count):
    """So many steps of a game, from its first to its last."""
    last = len(env.table.trail(0))
    return [last * place // (count - 1) for place in range(count)]


def redealt(scene, seed):
    """The scene with all that its seat cannot know drawn afresh, and the same past."""
    twin = envs.GameEnv(scene.setup)
    twin.sit_at(scene.table.copy())
    table = twin.redeal(twin.possible_agents[scene.seat], seed).table
    return replace(scene, table=bare_scene(table, 0, scene.seat).table)


def views(env, count):
    """Scenes all through a game: in turn for the seat to act and for the next."""
    for place, step in enumerate(moments(env, count)):
        to_act = int(scene_of(env.table, 0, None, step).state.player)
        yield scene_of(env.table, 0, (to_act + place % 2) % env.setup.num_players, step)


def renamed(game, pattern, **options):
    """The game with the default set, in which each name is `pattern` with a number in it."""
    setup = envs.make(game, **options).setup
    data = tomllib.loads(setup.game.default_set.read_text(encoding="utf-8"))
    names = {}

    def rewritten(item, learning):
        if isinstance(item, dict):
            if learning and "name" in item:
                names.setdefault(item["name"], pattern.format(len(names)))
            return {names.get(key, key): rewritten(each, learning) for key, each in item.items()}
        if isinstance(item, list):
            return [rewritten(each, learning) for each in item]
        return names.get(item, item)

    rewritten(data, learning=True)
    cards = setup.game.card_set.checked(rewritten(data, learning=False), "the renamed set")
    return Setup(setup.game, setup.options, cards)
