"""What holds for every loaded agent, wherever it is sent and whoever calls it."""

import pickle
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.agents.players import Lowest
from tests.tiny.game import GAME
from vexzoo import agents, benchmarks, envs

POLICY = Path(__file__).parents[1] / "training" / "sample_run" / "policy.safetensors"


@pytest.fixture
def batch():
    batch = envs.make_batch(GAME, 16)
    batch.reset(seed=0)
    return batch


@pytest.mark.parametrize(
    "description",
    ["random", "heuristic", "search:20", f"{POLICY},temperature=1", f"search:20,policy={POLICY}"],
)
def test_an_agent_that_arrives_in_read_only_buffers_plays_on(description, batch):
    agent, buffers = agents.load(description, batch, seed=0), []
    agent.act(batch)
    pickled = pickle.dumps(agent, protocol=5, buffer_callback=buffers.append)
    frozen = [bytes(each.raw()) for each in buffers]
    arrived = pickle.loads(pickled, buffers=frozen)
    for _ in range(2):
        assert arrived.act(batch).tolist() == agent.act(batch).tolist()


def test_threads_take_turns_with_one_agent():
    class Alone(Lowest):
        busy = False

        def act(self, view):
            assert not self.busy
            self.busy = True
            time.sleep(0.002)  # lets the other threads run
            self.busy = False
            return super().act(view)

    bot = agents.load(Alone(), envs.make(GAME))

    def play(seed):
        env = envs.make(GAME)
        env.reset(seed=seed)
        return [bot.act(env) for _ in range(5)], benchmarks.versus(env, bot, "random", games=4)

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(play, range(3))) == list(map(play, range(3)))


@pytest.mark.parametrize("method", ["act", "evaluate"])
def test_anything_but_running_games_of_its_rules_is_refused(method, batch):
    call = getattr(agents.load("random", batch), method)
    for odd in None, 3, "tiny", [batch], batch.snapshot(), envs.Batch:
        with pytest.raises(envs.InputError, match=f"{method} takes a vexzoo env, batch or view"):
            call(odd)
    env = envs.make(GAME, max_steps=1)
    with pytest.raises(envs.InputError, match=r"call reset\(\) first"):
        call(env)
    env.reset(seed=0)
    env.step(agents.load("random", env).act(env))
    with pytest.raises(envs.InputError, match="the game is over"):
        call(env)
    other = envs.make(GAME, num_players=3)
    other.reset(seed=0)
    with pytest.raises(envs.InputError, match="is for num_players=2, not 3"):
        call(other)
