"""The baseline agents play legally, and know no more than their seat."""

import numpy as np

from vexzoo import agents
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.interfaces.aec import GameEnv
from vexzoo.envs.interfaces.batch import Batch
from vexzoo.envs.making import make_batch
from vexzoo.envs.testing.playing import Options, is_inside, play_on, record


def _check_agent(name: str, game: Game, options: Options, steps: int) -> None:
    batch = make_batch(game, 16, **options)
    twin = make_batch(game, 16, auto_reset=False, **options)
    step = batch.reset(seed=1)
    agent, same_agent = (agents.load(name, batch, seed=0) for _ in range(2))
    for number in range(steps):
        twin.restore(batch.snapshot())
        twin.redeal(step.player, number)
        before = batch.state_batch.states.tobytes()
        actions = agent.act(batch)
        assert (same_agent.act(twin) == actions).all(), f"a redeal changed what {name} chooses"
        assert batch.state_batch.states.tobytes() == before, f"{name} changed a game by choosing"
        in_space = ((actions >= 0) & (actions < batch.game_spec.num_actions)).all()
        assert in_space and step.action_mask[np.arange(16), actions].all(), (
            f"{name} chose an illegal action"
        )
        # Half the games stray, so that the agent also meets positions that it would avoid.
        step = batch.step(np.where(np.arange(16) % 2, actions, batch.random_actions()))


def random_chooses_the_same_on_any_redeal(game: Game, options: Options) -> None:
    _check_agent("random", game, options, steps=10)


def the_heuristic_chooses_the_same_on_any_redeal(game: Game, options: Options) -> None:
    if game.has_heuristic:
        _check_agent("heuristic", game, options, steps=150)


def play_a_little(game_spec: GameSpec, seed: int) -> None:
    """Play, redeal, tell and store some games, half of them by the heuristic if there is one."""
    batch = Batch(game_spec, 8)
    step = batch.reset(seed=seed)
    agent = agents.load("heuristic" if game_spec.game.has_heuristic else "random", batch, seed)
    for number in range(120):
        assert step.action_mask.any(axis=1).all(), "a running game has no legal action"
        step = batch.step(np.where(np.arange(8) % 2, agent.act(batch), batch.random_actions()))
        if number % 20 == 0:
            step = batch.redeal(step.player, number)
            assert is_inside(batch.state_space, batch.state()), "a state is outside its bounds"
    env = GameEnv(game_spec)
    env.reset(seed=seed)
    play_on(env, seed, 20)
    before = record(env)
    assert env.text() and all(map(env.event_text, env.history(None))), "a text is empty"
    env.reset(options={"position": env.position()})
    assert record(env) == before, "a position does not read back as the same state"
