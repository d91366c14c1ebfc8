"""Learning really learns, and the learners' parts do what they claim."""

import dataclasses

import numpy as np
import pytest
import torch

from tests.tiny.game import GAME
from tests.training.runs import SMALL, train
from vexzoo import agents, envs, training
from vexzoo.agents.policy.agent import PolicyAgent
from vexzoo.agents.policy.network import Wiring
from vexzoo.training.algorithms.dqn import MaskedDQN
from vexzoo.training.algorithms.learners import make_learner
from vexzoo.training.algorithms.trials import Trials
from vexzoo.training.networks.rows import ILLEGAL, TrainableNetwork
from vexzoo.training.runs.league import odds_of
from vexzoo.training.runs.settings import DQNSettings
from vexzoo.training.wrappers.seat import SeatGames

pytestmark = pytest.mark.usefixtures("no_pictures")

LONGER = SMALL | {"steps": 16_000, "checkpoints": 1, "final_games": 3000, "learning_rate": 5e-3}
LEARNERS = {
    "ppo": (training.train, {"opponents": "random"}),
    "mlp": (training.train, {"opponents": "random", "network": "mlp", "learning_rate": 2e-2}),
    "dqn": (
        training.train,
        {"algo": "dqn", "opponents": "random", "learning_starts": 500, "n_steps": 2},
    ),
    "lookahead": (training.train, {"algo": "lookahead", "opponents": "random"}),
    "lookahead, one leg": (training.train, {"algo": "lookahead", "opponents": "random", "legs": 1}),
    "selfplay": (training.selfplay, {"rated_snapshots": 2, "rating_games": 10}),
}


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("sign", [1, -1])
def test_each_learner_gets_better_and_with_flipped_rewards_worse(
    learner, sign, tmp_path, monkeypatch
):
    step, play = SeatGames.step, Trials.play

    def signed_step(games, actions):
        turn = step(games, actions)
        return dataclasses.replace(turn, rewards=sign * turn.rewards)

    def signed_play(trials, *arguments, **keywords):
        leaves = play(trials, *arguments, **keywords)
        return dataclasses.replace(leaves, rewards=sign * leaves.rewards)

    monkeypatch.setattr(Trials, "play", signed_play)
    monkeypatch.setattr(SeatGames, "step", signed_step)
    monkeypatch.setattr("vexzoo.training.runs.league.draw_cross_table", lambda *_, **__: None)
    job, settings = LEARNERS[learner]
    against_random = job(GAME, out=tmp_path, **LONGER | settings).results[0]
    assert min(sign * (against_random.low - 0.5), sign * (against_random.high - 0.5)) > 0.02


def test_imitation_learns_the_teachers_choices_and_is_named_in_tables(tmp_path):
    summary = train(
        tmp_path,
        imitate="heuristic",
        imitate_steps=60_000,
        learning_rate=0,
        final_learning_rate=0,
    )
    batch = envs.make_batch(GAME, 500)
    batch.reset(seed=1)
    batch.step(batch.random_actions())
    pupil = agents.load(tmp_path, batch)
    assert (pupil.act(batch) == agents.load("heuristic", batch).act(batch)).mean() > 0.95
    assert summary.label == "PPO (warm start: heuristic)"
    assert agents.load(f"{tmp_path},label=mine", batch).label == "mine (warm start: heuristic)"


@pytest.mark.parametrize("algo", ["ppo", "dqn"])
def test_a_teacher_of_the_same_shape_is_copied(algo, tmp_path):
    train(tmp_path / "teacher")
    frozen = {"learning_rate": 0, "final_learning_rate": 0, "seed": 1, "algo": algo}
    train(tmp_path / "pupil", imitate=tmp_path / "teacher", **frozen)
    batch = envs.make_batch(GAME, 50)
    batch.reset(seed=1)
    teacher, pupil = (
        agents.load(tmp_path / name, batch).probabilities(batch.state_batch, batch.state_batch.rows)
        for name in ("teacher", "pupil")
    )
    assert pupil == pytest.approx(teacher, abs=1e-5)


class Flawed:
    """The tiny game's heuristic, except that it throws its lowest card after a 1."""

    def __init__(self):
        self.heuristic = agents.load("heuristic", envs.make(GAME))

    def act(self, view):
        after_a_one = view.observation[:, 6 + 3] == 1
        return np.where(
            after_a_one, view.action_mask.argmax(axis=1), self.heuristic.act(view.redeal(0))
        )


def test_an_exploiter_finds_a_planted_flaw(tmp_path):
    settings = LONGER | {"imitate": None}
    flawed = training.exploit(GAME, Flawed(), out=tmp_path / "flawed", **settings).results[0]
    sound = training.exploit(GAME, "heuristic", out=tmp_path / "sound", **settings).results[0]
    assert flawed.opponent == "Flawed"
    assert flawed.low > max(sound.high, flawed.fair)


@pytest.mark.parametrize("game", envs.GAMES)
@pytest.mark.parametrize("scorer", [[], [8, 8]])
def test_the_compiled_loops_play_the_network_that_torch_trains(game, scorer):
    batch = envs.make_batch(game, 32, skip_forced=True)
    batch.reset(seed=0)
    for _ in range(20):
        step = batch.step(batch.random_actions())
    trainable = TrainableNetwork(Wiring.of(batch.game_spec, [8, 8], scorer))
    for each in [*trainable.parameters(), *trainable.buffers()]:
        each.data.normal_(0, 0.3, generator=torch.Generator().manual_seed(each.numel()))
    with torch.no_grad():
        scores, _ = trainable(torch.from_numpy(step.observation), step.action_mask)
    agent = PolicyAgent(batch.game_spec, "policy", 0, trainable.export())
    odds = agent.probabilities(batch.state_batch, batch.state_batch.rows)
    assert odds == pytest.approx(scores.softmax(dim=1).numpy(), abs=1e-4)
    assert np.array_equal(odds[np.arange(32), agent.act(batch)], odds.max(axis=1))
    assert np.array_equal(scores.numpy() == ILLEGAL, step.action_mask == 0)


def test_dqn_masks_its_exploration_its_choice_and_its_target():
    settings = DQNSettings(context=[8], scorer=[8], buffer_size=100)
    learner = make_learner(training.make_vec("verflixxt", 64), settings, seed=0)
    assert isinstance(learner, MaskedDQN)
    observations = learner.env.reset()
    masks = learner.env.action_masks()
    chosen = []
    for learner.exploration_rate in (0.0, 1.0):
        chosen.append(learner.predict(observations)[0])
        assert masks[np.arange(64), chosen[-1]].all()
    assert not np.array_equal(*chosen)
    with torch.no_grad():
        targets = learner.q_net_target(torch.from_numpy(observations)).numpy()
        observations[:, -masks.shape[1] :] = 0  # as at the end of a truncated game
        at_truncation = learner.q_net_target(torch.from_numpy(observations)).numpy()
    assert np.array_equal(targets == ILLEGAL, ~masks)
    assert np.abs(at_truncation).max() < 10


def test_hard_sampling_prefers_those_who_beat_the_learner_and_forgets_nobody():
    shares = np.array([0.0, 0.25, 1.0])
    assert odds_of(shares, 0.25, "even") == pytest.approx([1 / 3] * 3)
    assert odds_of(shares, 0.25, "hard") == pytest.approx(np.array([1, 0.25, 0.01]) / 1.26)
