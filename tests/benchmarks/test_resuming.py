"""An arena loses no finished game, and mixes none with another arena's."""

import json
import multiprocessing
import os
import shlex
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest

from tests.agents.players import Lowest, Mixed, Noisy, fused
from tests.benchmarks.arenas import PLAYERS, arena, figures, games_in
from tests.kills import kills
from vexzoo import benchmarks, envs
from vexzoo.envs.common.files import write_bytes

pytestmark = pytest.mark.usefixtures("no_pictures")


@pytest.mark.slow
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

    monkeypatch.setattr("vexzoo.benchmarks.arenas.running.draw_cross_table", draw)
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
    match = {"games": 16, "workers": 1}
    first = benchmarks.arena("havic", ["pretrained,version=1", "random"], out=tmp_path, **match)
    plan = (tmp_path / "arena.json").read_text().replace(",version=1", "")
    (tmp_path / "arena.json").write_text(
        json.dumps(json.loads(plan) | {"vexzoo": "0.1.0", "pretrained": None})
    )
    next((tmp_path / "chunks").iterdir()).unlink()
    again = benchmarks.arena("havic", ["pretrained", "random"], out=tmp_path, **match)
    assert again["matches"][0]["mean_steps"] == first["matches"][0]["mean_steps"]


def unfinished(folder):
    (folder / "results.json").unlink()
    max((folder / "chunks").iterdir()).unlink()


def test_an_agent_whose_imported_module_has_changed_is_refused(tmp_path, monkeypatch):
    def write(name, text):
        (tmp_path / f"{name}.py").write_text(text)
        monkeypatch.delitem(sys.modules, name, raising=False)

    monkeypatch.syspath_prepend(tmp_path)
    factory = f"from {PLAYERS} import Mixed\nimport skills\nmake = lambda: Mixed(skills.SKILL)"
    write("skills", "SKILL = 0")
    write("factory", factory)
    first = arena(["factory:make", "random"], out=tmp_path / "out")
    assert arena(["factory:make", "random"], out=tmp_path / "out") == first
    write("skills", "SKILL = 1.0")
    write("factory", factory)
    with pytest.raises(envs.InputError, match="factory:make now plays otherwise"):
        arena(["factory:make", "random"], out=tmp_path / "out")
    assert json.loads((tmp_path / "out/results.json").read_text()) == first


def test_an_object_with_other_weights_is_refused_among_many_seeds(tmp_path):
    def method(last):
        return {"ours": [Mixed(0), Mixed(0), Mixed(last)], "random": "random"}

    whole = arena(method(0), out=tmp_path)
    unfinished(tmp_path)
    with pytest.raises(envs.InputError, match="ours now plays otherwise"):
        arena(method(1), out=tmp_path)
    assert figures(arena(method(0), out=tmp_path)) == figures(whole)


def test_an_agent_that_does_not_repeat_itself_goes_on_only_when_asked(tmp_path):
    class Unseeded:
        def act(self, view):
            return Mixed(0.5).act(view)

    assert "resumed_unchecked" not in arena([Unseeded(), "random"], out=tmp_path, same_agents=True)
    unfinished(tmp_path)
    with pytest.raises(envs.InputError, match="add --same-agents"):
        arena([Unseeded(), "random"], out=tmp_path)
    assert arena([Unseeded(), "random"], out=tmp_path, same_agents=True)["resumed_unchecked"]


def test_sigterm_names_the_folder_as_a_shell_takes_it(tmp_path, monkeypatch, capsys):
    class Terminating(Lowest):
        def act(self, view):
            if list(temporary.glob("*/chunks")):
                os.kill(os.getpid(), signal.SIGTERM)
            return super().act(view)

    (temporary := tmp_path / "my files; $HOME").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    handler = signal.getsignal(signal.SIGTERM)
    with pytest.raises(SystemExit, match="143"):
        arena([Terminating(), "random"])
    words = shlex.split(capsys.readouterr().err.partition("--out")[2])
    assert [words[0]] == list(map(str, temporary.iterdir()))
    assert signal.getsignal(signal.SIGTERM) == handler


def test_a_worker_leaves_with_its_parent_where_getppid_never_changes():
    parent = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    program = (
        f"import os, time; os.getppid = lambda: {parent.pid};"
        "from vexzoo.benchmarks.arenas.workers import _start_worker;"
        f"_start_worker({parent.pid}); os.write(1, b'started'); time.sleep(60)"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as worker:
        assert (worker.stdout.read(7), worker.poll()) == (b"started", None)
        parent.communicate(b"\n")
        assert worker.wait() == 1  # and not 0, after its sleep
