"""Positions with one thing changed: refused clearly, or safe to play and seen by who knows it."""

import copy

import numpy as np

from tests.contract.edits import edited
from tests.contract.suite import every_game, is_over, play_on, record, sample_envs
from vexzoo import envs

# Kept in a position, but of no bearing on play.
BOOKKEEPING = {"format", "format_version", "rules", "generator", "steps", "first_player"}


@every_game
def test_an_edit_is_refused_or_else_playable_and_observed(game):
    rng = np.random.default_rng(0)
    refused = noticed = 0
    for options in ({}, game.variants[0], game.variants[-1]):
        for env in sample_envs(game, options, 10):
            position, twin = env.position(), envs.GameEnv(env.game_spec)
            facts = {key: value for key, value in position.items() if key not in BOOKKEEPING}
            for _ in range(20):
                changed = position | edited(copy.deepcopy(facts), rng)
                try:
                    twin.reset(options={"position": changed})
                except envs.InputError as error:
                    assert "\n" not in str(error)
                    refused += 1
                    continue
                agent = env.agents[rng.integers(len(env.agents))]
                seen = twin.observe(agent)
                assert twin.observation_space(agent).contains(seen), changed
                if not is_over(env) and not is_over(twin):
                    known = record(twin.redeal(agent, 0)) != record(env.redeal(agent, 0))
                    differs = (seen["observation"] != env.observe(agent)["observation"]).any()
                    edit = {k: (position[k], v) for k, v in changed.items() if v != position[k]}
                    assert differs == known, (agent, edit)
                    noticed += known
                twin.text(agent)
                play_on(twin, 0, 25)
                assert twin.state_space.contains(twin.state()), changed
    assert refused > 20 and noticed > 20
