"""No call on an env, a batch, a snapshot or a replay breaks a game, whatever its user does."""

import contextlib
import copy
import dataclasses
import inspect
import os
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pytest

from tests.tiny.game import GAME as TINY
from vexzoo import envs
from vexzoo.envs.core.engine import sealing
from vexzoo.envs.core.engine.threads import ThreadPool


def started_env(**options):
    env = envs.make(TINY, **options)
    env.reset(seed=0)
    env.step(env.last()[0]["action_mask"].argmax())
    return env


def started_batch(size=3, **options):
    batch = envs.make_batch(TINY, size, history=True, **options)
    batch.reset(seed=0)
    batch.step(batch.random_actions())
    return batch


def future_of(batch):
    steps = (batch.step(batch.random_actions()) for _ in range(8))
    return [[array.tolist() for array in vars(step).values()] for step in steps]


def assert_whole(batch):
    """Each game is what its own actions make of its deal, and each of those was legal."""
    games = batch.state_batch
    for row in games.rows:
        position = envs.Replay.of(games, row).env_at().position()
        assert position == batch.game_spec.write_position(games.states[row])


def in_threads(work, threads=4):
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(lambda _: work(), range(threads)))
    finally:
        sys.setswitchinterval(interval)


# Threads


def test_threads_that_share_a_batch_take_turns():
    batch, played = started_batch(64, max_steps=100), []

    def work():
        for _ in range(60):
            with contextlib.suppress(envs.IllegalActionError):  # another thread was quicker
                batch.step(batch.random_actions())
                played.append(1)

    in_threads(work)
    # Every tiny game for two has six steps.
    assert (batch.results()["steps"] == (1 + len(played)) % 6).all()
    assert_whole(batch)


@pytest.mark.parametrize("make", [started_env, started_batch])
def test_every_call_that_touches_the_games_waits_for_its_turn(make):
    games = make(render_mode="ansi")
    free = {"action_space", "observation_space", "agent_iter", "event_text", "sit_at", "picture"}
    free |= {"close"} if make is started_env else set()
    arguments = {"agent": "player_0", "seats": 0, "k": 1, "action": 0, "path": os.devnull}
    arguments |= {"seed": 0, "actions": [-1] * 3, "snapshots": games.snapshot()}
    calls = [lambda: pickle.dumps(games), lambda: copy.deepcopy(games)]
    for name, method in public_methods(games):
        if name not in free:
            wanted = inspect.signature(method).parameters.keys() & arguments.keys()
            calls.append(lambda m=method, w=wanted: m(**{key: arguments[key] for key in w}))

    class Busy(Exception):  # noqa: N818
        pass

    class HeldByAnother(contextlib.AbstractContextManager):
        def __enter__(self):
            raise Busy

        def __exit__(self, *_):
            pass

    games.state_batch.lock = HeldByAnother()
    for call in calls:
        with pytest.raises(Busy):
            call()


def test_an_interrupted_step_leaves_no_helper_playing():
    begun, interrupted, ended = threading.Event(), threading.Event(), []

    def work(shares, thread):
        if thread == 0:
            begun.wait()
            threading.Timer(0.05, interrupted.set).start()
            raise KeyboardInterrupt
        begun.set()
        interrupted.wait()
        ended.append(thread)

    pool = ThreadPool(2, 2, work)
    with pytest.raises(KeyboardInterrupt):
        pool.run()
    assert ended == [1]
    pool.close()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_starts_threads_of_its_own():
    batch = started_batch(40, threads=2)
    expected = future_of(copy.deepcopy(batch))
    if (child := os.fork()) == 0:
        status = 1
        try:
            status = int(future_of(batch) != expected or threading.active_count() != 2)
        finally:
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0
    batch.close()


# What a user has held


def reshape(array):
    array.shape = (1, -1)


def retype(array):
    array.dtype = np.uint8


def freeze(array):
    array.flags.writeable = False


def scribble(array):
    array.view(np.uint8)[...] = 0xFF


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("meddle", [reshape, retype, freeze, scribble])
def test_nothing_done_to_a_batchs_arrays_reaches_the_games(meddle):
    batch, untouched = started_batch(), started_batch()
    held = [*vars(batch.step([-1] * 3)).values(), batch.game_id, batch.state(), *batch.history(0)]
    held += [batch.recent_events(0, 9), batch.results()["steps"], batch.final_results()["scores"]]
    for array in held:
        meddle(array)
    batch.num_envs, batch.num_players = 99, 99
    assert np.array_equal(batch.recent_events(0, 9), untouched.recent_events(0, 9))
    assert future_of(batch) == future_of(untouched)
    with pytest.raises(envs.InputError, match="must be 3 integers"):
        batch.step([0] * 99)
    with pytest.raises(envs.InputError, match="seats are from 0 to 1"):
        batch.observe(98)


@pytest.mark.parametrize(
    ("index", "rows"),
    [
        (-1, [2]),
        (np.s_[::-1], [2, 1, 0]),
        (np.s_[..., ::-1], [2, 1, 0]),
        ([2, 2], [2, 2]),
        (np.array([True, False, True]), [0, 2]),
        (np.nonzero([0, 1, 1]), [1, 2]),
    ],
)
def test_an_index_picks_whole_games_from_a_snapshot(index, rows):
    source, target = started_batch(), started_batch(len(rows))
    target.restore(source.snapshot()[index])
    assert np.array_equal(target.state(), source.state()[rows])


@pytest.mark.parametrize("index", [np.s_[:, ::-1], np.s_[:, :9], (0, 0), None, [[0]], 3, "a", 0.5])
def test_no_index_reaches_inside_a_snapshots_games(index):
    snapshot = started_batch().snapshot()
    with pytest.raises(envs.InputError, match="is not an index of these 3 games"):
        snapshot[index]
    assert [len(each) for each in snapshot] == [1, 1, 1]


def test_a_snapshot_cannot_be_made_of_anything_but_games():
    batch = started_batch()
    with pytest.raises(envs.InputError, match=r"snapshot\(\)"):
        envs.Snapshot(
            batch.game_spec, np.full((3, batch.state_batch.states.itemsize), 255, np.uint8)
        )


# Pickles


def as_ray_passes(thing, buffer_type):
    buffers = []
    data = pickle.dumps(thing, protocol=5, buffer_callback=buffers.append)
    return pickle.loads(data, buffers=[buffer_type(each) for each in buffers])


@pytest.mark.parametrize("buffer_type", [bytes, memoryview], ids=["read-only", "shared"])
def test_games_arrive_whole_and_apart_from_their_originals(buffer_type):
    batch, env = started_batch(threads=2), started_env()
    batch.recent_events(0, 2), env.information_state("player_0")
    shown = batch.step([-1] * 3)
    before, expected = shown.observation.copy(), future_of(copy.deepcopy(batch))
    assert future_of(as_ray_passes(batch, buffer_type)) == expected
    assert np.array_equal(shown.observation, before)
    assert future_of(batch) == expected

    twin, snapshot = as_ray_passes(env, buffer_type), as_ray_passes(env.snapshot(), buffer_type)
    batch.restore(snapshot)
    assert np.array_equal(batch.state()[0], env.state())
    for each in (twin, env):
        each.step(each.last()[0]["action_mask"].argmax())
    assert twin.position() == env.position()
    assert twin.information_state("player_0") == env.information_state("player_0")
    batch.close()


@pytest.mark.parametrize("make", [started_env, started_batch, lambda: started_env().snapshot()])
def test_a_damaged_or_outdated_pickle_is_refused(make, monkeypatch):
    data = pickle.dumps(make())
    state = (started_batch() if make is started_batch else started_env()).state_batch.states[:1]
    place = data.index(state.tobytes()) + 16  # the seat to act
    with pytest.raises(envs.InputError, match="damaged"):
        pickle.loads(data[:place] + b"\x7f" + data[place + 1 :])
    newer = dataclasses.replace(TINY, version=2)
    fingerprint = sealing._fingerprint_of_rules(newer)
    monkeypatch.setattr(sealing, "_fingerprint_of_rules", lambda game: fingerprint)
    with pytest.raises(envs.InputError, match="another version of tiny"):
        pickle.loads(data)


# Sizes


def test_sizes_beyond_the_limits_are_refused(monkeypatch):
    memory = psutil.virtual_memory()._replace(total=8 * 10**9)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)
    batch = started_batch(1000)
    for call, problem in [
        (lambda: envs.make_batch("havic", 10**7), "num_envs must be at most 4,194,304"),
        (lambda: envs.make_batch("havic", 10**6), "1,000,000 games of havic .* has 8.0 GB"),
        (lambda: envs.make_batch(TINY, 10**4, history=True, max_steps=10**6), "take 20.0 GB"),
        (lambda: envs.make_batch(TINY, 5000, threads=5000), "threads must be at most 1,024"),
        (lambda: batch.recent_events(0, 10**6), "1,000,000 recent events of 1,000 games"),
        (lambda: batch.reset(range(10**30)), "a list of 1000"),
    ]:
        with pytest.raises(envs.InputError, match=problem):
            call()


# Odd arguments

ODD = [
    *(None, True, -1, 0, 1, 3, 2**63, 10**5000, 0.5, float("nan"), 1j, ..., object(), int),
    *("", "x", "player_0", "\0", b"x", Path(), slice(None), range(3)),
    *([], [None], [0, 1], [[0], [1, 2]], [10**30] * 3, [-5] * 6, [1, 0, 99, 0, 0, 0], {}, {1: 2}),
    *({"position": 1}, {1, 2}, np.zeros(3), np.zeros((3, 3), int), np.array(1), np.array(["a"])),
    *(np.full(3, 2**64 - 1, np.uint64), np.ma.masked_all(3, int), np.array([None] * 3)),
]


def public_methods(thing):
    methods = inspect.getmembers(type(thing), inspect.isfunction)
    return [(name, getattr(thing, name)) for name, _ in methods if not name.startswith("_")]


def call_with_odd_arguments(function, good):
    parameters = inspect.signature(function).parameters
    needed = {name: good[name] for name, each in parameters.items() if each.default is each.empty}
    for name in parameters:
        for place, odd in enumerate(ODD):
            try:
                result = function(**needed | {name: odd})
                if inspect.isgenerator(result):
                    list(result)
                if isinstance(result, envs.Replay):
                    result.save("made.json")
                    result.story()
            except envs.InputError as error:
                assert "\n" not in str(error)
            except Exception as error:
                pytest.fail(f"{function.__qualname__}({name}=ODD[{place}]) raised {error!r}")


@pytest.mark.parametrize("kind", ["env", "batch", "replay", "classes"])
def test_odd_arguments_give_results_or_input_errors(kind, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    env, batch = started_env(), started_batch()
    env.save_replay("game.json")
    good = {"agent": "player_0", "action": 0, "event": env.history(None)[0], "k": 2, "seats": 0}
    good |= {"actions": [-1] * 3, "snapshots": batch.snapshot(), "path": "game.json", "index": 0}
    good |= {
        "game_spec": env.game_spec,
        "num_envs": 2,
        "seed": 0,
        "position": None,
        "results": None,
    }
    if kind == "classes":
        functions = [envs.GameEnv, envs.Batch, envs.Replay, envs.load_replay]
        functions.append(batch.snapshot().__getitem__)
        good["actions"] = []
    else:
        thing = {"env": env, "batch": batch, "replay": env.replay()}[kind]
        skipped = ("sit_at", "picture")  # the first is internal, and the second is slow
        functions = [method for name, method in public_methods(thing) if name not in skipped]
    for function in functions:
        call_with_odd_arguments(function, good)
    assert_whole(batch)
    assert env.replay().env_at().position() == env.position()
