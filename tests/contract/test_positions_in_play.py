"""The lines of the contract that hold in every position: masks, secrets, arrays and copies."""

import copy
import json
import pickle

import numpy as np

from tests.contract.checks import check_history_keeps_secrets, check_mask, check_secrets
from tests.contract.suite import every_game, every_variant, is_over, play_on, record, sample_envs
from vexzoo import envs
from vexzoo.envs.core.engine import drivers


def reloaded(env):
    twin = envs.GameEnv(env.game_spec)
    twin.reset(options={"position": json.loads(json.dumps(env.position()))})
    return twin


@every_variant
def test_masks_secrets_and_positions(game, options):
    for number, env in enumerate(sample_envs(game, options, 8)):
        # Reading a position places every card once, so this also shows that none is lost.
        assert record(reloaded(env)) == record(env)
        if not is_over(env):
            check_mask(env)
        for agent in {env.agent_selection, env.agents[number % len(env.agents)]}:
            twin = check_secrets(env, agent, number)
            check_history_keeps_secrets(env, agent, number)
        assert record(reloaded(twin)) == record(twin)


@every_game
def test_secrets_of_every_seat_in_every_kind_of_decision(game):
    for number, env in enumerate(sample_envs(game, {}, 30, seed=100)):
        for agent in env.agents:
            check_secrets(env, agent, number)
            check_history_keeps_secrets(env, agent, number)


@every_variant
def test_whole_games_keep_their_secrets_and_stay_in_their_spaces(game, options):
    batch = envs.make_batch(game, 16, **options)
    twin = envs.make_batch(game, 16, auto_reset=False, **options)
    step, rng = batch.reset(seed=5), np.random.default_rng(5)

    def inside(space, vectors):
        return (vectors >= space.low).all() and (vectors <= space.high).all()

    for number in range(400):
        assert step.action_mask.any(axis=1).all()
        assert (step.action_mask.sum(axis=1) == batch.state_batch.legal_actions[:, 0]).all()
        assert inside(batch.observation_space, step.observation)
        if number % 4 == 0:
            seats = rng.integers(batch.num_players, size=16)
            twin.restore(batch.snapshot())
            redealt = twin.redeal(seats, number)
            assert (twin.observe(seats) == batch.observe(seats)).all()
            acting = seats == step.player
            assert (redealt.action_mask[acting] == step.action_mask[acting]).all()
            assert inside(batch.state_space, batch.state())
        step = batch.step(batch.random_actions())
    assert inside(batch.state_space, batch.final_state())


@every_game
def test_a_redeal_draws_hidden_cards_and_the_future_afresh(game):
    env = envs.make(game)
    env.reset(seed=3)
    twins = [env.redeal("player_0", seed) for seed in range(20)]
    assert len({twin.state().tobytes() for twin in twins}) > 5
    assert env.position()["generator"] not in {twin.position()["generator"] for twin in twins}
    assert env.redeal("player_0", 3).position()["generator"] != env.position()["generator"]
    # Nor does it keep the seed that later deals come from.
    twins[0].reset(), env.reset()
    assert record(twins[0]) != record(env)


@every_game
def test_every_action_and_event_can_be_put_into_words(game):
    for env in sample_envs(game, {}, 10):
        names = [env.action_name(action) for action in range(env.game_spec.num_actions)]
        assert all(isinstance(name, str) and name for name in names)
        offered = [names[a] for a in np.flatnonzero(env.last()[0]["action_mask"])]
        assert len(set(offered)) == len(offered), "two legal actions read the same"
        for agent in (None, env.agents[0]):
            assert all(env.event_text(event) for event in env.history(agent)[-40:])
        assert env.text(None)


@every_game
def test_arrays_are_fresh_and_described(game):
    env = envs.make(game)
    env.reset(seed=1)
    agent = env.agent_selection
    seen, state = env.observe(agent), env.state()
    assert env.observation_space(agent).contains(seen) and env.state_space.contains(state)
    assert len(seen["observation"]) < 1000
    described = np.concatenate([part.ravel() for part in env.describe(agent).values()])
    assert (described == seen["observation"]).all()
    assert (state[: len(described)] == described).all()
    kept, twin = copy.deepcopy(seen), env.clone()
    for array in (*env.observe(agent).values(), env.state(), env.history(agent)):
        array[...] = 1
    assert play_on(env, 0, 30) == play_on(twin, 0, 30) and record(env) == record(twin)
    assert all((seen[key] == kept[key]).all() for key in seen)


@every_game
def test_copies_have_the_same_future_and_compile_nothing(game):
    def compiled():
        return [len(getattr(f, "overloads", ())) for f in vars(drivers).values() if callable(f)]

    for env in sample_envs(game, {"reward": "shaped"}, 5):
        twins = [env.clone(), copy.deepcopy(env), pickle.loads(pickle.dumps(env)), reloaded(env)]
        env.last(), env.history(None), env.results()
        before, signatures = record(env), compiled()
        futures = [(play_on(twin, 7, 60), record(twin)) for twin in twins]
        assert record(env) == before
        assert futures == [(play_on(env, 7, 60), record(env))] * len(twins)
        for twin in twins[:3]:
            assert twin.last()[1:] == env.last()[1:]
            assert np.array_equal(twin.history(None), env.history(None))
        assert compiled() == signatures
