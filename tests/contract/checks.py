"""The checks that faults are planted against. Each asserts one line of the contract."""

import numpy as np
import pytest

from tests.contract.suite import is_over, legal_actions, random_action, record
from vexzoo import envs


def view_of(env, agent):
    """All that a seat is shown."""
    seen = env.observe(agent)
    names = [env.action_name(action) for action in np.flatnonzero(seen["action_mask"])]
    arrays = seen["observation"].tolist(), seen["action_mask"].tolist()
    return arrays, names, env.text(agent), env.infos[agent], env.agent_selection


def check_secrets(env, agent, seed):
    twin = env.redeal(agent, seed)
    assert view_of(twin, agent) == view_of(env, agent), "a redeal changed the view"
    assert len(twin.history(agent)) == 0
    # It depends on nothing but what the seat knows, and the seed.
    assert record(twin.redeal(agent, seed + 1)) == record(env.redeal(agent, seed + 1))
    return twin


def check_mask(env):
    mask = env.observe(env.agent_selection)["action_mask"]
    listed = env.state_batch.legal_actions[0]
    assert mask.sum() == listed[0] > 0, "the mask and the offers differ"
    for agent in env.agents:
        assert agent == env.agent_selection or not env.observe(agent)["action_mask"].any()
    before = record(env)
    for action in np.flatnonzero(mask):
        twin = env.clone()
        twin.step(action)
        assert record(twin) != before
    refused = np.flatnonzero(mask == 0)
    for action in refused[:: max(1, len(refused) // 6)]:
        with pytest.raises(envs.IllegalActionError, match=f"action {action} "):
            env.step(action)
    assert record(env) == before
    # Naming each refusal is slow, so the rest are put to the referee that `step` asks.
    for action in refused:
        assert env.state_batch.first_refused(env.state_batch.rows, np.array([action])) == 0


def aec_returns(env, seed, forfeit_at=None):
    """Play a random game. Check that both ways to add up rewards agree, and return the sums."""
    env.reset(seed=seed)
    rng, actions = np.random.default_rng(seed), []
    from_last = dict.fromkeys(env.agents, 0.0)
    from_rewards = dict.fromkeys(env.agents, 0.0)
    for agent in env.agent_iter():
        seen, reward, terminated, truncated, info = env.last()
        assert type(terminated) is bool and type(truncated) is bool
        from_last[agent] += reward
        if terminated or truncated:
            results = info["results"]
            env.step(None)
        else:
            refused = np.flatnonzero(seen["action_mask"] == 0)
            quits = forfeit_at is not None and len(actions) >= forfeit_at and len(refused)
            actions.append(int(refused[0]) if quits else random_action(env, rng))
            env.step(actions[-1])
        for other, reward in env.rewards.items():
            from_rewards[other] += reward
    returns = np.array(list(from_last.values()))
    assert from_last == pytest.approx(from_rewards), "last() and rewards disagree"
    assert returns.sum() == pytest.approx(0, abs=1e-9), "the rewards do not sum to zero"
    if env.game_spec.options.reward == "win":
        seats, shares = len(returns), np.array(results["shares"])
        expected = (seats * shares - 1) / (seats - 1) * (results["ending"] != "truncated")
        assert returns == pytest.approx(expected), "the rewards are not the result's"
    return returns, actions, results


def check_history_keeps_secrets(env, agent, seed):
    """Where an action looks the same to a seat in two deals, so do the events that it reports."""
    if is_over(env):
        return
    first, second = env.redeal(agent, seed), env.redeal(agent, seed + 1)
    second.state_batch.states["generator"] = first.state_batch.states["generator"]
    second.state_batch.initial_states["generator"] = first.state_batch.states["generator"]
    for action in np.intersect1d(legal_actions(first), legal_actions(second))[:4]:
        twins = first.clone(), second.clone()
        for twin in twins:
            twin.step(action)
        if record(twins[0].redeal(agent, 0)) == record(twins[1].redeal(agent, 0)):
            # Cards drawn together may come in either order.
            told = [sorted(twin.history(agent).tolist()) for twin in twins]
            assert told[0] == told[1], "a history shows a secret"
