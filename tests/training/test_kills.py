"""A job that is killed at any of its writes goes on to a whole result."""

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tests.kills import kills
from tests.tiny.game import GAME
from tests.training.runs import logged_steps, optimiser_steps, weights_of
from vexzoo import training
from vexzoo.envs.common.files import is_unfinished_write, write_bytes
from vexzoo.training.runs.record import read_record

TINY = {"steps": 32, "num_envs": 8, "n_steps": 4, "context": [2], "scorer": [2], "checkpoints": 1}
TINY |= {"eval_games": 2, "final_games": 2}


@pytest.fixture(autouse=True)
def quick_pictures(monkeypatch):
    def draw(path, *_, **__):
        write_bytes(path, b"a picture")

    for name in (
        "run.draw_curves",
        "jobs.draw_curves",
        "evaluating.draw_ratings",
        "evaluating.draw_cross_table",
    ):
        monkeypatch.setattr(f"vexzoo.training.runs.{name}", draw)


def files_in(folder):
    return {path for path in folder.rglob("*") if path.parent.name != "tensorboard"}


def require_whole(run):
    record = read_record(run)
    assert (record.steps, len(record.results) >= 2) == (32, True)
    assert [point.steps for point in record.curve] == logged_steps(run) == [0, 32]
    assert weights_of(run) == weights_of(run / "checkpoints/step_32.safetensors")
    assert optimiser_steps(run) == 1
    board = EventAccumulator(str(run / "tensorboard")).Reload()
    assert [event.step for event in board.Scalars("eval/random")] == [0, 32]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("job", "settings"), [(training.train, {}), (training.selfplay, {"rating_games": 2})]
)
def test_a_kill_at_any_write_resumes_to_a_whole_run(job, settings, tmp_path):
    out, whole, tried = tmp_path / "run", set(), 0

    def start():
        job(GAME, out=out, **TINY | settings)
        whole.update(() if whole else files_in(out))

    for _ in kills(start, out):
        job(GAME, out=out, resume=True) if (out / "run.json").exists() else start()
        require_whole(out)
        assert {path for path in files_in(out) if not is_unfinished_write(path)} == whole
        tried += 1
    assert tried > 2 * 6  # the files of two checkpoints


def test_seeds_that_are_killed_before_they_all_have_a_record_are_all_trained(tmp_path):
    out, tried = tmp_path / "run", set()
    for names in kills(lambda: training.train(GAME, out=out, seeds=3, seed=4, **TINY), out):
        records = sum(name.endswith("run.json") for name in names)
        if records not in tried:
            tried.add(records)
            again = {"resume": True} if records else TINY | {"seeds": 3, "seed": 4}
            assert training.train(GAME, out=out, **again).seeds == [4, 5, 6]
            for seed in (4, 5, 6):
                require_whole(out / f"seed_{seed}")
            assert (out / "summary.json").exists()
    assert tried == {0, 1, 2, 3}


def test_a_folder_with_only_a_lock_is_free(tmp_path):
    (tmp_path / ".lock").touch()
    training.train(GAME, out=tmp_path, **TINY)
    require_whole(tmp_path)
