"""What a release stored opens whole, and what it left half done is finished."""

import base64
import csv
import json
import re
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3.common.save_util import load_from_zip_file

from tests.release.write_files import ARENA, GAME, INTERRUPTED_AT, OPTIONS, TINY_EXPLOIT, TINY_RUN
from vexzoo import agents, benchmarks, envs, training

every_game = pytest.mark.parametrize("game", envs.GAMES)
every_run = pytest.mark.parametrize("run", ["ppo", "dqn", "lookahead", "selfplay"])

pytestmark = pytest.mark.usefixtures("stored")


def read(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def rows_of(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def cut_down(new, old):
    """`new` without the keys that are newer than `old`, at any depth."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: cut_down(new[key], old[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [cut_down(*pair) for pair in zip(new, old, strict=True)]
    return new


def nearly(data):
    """Intervals may move in their last digits with the library that gives Student's quantile."""
    if isinstance(data, dict):
        ends = {key: pytest.approx(data[key], rel=2e-3) for key in ("low", "high") if key in data}
        return {key: nearly(value) for key, value in data.items()} | ends
    return list(map(nearly, data)) if isinstance(data, list) else data


@every_game
def test_a_set_has_the_hash_that_its_files_carry(game):
    facts = envs.describe_game(game, card_set=f"sets/{game}.toml")
    assert facts["set_hash"] == read(f"positions/{game}.json")["rules"]["set_hash"]


@every_game
def test_a_position_opens_whole(game):
    position, env = read(f"positions/{game}.json"), envs.make(game)
    env.reset(options={"position": position})
    assert cut_down(env.position(), position) == position


@every_game
def test_a_replay_leads_to_the_same_position_and_results(game):
    replay, position = envs.load_replay(f"replays/{game}.json"), read(f"positions/{game}.json")
    assert cut_down(replay.env_at(position["steps"]).position(), position) == position
    results = read(f"replays/{game}.json")["results"]
    assert cut_down(replay.env_at().results(), results) == results
    later = envs.load_replay(f"replays/{game}-from-position.json")
    assert later.env_at().results()["steps"] == position["steps"] + 10


@pytest.fixture
def deals():
    batch = envs.make_batch(GAME, 32, **OPTIONS)
    return batch, batch.reset(seed=0)


def test_each_policy_makes_the_same_choices(deals):
    batch, _ = deals
    choices = read("choices.json")
    assert {run: agents.load(run, batch).act(batch).tolist() for run in choices} == choices


@pytest.mark.parametrize("run", ["ppo", "lookahead", "selfplay"])
def test_sb3_loads_a_model_that_makes_the_same_choices(run, deals):
    _, step = deals
    model = MaskablePPO.load(f"runs/{run}/model.zip")
    chosen, _ = model.predict(step.observation, action_masks=step.action_mask, deterministic=True)
    assert chosen.tolist() == read("choices.json")[f"runs/{run}"]


def test_masked_dqn_loads_a_model_that_makes_the_same_choices(deals):
    from vexzoo.training.dqn import MaskedDQN

    _, step = deals
    with_masks = np.hstack([step.observation, step.action_mask])
    chosen, _ = MaskedDQN.load("runs/dqn/model.zip").predict(with_masks, deterministic=True)
    assert chosen.tolist() == read("choices.json")["runs/dqn"]


def updates_in(model):
    _, parameters, _ = load_from_zip_file(model, load_data=False)
    state = parameters["policy.optimizer"]["state"][0]
    return int(state.get("step", state.get("count")))  # Adam's or SOAP's


@every_run
def test_an_interrupted_run_goes_on_from_its_checkpoint(run, no_pictures):
    folder = Path("runs", run)
    record, logged = read(folder / "run.json"), rows_of(folder / "progress.csv")
    updates = updates_in(folder / "model.zip")
    assert (record["steps"], record["results"]) == (INTERRUPTED_AT, None)
    job = training.selfplay if run == "selfplay" else training.train
    summary = job(GAME, out=folder, resume=True, **record["settings"])
    assert summary.steps == TINY_RUN["steps"]
    assert [each.opponent for each in summary.results[:2]] == ["random", "heuristic"]
    # The optimiser goes on counting. Each seat's last decision is still open, and is not learnt.
    assert updates < updates_in(folder / "model.zip") <= 2 * updates
    assert cut_down(read(folder / "run.json")["curve"][:1], record["curve"]) == record["curve"]
    assert cut_down(rows_of(folder / "progress.csv")[: len(logged)], logged) == logged


def test_finished_seeds_give_the_same_summary(no_pictures):
    summary = read("runs/seeds/summary.json")
    del summary["format_version"]  # it is written anew
    training.train(GAME, out="runs/seeds", resume=True)
    assert cut_down(read("runs/seeds/summary.json"), summary) == nearly(summary)


def test_a_stored_search_is_not_played_again(no_pictures):
    if not (path := Path("runs/exploit/search.json")).exists():
        pytest.skip("this release's exploit had no search")
    won, written = read(path)["result"], path.stat().st_mtime_ns
    found = training.exploit(GAME, "heuristic", out=path.parent, resume=True, **TINY_EXPLOIT)
    (search,) = (each for each in found.responses if each.method == "search:2")
    assert cut_down(search.model_dump(), won) == won
    assert path.stat().st_mtime_ns == written


def test_a_half_finished_arena_plays_the_rest_and_has_the_same_results(no_pictures):
    (done,) = Path("arena/chunks").iterdir()
    written = done.stat().st_mtime_ns
    results, whole = benchmarks.arena(GAME, out="arena", **ARENA), read("results.json")
    del whole["vexzoo"], whole["timing"]
    whole["settings"][0]["search_version"] = 2  # version 1 differed only in truncated games
    assert cut_down(results, whole) == nearly(whole)
    assert cut_down(rows_of("arena/games.csv"), rows_of("games.csv")) == rows_of("games.csv")
    assert done.stat().st_mtime_ns == written


def test_a_speed_report_has_the_keys_that_it_had(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)  # timing the peers would take seconds
    old, new = read("speed.json"), benchmarks.speed([GAME], sections=["playouts"], rounds=1)
    then, now = (row for each in (old, new) for row in each["rates"] if row["game"] == GAME)
    assert new.keys() >= old.keys()
    assert now.keys() >= then.keys()
    assert now["steps_a_game"] == then["steps_a_game"]


def test_the_samples_name_no_folder_of_the_computer_that_wrote_them():
    for path in filter(Path.is_file, Path().rglob("*")):
        contents = [path.read_bytes()]
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                pickles = re.findall(rb'":serialized:": "(.*?)"', archive.read("data"))
            contents += map(base64.b64decode, pickles)
        assert not re.search(rb"/(home|root|tmp|usr|Users)/|\w\w\.py\b", b" ".join(contents)), path
