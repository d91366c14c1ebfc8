"""Training over many tables, and the league's exploiters."""

import collections
import json

import numpy as np
import pytest

from tests.training.runs import OnStep, selfplay, small, train, weights_of
from vexzoo import envs, training
from vexzoo.cli import main
from vexzoo.envs.common.errors import IllegalActionError, InputError
from vexzoo.envs.registry import find_game
from vexzoo.envs.sweeps import Sweep
from vexzoo.training.runs.record import read_record


def played(env, steps):
    """The last info of each game, and all observations."""
    env.seed(0)
    rng, seen, ended = np.random.default_rng(0), [env.reset()], []
    for _ in range(steps):
        masks = env.action_masks()
        observations, _, dones, infos = env.step((masks * (1 + rng.random(masks.shape))).argmax(1))
        seen.append(observations)
        ended += [infos[row] for row in np.flatnonzero(dones)]
    return ended, np.array(seen)


def test_each_grid_is_drawn_equally_often_and_each_table_within_it():
    grids = [{}, {"num_players": [3, 5], "card_set": "generated:7-8"}]
    sweep = Sweep(find_game("vudu"), {}, grids)
    drawn = collections.Counter(map(sweep.name, sweep.draw(np.random.default_rng(0), 8000)))
    names = [f"num_players={n} card_set=generated:{k}" for n in (3, 5) for k in (7, 8)]
    assert drawn == pytest.approx({"default": 4000} | dict.fromkeys(names, 1000), rel=0.1)
    assert (sweep.table(4).num_players, sweep.table(4).options.card_set) == (5, "generated:8")


@pytest.mark.parametrize(
    ("sweep", "problem"),
    [
        ({"card_set": "generated:999990-1000005"}, "runs into the test split"),
        ({"card_set": "generated:0-99999999999"}, "runs into the test split"),
        ({"card_set": "generated:0-999999"}, "at most 100,000 values"),
        ({"card_set": "generated:5-2"}, "is empty"),
        ({"card_set": ["generated:0-3", "generated:2"]}, "different values"),
        ({"num_players": [4, 9]}, "num_players"),
        ({"num_players": [4, 5]}, "only tables with equal spaces"),
        ({"reward": ["win", "shaped"]}, "the same at all tables"),
        ({"players": [3]}, "num_players"),
        ("generated:0-9", "a dict of lists"),
    ],
)
def test_a_bad_sweep_is_refused(sweep, problem):
    with pytest.raises(InputError, match=problem):
        training.make_vec("vudu", 2, sweep=sweep)


def test_test_sets_can_be_named():
    sweep = Sweep(find_game("havic"), {}, {"card_set": "generated:1000000-1000099"})
    assert [sweep.choice(n)["card_set"] for n in range(100)] == envs.generated_sets("havic", "test")


def test_make_vec_goes_through_the_sets_cuts_no_game_short_and_reproduces():
    sweep = {"card_set": "generated:0-999"}
    env = training.make_vec("verflixxt", 32, opponents="random", sweep=sweep)
    ended, seen = played(env, 400)
    assert len({info["table"] for info in ended}) > 6
    assert not any(info["TimeLimit.truncated"] for info in ended)
    assert all(sum(info["results"]["shares"]) == pytest.approx(1) for info in ended)
    assert (seen >= env.observation_space.low).all()
    assert (seen <= env.observation_space.high).all()
    assert np.array_equal(played(env, 400)[1], seen)


def test_an_illegal_action_at_one_table_changes_no_game_at_another():
    env = training.make_vec("havic", 8, sweep={"card_set": "generated:0-1"})
    played(env, 1)
    actions, last = env.action_masks().argmax(axis=1), env.tables[1].rows[-1]
    before = [games.state_batch.steps.copy() for games in env.tables.values()]
    actions[last] = env.action_masks()[last].argmin()
    with pytest.raises(IllegalActionError, match=f"in game {last}"):
        env.step(actions)
    assert np.array_equal([games.state_batch.steps for games in env.tables.values()], before)


def test_an_opponent_that_misfits_a_table_is_refused_at_once():
    with pytest.raises(InputError, match="other cards"):
        training.make_vec(
            "havic", 2, opponents="pretrained,version=2", sweep=[{}, {"card_set": "generated:0-9"}]
        )


@pytest.mark.parametrize("algo", ["lookahead", "ppo", "dqn"])
def test_a_run_over_player_counts_has_results_by_table_and_resumes(algo, tmp_path):
    settings = {"algo": algo, "network": "traits", "sweep": {"num_players": [2, 3]}}
    settings |= {"learning_starts": 512} if algo == "dqn" else {}
    seats = set()
    watching = OnStep(lambda callback: seats.update(callback.training_env.acting.tolist()))
    summary = train(tmp_path, callback=watching, **settings)
    assert seats == {0, 1, 2}
    fair = {name: results[0].fair for name, results in summary.results_by_table.items()}
    assert fair == {"num_players=2": 1 / 2, "num_players=3": 1 / 3}
    before = weights_of(tmp_path)
    more = train(tmp_path, resume=True, steps=4096, algo=algo)
    assert more.results_by_table.keys() == fair.keys()
    assert weights_of(tmp_path) != before
    with pytest.raises(InputError, match="resuming cannot change"):
        train(tmp_path, resume=True, steps=8192, **settings | {"sweep": {"num_players": [2]}})


def test_a_network_for_one_table_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(InputError, match="the network gru needs tables with equal spaces"):
        train(tmp_path / "run", network="gru", sweep={"num_players": [2, 3]})
    assert not (tmp_path / "run").exists()


def test_a_changed_set_stops_a_sweep_from_resuming(tmp_path):
    envs.export_set("verflixxt", path := tmp_path / "mine.toml", card_set="generated:1")
    settings = small(sweep={"card_set": ["default", str(path)]}, final_games=4, eval_games=4)
    training.train("verflixxt", out=tmp_path / "run", **settings)
    path.unlink()
    envs.export_set("verflixxt", path, card_set="generated:2")
    with pytest.raises(InputError, match="has other cards than when the run began"):
        training.train("verflixxt", out=tmp_path / "run", resume=True, steps=4096)


def test_commas_sweep_an_option_unless_they_are_one_value(capsys, tmp_path):
    def config(*words):
        assert main(["train", *words, "--print-config"]) == 0
        return capsys.readouterr().out

    swept = config("vudu", "-o", "num_players=3,5", "-o", "card_set=generated:0-9")
    assert '{ num_players = [3, 5], card_set = ["generated:0-9"] }' in swept
    (tmp_path / "swept.toml").write_text(swept, encoding="utf-8")
    assert config("vudu", "--config", str(tmp_path / "swept.toml")) == swept
    assert 'decks = ["kegger", "lounge"]' in (one := config("havic", "-o", "decks=kegger,lounge"))
    assert "sweep" not in one


def test_exploiters_take_one_seat_and_are_still_there_after_resuming(tmp_path):
    seatings = collections.defaultdict(set)

    def note(callback):
        games = callback.training_env.tables[0]
        for drawn, seating in zip(games.drawn, games.seating, strict=True):
            if drawn >= 0:
                seatings[games.agents[drawn].label.split()[0]].add(int((seating >= 0).sum()))

    settings = {"options": {"num_players": 3}, "steps": 5120, "callback": OnStep(note)}
    selfplay(tmp_path, **settings)
    assert seatings == {"exploiter": {1}, "step": {2}}
    record = read_record(tmp_path)
    assert [point.steps for point in record.exploiters] == [2048, 3072, 4096]
    exploiter = tmp_path / "exploiters/step_3072.safetensors"
    assert weights_of(exploiter) != weights_of(tmp_path / "checkpoints/step_3072.safetensors")
    seatings.clear()
    selfplay(tmp_path, resume=True, **settings | {"steps": 6144})
    assert seatings["exploiter"] == {1}


def test_without_an_exploiter_share_none_is_trained(tmp_path):
    selfplay(tmp_path, exploiter_share=0)
    assert json.loads((tmp_path / "run.json").read_text("utf-8"))["exploiters"] == []
