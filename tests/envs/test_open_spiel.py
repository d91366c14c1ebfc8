"""The games as OpenSpiel sees them, under its own checks and algorithms."""

import copy
import importlib
import pickle

import numpy as np
import pytest

from tests.tiny.game import GAME
from vexzoo import agents, envs

pyspiel = pytest.importorskip("pyspiel")
importlib.import_module("vexzoo.envs.open_spiel")


@pytest.fixture
def tiny(monkeypatch):
    """A game that is registered after the import. The registry forgets it again."""
    monkeypatch.setattr(envs.registry, "_entries", dict(envs.registry._entries))
    monkeypatch.setattr(envs.registry, "_listeners", [envs.open_spiel._register])
    envs.register("tiny", GAME)
    return pyspiel.load_game("vexzoo_tiny")


def dealt(game, steps=0):
    state = game.new_initial_state()
    for _ in range(1 + steps):
        state.apply_action(state.legal_actions()[0])
    return state


@pytest.mark.parametrize("name", envs.GAMES)
def test_open_spiels_own_checks_pass(name):
    game = pyspiel.load_game(f"vexzoo_{name}", {"max_steps": 30})
    pyspiel.random_sim_test(game, num_sims=1, serialize=False, verbose=False)


@pytest.mark.parametrize("reward", ["win", "score"])
def test_whole_games_pay_what_the_env_pays(tiny, reward):
    game = pyspiel.load_game("vexzoo_tiny", {"num_players": 3, "reward": reward})
    pyspiel.random_sim_test(game, num_sims=3, serialize=False, verbose=False)
    state = dealt(game, 9)
    assert state.is_terminal() and any(state.returns())
    assert state.returns() == pytest.approx(list(state.env.rewards.values()))


def test_a_truncated_game_is_adjudicated(tiny):
    state = dealt(pyspiel.load_game("vexzoo_tiny(max_steps=1)"), 1)
    assert state.returns()[state.full_history()[1].player] == 1  # only its card has scored


def test_parameters_are_the_options():
    game = pyspiel.load_game("vexzoo_havic(decks=dorm;kegger,max_steps=50)")
    assert (
        game.game_spec.identity()
        == envs.make("havic", decks=["dorm", "kegger"], max_steps=50).game_spec.identity()
    )
    assert pyspiel.load_game("vexzoo_vudu", {"num_players": 6}).num_players() == 6
    for parameters, problem in ({"num_players": 9}, "num_players"), ({"reward": "shaped"}, "score"):
        with pytest.raises(envs.InputError, match=problem):
            pyspiel.load_game("vexzoo_vudu", parameters)


def test_the_seed_decides_the_deals(tiny):
    def deals(seed):
        game = pyspiel.load_game("vexzoo_tiny", {"rng_seed": seed})
        return [str(dealt(game)) for _ in range(5)]

    assert deals(1) == deals(1) != deals(2)
    assert len(set(deals(1))) > 1


def test_a_resampled_state_keeps_the_information_state_and_draws_the_rest_afresh(tiny):
    state = dealt(tiny, 2)
    seat, sampler = state.current_player(), pyspiel.UniformProbabilitySampler(0, 0.0, 1.0)
    twins = [state.resample_from_infostate(seat, sampler) for _ in range(10)]
    for twin in twins:
        assert twin.information_state_string() == state.information_state_string()
        assert twin.observation_tensor() == state.observation_tensor()
        assert (twin.legal_actions(), twin.history()) == (state.legal_actions(), state.history())
    assert len({twin.observation_string(1 - seat) for twin in twins}) > 1
    child = state.child(state.legal_actions()[0])
    assert child.information_state_string(seat) != state.information_state_string(seat)


def test_a_state_survives_its_own_serialisation(tiny):
    state = dealt(tiny, 2)
    twin = tiny.deserialize_state(state.serialize())
    assert (str(twin), twin.history()) == (str(state), state.history())
    assert twin.information_state_string() == state.information_state_string()


def test_is_mcts_plays_a_game_against_one_of_our_agents(tiny):
    from open_spiel.python.algorithms import ismcts, mcts

    rng = np.random.RandomState(0)
    bot = ismcts.ISMCTSBot(tiny, mcts.RandomRolloutEvaluator(1, rng), 1.4, 10, random_state=rng)
    heuristic, state = agents.load("heuristic", tiny), dealt(tiny)
    while not state.is_terminal():
        action = heuristic.act(state.env) if state.current_player() else bot.step(state)
        state.apply_action_with_legality_check(action)
    assert sum(state.returns()) == 0 and state.env.results()["ending"] == "hands_empty"


def test_a_learner_gets_observations_and_rewards(tiny):
    from open_spiel.python import rl_environment

    env = rl_environment.Environment(tiny)
    step = env.reset()
    while not step.last():
        seat = step.observations["current_player"]
        seen = env.get_state.env.observe(f"player_{seat}")
        assert step.observations["info_state"][seat] == seen["observation"].tolist()
        assert step.observations["legal_actions"][seat] == seen["action_mask"].nonzero()[0].tolist()
        step = env.step(step.observations["legal_actions"][seat][:1])
    assert step.rewards == list(env.get_state.env.rewards.values())


def test_the_seed_of_a_learners_env_decides_its_deals():
    from open_spiel.python import rl_environment

    def deals(env):
        return [str(env.reset().observations["info_state"]) for _ in range(3)]

    env, other = (rl_environment.Environment("vexzoo_verflixxt", players=3) for _ in range(2))
    assert env.num_players == 3
    assert len({*deals(env), *deals(other)}) == 6
    env.seed(1)
    first = deals(env)
    env.seed(1)
    assert deals(env) == first
    env.seed(2)
    assert not set(deals(env)) & set(first)


def played_on(state, steps=12):
    for _ in range(steps):
        state.apply_action(state.legal_actions()[0])
    return str(state)


@pytest.mark.parametrize("clone_of", [lambda state: state.clone(), copy.deepcopy])
def test_clones_roll_their_own_dice_and_leave_the_real_ones_alone(clone_of):
    state, twin = (
        dealt(pyspiel.load_game("vexzoo_verflixxt(edition=base,rng_seed=1)")) for _ in range(2)
    )
    futures = [played_on(clone_of(state)) for _ in range(30)]
    last = clone_of(state)
    assert played_on(state) == played_on(twin)
    assert len({*futures, played_on(last), str(state)}) == 32


def test_a_clone_draws_other_cards_and_keeps_every_information_state():
    state = dealt(pyspiel.load_game("vexzoo_havic(rng_seed=1)"), 3)
    assert len({played_on(state.clone(), 30) for _ in range(5)}) > 1
    for _ in range(20):
        clones, action = [state.clone(), state.clone()], state.legal_actions()[0]
        for each in (state, *clones):
            each.apply_action(action)
        if str(clones[0]) == str(state):  # the move drew no card
            for seat in range(2):
                key = state.information_state_string(seat)
                assert clones[0].information_state_string(seat) == key
        assert str(clones[1]) == str(state)


def test_games_and_states_can_be_pickled():
    game = pyspiel.load_game("vexzoo_havic(rng_seed=1)")
    state = dealt(game, 3)
    assert played_on(pickle.loads(pickle.dumps(state))) == played_on(state)
    assert str(dealt(pickle.loads(pickle.dumps(game)))) == str(dealt(game))


@pytest.mark.parametrize("name", envs.GAMES)
def test_the_tools_that_the_docs_name_run(name):
    from open_spiel.python.algorithms import generate_playthrough, ismcts, mcts
    from open_spiel.python.algorithms.outcome_sampling_mccfr import OutcomeSamplingSolver

    text = generate_playthrough.playthrough(short := f"vexzoo_{name}(max_steps=4)", None, seed=1)
    assert text.count("Apply action") == 4 + 4 and "ObservationString(1)" in text
    game = pyspiel.load_game(short)
    bots = [pyspiel.make_uniform_random_bot(seat, 0) for seat in range(game.num_players())]
    bots[0] = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(), 1.4, 3)
    assert sum(pyspiel.evaluate_bots(game.new_initial_state(), bots, 0)) == pytest.approx(0)
    solver = OutcomeSamplingSolver(pyspiel.load_game(f"vexzoo_{name}(max_steps=100)"))
    solver.iteration()
    assert all(np.isfinite(each).all() for each in solver._infostates.values())
