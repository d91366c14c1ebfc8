"""Built-in agents play legally, and know no more than their seat."""

import numpy as np
import pytest

from tests.contract.suite import every_variant
from vexzoo import agents, envs


@every_variant
@pytest.mark.parametrize("name", ["random", "heuristic"])
def test_an_agent_chooses_the_same_on_any_redeal(game, options, name):
    batch = envs.make_batch(game, 16, **options)
    twin = envs.make_batch(game, 16, auto_reset=False, **options)
    step = batch.reset(seed=1)
    agent, same_agent = (agents.load(name, batch, seed=0) for _ in range(2))
    for number in range(150 if name == "heuristic" else 10):
        twin.restore(batch.snapshot())
        twin.redeal(step.player, number)
        before = batch.state_batch.states.tobytes()
        actions = agent.act(batch)
        assert (same_agent.act(twin) == actions).all()
        assert batch.state_batch.states.tobytes() == before
        assert step.action_mask[np.arange(16), actions].all()
        # Half the games stray, so that the agent also meets positions that it would avoid.
        step = batch.step(np.where(np.arange(16) % 2, actions, batch.random_actions()))
