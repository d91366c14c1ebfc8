"""Learning really learns, and the learners' parts do what they claim."""

import collections
import dataclasses

import numpy as np
import pytest
import torch

from tests.tiny.game import GAME
from tests.training import recall
from tests.training.runs import RATINGS, SMALL, OnStep, selfplay, small, train
from vexzoo import agents, envs, training
from vexzoo.training import settings
from vexzoo.training.algorithms.buffers import Decisions
from vexzoo.training.algorithms.trials import Trials
from vexzoo.training.callbacks.league import priorities
from vexzoo.training.envs.seat import SeatGames
from vexzoo.training.networks.trainable import ILLEGAL, TrainableNetwork

pytestmark = pytest.mark.usefixtures("no_pictures")

LONGER = {"steps": 16_000, "checkpoints": 1, "final_games": 3000, "learning_rate": 5e-3}
LEARNERS = {
    "ppo": (training.train, {"opponents": "random"}),
    "mlp": (training.train, {"opponents": "random", "network": "mlp", "learning_rate": 2e-2}),
    "dqn": (
        training.train,
        {"algo": "dqn", "opponents": "random", "learning_starts": 500, "n_steps": 2},
    ),
    "lookahead": (training.train, {"algo": "lookahead", "opponents": "random"}),
    "lookahead, one leg": (training.train, {"algo": "lookahead", "opponents": "random", "legs": 1}),
    "selfplay": (training.selfplay, RATINGS),
    "selfplay, dqn": (training.selfplay, RATINGS | {"algo": "dqn", "learning_starts": 500}),
    "selfplay, lookahead": (training.selfplay, RATINGS | {"algo": "lookahead"}),
}


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("sign", [1, -1])
def test_each_learner_gets_better_and_with_flipped_rewards_worse(
    learner, sign, tmp_path, monkeypatch
):
    step, play = SeatGames.step, Trials.play

    def signed_step(games, actions):
        turn = step(games, actions)
        return dataclasses.replace(turn, seats_rewards=sign * turn.seats_rewards)

    def signed_play(trials, *arguments, **keywords):
        leaves = play(trials, *arguments, **keywords)
        return dataclasses.replace(leaves, rewards=sign * leaves.rewards)

    monkeypatch.setattr(Trials, "play", signed_play)
    monkeypatch.setattr(SeatGames, "step", signed_step)
    job, changes = LEARNERS[learner]
    against_random = job(GAME, out=tmp_path, **small(**LONGER | changes)).results[0]
    assert min(sign * (against_random.low - 0.5), sign * (against_random.high - 0.5)) > 0.02


@pytest.mark.slow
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
    train(tmp_path / "teacher", pooled=4)
    frozen = {"learning_rate": 0, "seed": 1, "algo": algo, "pooled": 4}
    train(tmp_path / "pupil", imitate=tmp_path / "teacher", **frozen)
    batch = envs.make_batch(GAME, 50)
    batch.reset(seed=1)
    teacher, pupil = (
        agents.load(tmp_path / name, batch).evaluate(batch).probabilities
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


@pytest.mark.slow
def test_an_exploiter_finds_a_planted_flaw(tmp_path):
    afresh = small(**LONGER, imitate=None, search_games=0)
    flawed = training.exploit(GAME, Flawed(), out=tmp_path / "flawed", **afresh).results[0]
    sound = training.exploit(GAME, "heuristic", out=tmp_path / "sound", **afresh).results[0]
    assert flawed.opponent == "Flawed"
    assert flawed.low > max(sound.high, flawed.fair)


def test_a_teacher_from_other_rules_needs_a_transfer_which_the_label_tells(tmp_path):
    (tmp_path / "set.toml").write_text('game = "tiny"\nhighest_card = 4\ncopies = 7\n')
    train(tmp_path / "teacher", imitate="random", imitate_steps=1)
    options, teacher = {"card_set": tmp_path / "set.toml"}, f"{tmp_path / 'teacher'},label=old"
    with pytest.raises(envs.InputError, match="transfer=true"):
        train(tmp_path / "pupil", options=options, imitate=teacher)
    summary = train(tmp_path / "pupil", options=options, imitate=f"{teacher},transfer=true")
    assert summary.label == "PPO (warm start: old (transfer))"


@pytest.mark.parametrize("algo", settings.LEARNERS)
def test_selfplay_learns_from_every_seat(algo, tmp_path, monkeypatch):
    drop, learnt = Decisions.drop, []

    def noting(decisions, indices):
        learnt.extend(decisions.tracks[indices].tolist())
        drop(decisions, indices)

    monkeypatch.setattr(Decisions, "drop", noting)
    selfplay(tmp_path, algo=algo, self_share=1, steps=3072, options={"num_players": 3})
    seats_of_each_game = collections.Counter(track // 3 for track in set(learnt))
    # A seat that is dealt three equal cards never decides, and the last games are under way.
    assert np.mean([count == 3 for count in seats_of_each_game.values()]) > 0.7
    assert len(learnt) >= 2048 - 64 * 3 * 2


def meetings(met):
    def note(callback):
        opponents = {info["opponent"] for info in callback.locals["infos"] if info}
        met[callback.model.gamma] |= opponents

    return OnStep(note)


def test_a_warm_up_meets_only_random_under_its_own_discount_and_leaves_no_snapshot(tmp_path):
    met, league = collections.defaultdict(set), {"opponents": "heuristic", "sampling": "even"}
    selfplay(
        tmp_path, exploiter_share=0, warmup=1, warmup_gamma=0.5, callback=meetings(met), **league
    )
    assert met[0.5] == {"random"}
    assert {"self", "heuristic"} <= met[1.0] <= {"self", "heuristic", "random", "step 1024"}


def test_a_stop_does_not_end_the_warm_up_and_more_steps_do_not_move_its_end(tmp_path):
    stopping, warm = OnStep(lambda callback: callback.num_timesteps != 1280), []
    selfplay(tmp_path, steps=8192, warmup=1, warmup_gamma=0.5, callback=stopping)
    noting = OnStep(
        lambda callback: warm.extend([callback.num_timesteps] * (callback.model.gamma < 1))
    )
    training.selfplay(GAME, out=tmp_path, resume=True, steps=12_000, callback=noting)
    assert max(warm) == 1280 + 3 * 1024  # the first rollout's end beyond half of 8,192


@pytest.mark.parametrize(("warmup", "anchor"), [(0, "step 0"), (1, "step 1024")])
def test_the_anchor_is_the_first_snapshot_and_has_its_share_beside_its_turns(
    warmup, anchor, tmp_path
):
    def note(callback):
        games = callback.training_env.tables[0]
        of_each = dict(
            zip((each.label for each in games.agents), games.pool.probabilities, strict=False)
        )
        if anchor in of_each:
            shares.add(round(of_each[anchor], 6))

    shares = set()
    league = {"self_share": 0.2, "anchor_share": 0.75, "warmup": warmup, "sampling": "even"}
    selfplay(
        tmp_path, steps=8192, checkpoints=8, exploiter_share=0, callback=OnStep(note), **league
    )
    assert shares == {0.6, 0.8}  # 0.75 of the snapshots' 0.8, or all of that


@pytest.mark.parametrize("job", [train, selfplay])
def test_training_meets_its_opponents_by_their_weights(job, tmp_path):
    met = collections.Counter()

    def count(callback):
        met.update(info["opponent"] for info in callback.locals["infos"] if info)

    league = {"self_share": 0, "opponents_share": 1, "sampling": "even", "exploiter_share": 0}
    league = league if job is selfplay else {}
    job(tmp_path, opponents={"random": 1, "heuristic": 4}, callback=OnStep(count), **league)
    assert met["heuristic"] / met.total() == pytest.approx(0.8, abs=0.05)


@pytest.mark.slow
def test_only_a_network_with_a_memory_learns_a_game_that_needs_one(tmp_path):
    # Against random play, perfect recall wins 3/4, and any policy without a memory wins 1/2.
    settings = SMALL | LONGER | {"steps": 30_000, "learning_rate": 1e-2, "logit_scale": 10}
    shares = {
        network: training.train(recall.GAME, out=tmp_path / network, network=network, **settings)
        for network in ("gru", "rows")
    }
    assert shares["gru"].results[0].share == pytest.approx(0.75, abs=0.02)
    assert shares["rows"].results[0].share == pytest.approx(0.5, abs=0.03)


def test_dqn_masks_its_exploration_its_choice_and_its_target():
    env = training.make_vec("verflixxt", 64)
    learner = training.MaskedDQN("RowsPolicy", env, buffer_size=100)
    observations, masks = env.reset(), env.action_masks()
    chosen = []
    for learner.exploration_rate in (0.0, 1.0):
        chosen.append(learner.predict(observations, action_masks=masks)[0])
        assert masks[np.arange(64), chosen[-1]].all()
    assert not np.array_equal(*chosen)
    with torch.no_grad():
        targets = learner.q_net_target(torch.from_numpy(np.hstack([observations, masks]))).numpy()
    assert np.array_equal(targets == ILLEGAL, ~masks)
    with pytest.raises(envs.InputError, match="pass action_masks="):
        learner.predict(observations)


@pytest.mark.parametrize("algo", settings.LEARNERS)
def test_no_learner_depends_on_the_scale_of_the_rewards(algo, tmp_path, monkeypatch):
    def learnt(name):
        early = {"learning_starts": 64} if algo == "dqn" else {}
        train(tmp_path / name, algo=algo, options={"reward": "score"}, **early)
        return agents.load(tmp_path / name, batch).network.outputs(seen, legal, None)

    batch = envs.make_batch(GAME, 50)
    seen, legal = batch.reset(seed=1).observation, batch.state_batch.legal_actions
    usual, play, step = learnt("usual"), Trials.play, SeatGames.step
    calibrate = TrainableNetwork.calibrate

    def times_64(method, name):
        def scaled(*arguments, **keywords):
            result = method(*arguments, **keywords)
            return dataclasses.replace(result, **{name: 64 * getattr(result, name)})

        return scaled

    monkeypatch.setattr(Trials, "play", times_64(play, "rewards"))
    monkeypatch.setattr(SeatGames, "step", times_64(step, "seats_rewards"))
    monkeypatch.setattr(
        TrainableNetwork,
        "calibrate",
        lambda x, *rest: (calibrate(x, *rest), x.value_scale.mul_(64)),
    )
    scaled = learnt("scaled")
    assert scaled.logits == pytest.approx(usual.logits, abs=0.02)
    assert scaled.values == pytest.approx(64 * usual.values, abs=0.5)


def test_a_policy_that_has_learnt_nothing_gets_plain_remarks(tmp_path):
    class Stubborn(torch.nn.Module):
        def __init__(self, spec):
            super().__init__()
            self.logits = torch.nn.Parameter(torch.tensor([50.0, 0.0]))

        def forward(self, observation, action_mask):
            return self.logits.expand(len(observation), 2), observation[:, 0] * 0

    brief = small(steps=64, num_envs=4, checkpoints=1, network=Stubborn, learning_rate=0)
    summary = training.train("examples.no_thanks:GAME", out=tmp_path / "a", **brief)
    assert summary.remarks[-1] == "The policy always plays action 0 where that is legal."
    assert "no better than random" in train(tmp_path / "b", learning_rate=0).remarks[0]
    assert train(tmp_path / "c", **LONGER).remarks == []


def test_hard_sampling_prefers_those_who_beat_the_learner_and_forgets_nobody():
    shares = np.array([0.0, 0.25, 1.0])
    assert priorities(shares, 0.25, "even") == pytest.approx([1 / 3] * 3)
    assert priorities(shares, 0.25, "hard") == pytest.approx(np.array([1, 0.25, 0.01]) / 1.26)
