"""Games for the tests of pictures and pages to look at."""

import tomllib
from dataclasses import replace

from vexzoo import agents, envs
from vexzoo.envs.core.rendering.scene import bare_scene, scene_of
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.registry import find_game


def smallest_and_largest(game):
    """The options for the fewest and for the most players, with each expansion and with none."""
    found, counts = find_game(game), {}
    for each in found.variants:
        seats = envs.make(game, **each).game_spec.num_players
        counts.setdefault(tuple(found.options.expansions_in(each)), set()).add(seats)
    return [
        dict.fromkeys(expansions, True) | {"num_players": seats}
        for expansions, all_seats in counts.items()
        for seats in sorted({min(all_seats), max(all_seats)})
    ]


def played(env, agent="heuristic", seed=0, steps=10**6):
    env.reset(seed=seed)
    bot = agents.load(agent, env, seed=seed)
    while not env.state_batch.endings[0] and env.results()["steps"] < steps:
        env.step(bot.act(env))
    return env


def moments(env, count):
    """So many steps of a game, from its first to its last."""
    last = len(env.state_batch.action_history(0))
    return [last * place // (count - 1) for place in range(count)]


def redealt(scene, seed):
    """The scene with all that its seat cannot know drawn afresh, and the same past."""
    twin = envs.GameEnv(scene.game_spec)
    twin.sit_at(scene.state_batch.copy())
    state_batch = twin.redeal(twin.possible_agents[scene.seat], seed).state_batch
    return replace(scene, state_batch=bare_scene(state_batch, 0, scene.seat).state_batch)


def views(env, count):
    """Scenes all through a game: in turn for the seat to act and for the next."""
    for place, step in enumerate(moments(env, count)):
        to_act = int(scene_of(env.state_batch, 0, None, step).state.player)
        yield scene_of(env.state_batch, 0, (to_act + place % 2) % env.game_spec.num_players, step)


def renamed(game, pattern, **options):
    """The game with the default set, in which each name is `pattern` with a number in it."""
    game_spec = envs.make(game, **options).game_spec
    data = tomllib.loads(game_spec.game.default_set.read_text(encoding="utf-8"))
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
    cards = game_spec.game.card_set.checked(rewritten(data, learning=False), "the renamed set")
    return GameSpec(game_spec.game, game_spec.options, cards)
