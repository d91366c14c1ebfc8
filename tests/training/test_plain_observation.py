"""Each learner takes the plain observation, and what it stores belongs to that one."""

from pathlib import Path

import pytest

from tests.tiny.game import GAME
from tests.training.runs import train
from vexzoo import agents, envs

PLAIN = {"observation": "plain"}
BRIEF = {"steps": 1024, "checkpoints": 1, "opponents": "random", "final_games": 20}
# From before the option, which its header does not name.
OLD_POLICY = Path(__file__).parent / "sample_run" / "policy.safetensors"

pytestmark = pytest.mark.usefixtures("no_pictures")


@pytest.mark.parametrize("algo", ["ppo", "dqn", "lookahead"])
def test_a_policy_plays_on_the_observation_that_it_learnt_from(algo, tmp_path):
    train(tmp_path, algo=algo, options=PLAIN, **BRIEF)
    batch = envs.make_batch(GAME, 4, **PLAIN)
    batch.reset(seed=0)
    batch.step(agents.load(str(tmp_path), batch).act(batch))
    with pytest.raises(envs.InputError, match="is for observation='plain', not 'default'"):
        agents.load(f"{tmp_path},transfer=true", envs.make(GAME))
    with pytest.raises(envs.InputError, match="is for observation='plain', not 'default'"):
        train(tmp_path, algo=algo, options={"observation": "default"}, resume=True, **BRIEF)


def test_an_old_policy_is_for_the_default_observation():
    agents.load(str(OLD_POLICY), envs.make(GAME))
    with pytest.raises(envs.InputError, match="is for observation='default', not 'plain'"):
        agents.load(str(OLD_POLICY), envs.make(GAME, **PLAIN))
