import contextlib
import functools
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from tests.tiny.game import GAME
from tests.training.own import as_ray_passes_it
from vexzoo import agents, envs, training

# Seat 0 plays its last card, and seat 1 then takes the game with a 4.
LOST = {"player": 0, "points": [0, 0], "hands": [["1", "2"], ["3", "4"]]}
# Seat 1 has no choice left, and wins.
DECIDED = {"player": 0, "points": [0, 0], "hands": [["1"], ["4"]]}


def play(env, seed=None):
    """One game of the first legal action: the observations, the return and the last info."""
    observation, _ = env.reset(seed=seed)
    seen, total, ended = [observation], 0.0, False
    while not ended:
        observation, reward, terminated, truncated, info = env.step(env.action_masks().argmax())
        seen.append(observation)
        total, ended = total + reward, terminated or truncated
    return np.array(seen), total, info


def aec_return(game, seed, seat, **options):
    env, total = envs.make(game, **options), 0.0
    env.reset(seed=seed)
    heuristic = agents.load("heuristic", env)
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, _ = env.last()
        is_learner = agent == f"player_{seat}"
        total += reward * is_learner
        if terminated or truncated:
            env.step(None)
        else:
            env.step(observation["action_mask"].argmax() if is_learner else heuristic.act(env))
    return total


@pytest.mark.parametrize("game", envs.GAMES)
@pytest.mark.parametrize(
    "changes", [{}, {"reward": "shaped"}, {"reward": "shaped", "max_steps": 9}]
)
def test_the_return_is_the_seats_return_in_the_aec_env(game, changes):
    env = training.make_gym(game, opponents="heuristic", **changes)
    for seed in range(3):
        seen, total, info = play(env, seed)
        assert total == pytest.approx(aec_return(game, seed, info["seat"], **changes))
        assert all(observation in env.observation_space for observation in seen)


@pytest.mark.parametrize("game", envs.GAMES)
def test_the_vec_envs_returns_are_those_of_the_aec_env(game):
    env = training.make_vec(game, 4, opponents="heuristic", reward="shaped")
    seeds, totals, running = env.seed(3), np.zeros(4), np.ones(4, bool)
    env.reset()
    while running.any():
        _, rewards, ended, infos = env.step(env.action_masks().argmax(axis=1))
        totals += rewards * running
        for row in np.flatnonzero(ended & running):
            expected = aec_return(game, seeds[row], infos[row]["seat"], reward="shaped")
            assert totals[row] == pytest.approx(expected, abs=1e-4)
            assert infos[row]["episode"]["r"] == pytest.approx(expected)
            assert infos[row]["terminal_observation"] in env.observation_space
        running &= ~ended


@pytest.mark.parametrize("game", envs.GAMES)
def test_gymnasiums_and_sb3s_checkers_pass(game):
    from stable_baselines3.common.env_checker import check_env as check_for_sb3

    env = gymnasium.make(f"vexzoo/{game}-v0", on_illegal="forfeit").unwrapped
    check_env(env, skip_render_check=True)
    check_for_sb3(env)


def test_a_loss_on_the_opponents_turn_arrives():
    env = training.make_gym(GAME, opponents="heuristic", seat=0)
    env.reset(options={"position": LOST})
    _, reward, terminated, truncated, info = env.step(0)
    assert (reward, terminated, truncated) == (-1.0, True, False)
    assert info["results"]["shares"] == [0.0, 1.0]
    assert not env.action_masks().any()
    with pytest.raises(envs.InputError, match="call reset"):
        env.step(0)


def test_a_game_that_ends_before_the_first_decision_offers_one_action():
    env = training.make_gym(GAME, opponents="heuristic", seat=1)
    env.reset(options={"position": DECIDED})
    assert env.action_masks().tolist() == [True, False, False, False]
    assert env.step(0)[1:3] == (1.0, True)


def test_forced_moves_are_played_for_the_learner():
    env = training.make_vec("verflixxt", 32)
    env.seed(0)
    env.reset()
    for _ in range(80):
        assert env.action_masks().sum(axis=1).min() >= 2
        env.step(env.action_masks().argmax(axis=1))


def test_seats_and_opponents_are_drawn_afresh_unless_the_seat_is_set():
    env = training.make_gym(GAME, num_players=3)
    infos = [play(env, 0 if game == 0 else None)[2] for game in range(60)]
    assert len({(info["seat"], info["opponent"]) for info in infos}) == 3 * 2
    env = training.make_gym(GAME, num_players=3, seat=2)
    assert {play(env, seed)[2]["seat"] for seed in range(10)} == {2}


def test_one_seed_is_one_game_on_a_used_or_pickled_env():
    env = training.make_gym("verflixxt", opponents="random")
    first = play(env, 5)[0]
    twin = pickle.loads(pickle.dumps(env))
    following = play(env)[0]
    assert np.array_equal(play(twin)[0], following)
    assert not np.array_equal(first[0], following[0])
    assert np.array_equal(play(env, np.int64(5))[0], first)


def test_neighbouring_seeds_of_a_learner_share_no_deals():
    from sb3_contrib import MaskablePPO

    def first_deals(seed):
        env = training.make_vec("verflixxt", 16, opponents="heuristic", seat=0)
        MaskablePPO("MlpPolicy", env, seed=seed, n_steps=4)
        return {row.tobytes() for row in env.reset()}

    assert first_deals(0) == first_deals(0)
    assert len(first_deals(0) | first_deals(1)) == 32


def test_truncation_is_reported_as_sb3_expects_and_arrays_stay_as_they_were():
    env = training.make_vec("verflixxt", 8, max_steps=12)
    first = env.reset()
    kept, ended = first.copy(), np.zeros(8, bool)
    while not ended.any():
        observations, _, ended, infos = env.step(env.action_masks().argmax(axis=1))
    row = ended.argmax()
    assert infos[row]["TimeLimit.truncated"] is True
    assert not np.array_equal(infos[row]["terminal_observation"], observations[row])
    assert np.array_equal(first, kept)


@pytest.mark.parametrize("action", [3, -1, 4, 0.0, [0, 1], None, True])
def test_a_bad_action_is_refused_and_changes_nothing(action):
    env = training.make_gym(GAME, opponents="heuristic", seat=0)
    env.reset(options={"position": LOST})
    with pytest.raises(envs.IllegalActionError):
        env.step(action)
    assert env.step(0)[1] == -1.0


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ({"seat": 2}, "seat is from 0 to 1"),
        ({"opponents": []}, "at least one opponent"),
        ({"opponents": "heuristik"}, "did you mean 'heuristic'"),
        ({"opponents": {"random": 0}}, "all opponents have a weight of 0"),
        ({"opponents": {"random": float("nan")}}, "must be from 0 to 1e12"),
        ({"opponents": ["random,weight=true"]}, "must be from 0 to 1e12"),
        ({"players": 2}, "unknown option"),
    ],
)
def test_bad_arguments_are_named(arguments, problem):
    with pytest.raises(envs.InputError, match=problem):
        training.make_gym(GAME, **arguments)


def test_a_users_agent_plays_in_batches_and_gets_its_history():
    class First:
        largest = 0

        def act(self, view):
            self.largest = max(self.largest, len(view.history()))
            return view.action_mask.argmax(axis=1)

    opponent = First()
    env = training.make_vec(GAME, 64, opponents=opponent)
    env.seed(0)
    env.reset()
    assert opponent.largest > 16


@pytest.mark.parametrize(
    "opponents", [{"random": 0.2, "heuristic": 0.8}, ["random,weight=0.25", "heuristic"]]
)
def test_opponents_are_drawn_by_their_weights(opponents):
    env = training.make_vec(GAME, 2000, opponents=opponents)
    env.seed(0)
    env.reset()
    infos = [info for _ in range(2) for info in env.step(env.action_masks().argmax(axis=1))[3]]
    met = [info["opponent"] for info in infos if info]
    assert met.count("random") / len(met) == pytest.approx(0.2, abs=0.03)
    single = training.make_gym(GAME, opponents={"random": 0, "heuristic": 1})
    assert {play(single, seed)[2]["opponent"] for seed in range(10)} == {"heuristic"}


def test_a_users_class_keeps_a_weight_that_it_takes_itself():
    weighing = "tests.training.own:Weighing,weight=7"
    env = training.make_gym(GAME, opponents=[f"{weighing},pool_weight=3", weighing])
    assert [agent.player.weight for agent in env.games.agents] == [7, 7]
    assert env.games.pool.probabilities.tolist() == [0.75, 0.25, 0]


class Moody:
    fails = False

    def act(self, view):
        assert not self.fails
        return view.action_mask.argmax(axis=1)


@pytest.mark.parametrize("batched", [False, True])
def test_after_an_opponents_error_the_learner_cannot_play_in_its_place(batched):
    opponent, position = Moody(), {"position": LOST}
    if batched:
        env, action = training.make_vec(GAME, 2, opponents=opponent, seat=0), np.zeros(2, int)
    else:
        env, action = training.make_gym(GAME, opponents=opponent, seat=0), 0

    def reset():
        (env.set_options(position), env.reset()) if batched else env.reset(options=position)

    reset()
    opponent.fails = True
    with pytest.raises(agents.AgentError):
        env.step(action)
    opponent.fails = False
    with pytest.raises(envs.InputError, match=r"call reset\(\)"):
        env.step(action + 2)  # which the opponent could play
    reset()
    assert np.all(env.step(action)[1] == -1.0)


@pytest.mark.parametrize("batched", [False, True])
def test_an_env_plays_on_from_read_only_buffers(batched):
    env = training.make_vec(GAME, 4) if batched else training.make_gym(GAME)
    env.reset()
    twin = as_ray_passes_it(env)
    for _ in range(10):
        action = env.action_masks().argmax(axis=-1)
        ours, theirs = env.step(action), twin.step(action)
        assert np.array_equal(ours[0], theirs[0])
        if not batched and ours[2]:
            assert np.array_equal(env.reset()[0], twin.reset()[0])


def test_gymnasium_and_sb3_find_the_metadata():
    env = gymnasium.make("vexzoo/verflixxt-v0", render_mode="ansi_list")
    env.reset(seed=0)
    env.step(env.unwrapped.action_masks().argmax())
    assert ["player_0" in frame for frame in env.render()] == [True, True]
    usual = envs.make(GAME).metadata["render_fps"]
    assert env.metadata["render_fps"] == training.make_vec(GAME, 2).metadata["render_fps"] == usual
    env.unwrapped.metadata["render_modes"].clear()
    assert "ansi" in training.make_gym(GAME).metadata["render_modes"]


def test_the_learners_view_is_rendered():
    env = training.make_gym("verflixxt", opponents="heuristic", seat=2, render_mode="ansi")
    env.reset(seed=1)
    assert "player_2" in env.render()


@pytest.mark.filterwarnings("ignore:.*already wrapped with a `Monitor`")
@pytest.mark.parametrize("native", [True, False])
def test_sb3s_wrappers_and_evaluation_callback_work(native):
    from sb3_contrib import MaskablePPO
    from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
    from stable_baselines3.common.monitor import Monitor
    from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor, VecNormalize

    def make():
        if native:
            return VecNormalize(VecMonitor(training.make_vec(GAME, 2)))
        return VecNormalize(DummyVecEnv([lambda: Monitor(training.make_gym(GAME))] * 2))

    evaluation = MaskableEvalCallback(make(), eval_freq=16, n_eval_episodes=4, verbose=0)
    model = MaskablePPO("MlpPolicy", make(), n_steps=16, batch_size=32, n_epochs=1, seed=0)
    model.learn(32, evaluation)
    assert -1 <= evaluation.last_mean_reward <= 1
    assert len(model.ep_info_buffer) > 8


@pytest.mark.slow
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_subprocess_plays_the_game_of_this_one(method):
    from sb3_contrib.common.maskable.utils import get_action_masks
    from stable_baselines3.common.vec_env import SubprocVecEnv

    make = functools.partial(training.make_gym, "verflixxt")
    with contextlib.closing(SubprocVecEnv([make], method)) as env:
        env.seed(5)
        seen = [env.reset()[0], env.step(get_action_masks(env).argmax(axis=1))[0][0]]
    assert np.array_equal(seen, play(make(), 5)[0][:2])


def test_make_gym_imports_no_torch():
    code = (
        "import sys; from vexzoo import training; training.make_gym('verflixxt').reset();"
        "sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
