"""A set that loads can be played to the end. Run with bounds checks on, too."""

import copy
import tomllib

import numpy as np

from tests.contract.edits import edited
from tests.contract.suite import every_game, play_on, record
from vexzoo import agents, envs
from vexzoo.envs.core.spec.game_spec import GameSpec


def play_a_little(game_spec, seed):
    batch = envs.Batch(game_spec, 8)
    step, heuristic = batch.reset(seed=seed), agents.load("heuristic", batch)
    space = batch.state_space
    for number in range(120):
        assert step.action_mask.any(axis=1).all()
        step = batch.step(np.where(np.arange(8) % 2, heuristic.act(batch), batch.random_actions()))
        if number % 20 == 0:
            batch.redeal(step.player, number)
            state = batch.state()
            assert (state >= space.low).all() and (state <= space.high).all()
    env = envs.GameEnv(game_spec)
    env.reset(seed=seed)
    play_on(env, seed, 20)
    before = record(env)
    assert env.text() and all(map(env.event_text, env.history(None)))
    env.reset(options={"position": env.position()})
    assert record(env) == before


@every_game
def test_an_edited_set_is_refused_or_else_playable(game):
    default = tomllib.loads(game.default_set.read_text(encoding="utf-8"))
    rng = np.random.default_rng(0)
    data, refused, played = default, 0, 0
    for number in range(400):
        # Accepted edits pile up, so that sets drift far from the default.
        changed = edited(copy.deepcopy(data), rng)
        options = game.options.checked(game.variants[number % len(game.variants)], "options")
        try:
            game_spec = GameSpec(game, options, game.card_set.checked(changed, "the set"))
        except envs.InputError as error:
            assert "\n" not in str(error)
            refused += 1
            continue
        data, played = changed, played + 1
        if played % 5 == 0:
            play_a_little(game_spec, number)
    assert refused > 20 and played > 20
