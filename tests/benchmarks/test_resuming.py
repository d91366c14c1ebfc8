"""An arena loses no finished game, and mixes none with another arena's."""

import json
import multiprocessing
import shutil

import numpy as np
import pytest

from tests.agents.players import Lowest, Noisy, fused
from tests.benchmarks.arenas import PLAYERS, arena, figures, games_in
from tests.kills import kills
from vexzoo import benchmarks, envs
from vexzoo.envs.common.files import write_bytes

pytestmark = pytest.mark.usefixtures("no_pictures")


def test_the_seed_alone_decides_and_a_dead_worker_loses_no_chunk(tmp_path, temporary, monkeypatch):
    monkeypatch.setenv("PATH", "")  # workers must end without `pgrep`, which slim systems lack
    entrants = [fused(tmp_path / "fuses", 20, "die"), "search:8", Noisy(seed=1)]
    with pytest.raises(envs.InputError, match=r"worker process died.*resume"):
        arena(entrants, workers=2, out=tmp_path / "two")
    assert list((tmp_path / "two" / "chunks").iterdir())
    results = figures(arena(entrants, workers=2, out=tmp_path / "two"))
    assert not multiprocessing.active_children()
    np.random.seed(5)
    assert figures(arena(entrants, out=tmp_path / "one")) == results
    assert np.random.random() == np.random.RandomState(5).random()
    assert games_in(tmp_path / "one") == games_in(tmp_path / "two")
    assert arena(entrants, seed=1)["matches"] != results["matches"]
    assert not list(temporary.glob("vexzoo*"))


def test_an_interrupted_arena_plays_only_what_is_missing(tmp_path, temporary):
    entrants = [fused(tmp_path / "fuses", 14, "stop"), "random"]
    with pytest.raises(KeyboardInterrupt, match=f"--out {temporary}"):
        arena(entrants)
    (folder,) = temporary.iterdir()
    damaged, *kept = sorted((folder / "chunks").iterdir())
    damaged.write_bytes(damaged.read_bytes()[:100])
    before = [path.stat().st_ino for path in kept]
    assert figures(arena(entrants, out=folder)) == figures(arena(entrants))
    assert kept
    assert [path.stat().st_ino for path in kept] == before


def test_a_folder_is_never_used_for_another_arena(tmp_path):
    results = arena(out=tmp_path / "a")
    assert arena(out=tmp_path / "a") == results
    for other, key in [({"seed": 1}, "seed"), ({"games": 80}, "games"), ({"max_steps": 9}, "sett")]:
        with pytest.raises(envs.InputError, match=f"another arena .'{key}"):
            arena(out=tmp_path / "a", **other)
    arena([Lowest(), "random"], out=tmp_path / "b")
    with pytest.raises(envs.InputError, match="objects may have changed"):
        arena([Lowest(), "random"], out=tmp_path / "b")
    (tmp_path / "results.json").write_text("mine")
    with pytest.raises(envs.InputError, match=r"has results\.json already"):
        arena(out=tmp_path)
    assert (tmp_path / "results.json").read_text() == "mine"


@pytest.mark.parametrize(
    ("agent", "settings"),
    [
        (Lowest(), {"games": 2, "record": True}),
        (f"{PLAYERS}:Fragile,on=[2,3],how=raise", {"games": 10, "on_agent_error": "forfeit"}),
    ],
)
def test_a_kill_at_any_write_resumes_to_the_whole_result(tmp_path, monkeypatch, agent, settings):
    def draw(path, *_, **__):
        write_bytes(path, b"a picture")

    def play():
        return arena([agent, "random"], out=out, **settings)

    def whole():
        files = [path for path in out.rglob("*") if path.is_file() and path.name != ".lock"]
        contents = {path: None if path.suffix == ".npz" else path.read_bytes() for path in files}
        return contents | {
            out / "results.json": figures(json.loads(contents[out / "results.json"]))
        }

    monkeypatch.setattr("vexzoo.benchmarks.arenas.cross_table.draw_cross_table", draw)
    out = tmp_path / "out"
    assert play()["matches"][0]["forfeits"] or "record" in settings
    expected = whole()
    shutil.rmtree(out)
    seen = set()
    for left in kills(play, out):
        seen |= set(left)
        if "results.json" not in left:
            play()
        assert whole() == expected, left
    assert {".lock", "arena.json", "chunks/0-0-0.npz", "games.csv", "cross_table.png"} <= seen


def test_a_second_arena_in_the_same_folder_is_refused(tmp_path):
    class Intruder(Lowest):
        def act(self, view):
            arena(out=tmp_path)

    with pytest.raises(envs.InputError, match="another process is working in"):
        arena([Intruder(), "random"], out=tmp_path)


def test_running_a_finished_arena_again_leaves_its_owners_notes(tmp_path):
    arena(out=tmp_path)
    with (tmp_path / "games.csv").open("a") as file:
        file.write("my notes")
    arena(out=tmp_path, anchor="random")
    assert (tmp_path / "games.csv").read_text().endswith("my notes")


def test_a_folder_outlives_a_release_a_new_option_and_a_moved_game(tmp_path):
    def stored_by_an_earlier_release(**settings):
        shutil.rmtree(out, ignore_errors=True)
        results = arena(out=out, **settings)
        plan = json.loads((out / "arena.json").read_text()) | {"vexzoo": "0.0.1"}
        rules = plan["settings"][0]["rules"]
        del rules["options"]["reward"]
        rules["import_path"] = "elsewhere:GAME"
        (out / "arena.json").write_text(json.dumps(plan))
        return results

    out = tmp_path / "out"
    assert stored_by_an_earlier_release() == arena(out=out)
    stored_by_an_earlier_release(reward="shaped")
    with pytest.raises(envs.InputError, match="'settings' differs"):
        arena(out=out, reward="shaped")


def test_a_pools_worker_plays_an_arena_by_itself(monkeypatch):
    expected = figures(arena())
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)  # as `Pool` marks them
    assert figures(arena(workers=2)) == expected


def test_pretrained_stays_the_policy_that_an_old_folder_began_with(tmp_path):
    match = {"games": 16, "workers": 1, "truncation": "draw"}
    first = benchmarks.arena("havic", ["pretrained,version=1", "random"], out=tmp_path, **match)
    plan = (tmp_path / "arena.json").read_text().replace(",version=1", "")
    (tmp_path / "arena.json").write_text(json.dumps(json.loads(plan) | {"vexzoo": "0.1.0"}))
    next((tmp_path / "chunks").iterdir()).unlink()
    again = benchmarks.arena("havic", ["pretrained", "random"], out=tmp_path, **match)
    assert again["matches"][0]["mean_steps"] == first["matches"][0]["mean_steps"]
