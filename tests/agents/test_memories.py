"""A seat's memory follows its game, however that was copied."""

import copy
import pickle

import numpy as np
import pytest

from tests.agents.players import Spy
from tests.tiny.game import GAME
from vexzoo import agents, benchmarks, envs
from vexzoo.agents.policy.agent import PolicyAgent
from vexzoo.agents.policy.network import Outputs, listed_actions


class Summing:
    """A network that remembers the sum of all that it has seen. Its logits depend on that alone."""

    name = "gru"

    def initial_memory(self, count):
        return np.zeros((count, 1))

    def outputs(self, observations, legal_actions, memory):
        memory = memory + observations.sum(axis=1, keepdims=True, dtype=np.float64)
        actions, filled = listed_actions(legal_actions)
        logits = np.where(filled, np.sin(memory * (1 + actions)), -np.inf).astype(np.float32)
        return Outputs(logits, memory[:, 0], memory)


def new_agent(games):
    return PolicyAgent(games.game_spec, "summing", 0, Summing())


def memory_of(agent, games):
    """The memory with which each seat to act comes out of its present decision."""
    games = games.state_batch
    return agent._outputs(games, games.rows)[1].values.tolist()


@pytest.fixture
def played():
    """An agent, the env that it has played for a while, and the memory of the seat to act."""
    env = envs.make("verflixxt")
    env.reset(seed=0)
    agent, sums = new_agent(env), dict.fromkeys(env.agents, 0.0)
    for step in range(1000):
        seen = env.last()[0]
        if seen["action_mask"].sum() > 1:
            sums[env.agent_selection] += seen["observation"].sum(dtype=np.float64)
            if step > 40:
                return agent, env, [pytest.approx(sums[env.agent_selection])]
        env.step(agent.act(env))


def restored(snapshot, env):
    batch = envs.make_batch("verflixxt", 1)
    batch.restore([env.redeal(env.agent_selection).snapshot(), snapshot], [1])
    return batch


@pytest.mark.parametrize(
    "copy_of",
    [
        lambda env: env,
        lambda env: env.clone(),
        copy.deepcopy,
        lambda env: env.replay().env_at(),
        lambda env: env.redeal(env.agent_selection, seed=1),
        lambda env: restored(env.snapshot(), env),
        lambda env: restored(pickle.loads(pickle.dumps(env.snapshot()[0])), env),
    ],
)
def test_a_policy_remembers_in_every_copy_of_its_game(played, copy_of):
    agent, env, expected = played
    assert memory_of(agent, copy_of(env)) == expected


def test_a_policy_that_has_not_played_the_game_catches_up_on_it(played):
    _, env, expected = played
    assert memory_of(new_agent(env), env) == expected
    hints = new_agent(env)
    for later in env.replay().envs():
        if later.results()["steps"] % 7 == 0:
            memory_of(hints, later)
    assert memory_of(hints, later) == expected


def test_a_batch_without_a_history_is_pickled_with_its_memories():
    batch = envs.make_batch("verflixxt", 3)
    batch.reset(seed=0)
    agent = new_agent(batch)
    for _ in range(30):
        batch.step(agent.act(batch))
    twin, games = (pickle.loads(pickle.dumps(each)) for each in (agent, batch))
    assert memory_of(twin, games) == memory_of(agent, batch) != memory_of(new_agent(batch), batch)
    batch.reset(seed=0)
    assert memory_of(agent, batch) == memory_of(new_agent(batch), batch)


def test_a_redeal_keeps_no_memory_of_another_seat(played):
    _, env, _ = played
    seat = env.possible_agents.index(env.agent_selection)
    (records,) = env.redeal(env.agent_selection).state_batch.memories.values()
    assert np.flatnonzero(records["after"][0]).tolist() == [seat]


def test_a_wrapped_policy_remembers_in_a_clone(played):
    agent, env, _ = played

    class Wrapper:
        def act(self, view):
            return agent.act(view)

    twin, wrapped = env.clone(), agents.load(Wrapper(), env)
    for _ in range(40):
        action = wrapped.act(twin)
        assert action == agent.act(env)
        env.step(action)
        twin.step(action)


def test_one_object_in_several_seats_hears_one_start_a_game():
    bot = Spy(lambda view: None)
    benchmarks.versus(envs.make(GAME), bot, bot, games=20)
    assert len(bot.started) == len(set(bot.started)) == 20
    env, bot = envs.make(GAME), Spy(lambda view: None)
    env.reset(seed=0)
    while not env.results()["ending"]:
        env.step(agents.load(bot, env).act(env))
    assert len(bot.started) == 1
