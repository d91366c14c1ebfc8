"""Stores a small sample of each file format, as the installed release writes it.

Run `python -m tests.release.write_files` once for each release that adds a format version.
"""

import contextlib
import json
import shutil
import signal
from pathlib import Path
from unittest import mock

from stable_baselines3.common.callbacks import BaseCallback

from vexzoo import __version__, agents, benchmarks, envs, training
from vexzoo.training.callbacks.signals import Signals

GAME = "verflixxt"
OPTIONS = {"num_players": 2}
TINY_RUN = {
    "steps": 512,
    "num_envs": 16,
    "batch_size": 64,
    "context": [2],
    "scorer": [2],
    "checkpoints": 1,
    "eval_games": 4,
    "final_games": 4,
    "optimizer": "adam",  # SOAP's state takes half a megabyte, so only one run has it
    "options": OPTIONS,
}
TINY_EXPLOIT = TINY_RUN | {"n_steps": 16, "imitate": None, "simulations": 2, "search_games": 4}
INTERRUPTED_AT = 256
ARENA = {"agents": ["heuristic", "random"], "games": 16, "seed": 3, "workers": 1, **OPTIONS}


@contextlib.contextmanager
def ctrl_c_halfway():
    on_rollout_end = BaseCallback.on_rollout_end

    def pressing(callback):
        # Only once, as a second Ctrl-C would not save.
        if isinstance(callback, Signals) and callback.model.num_timesteps == INTERRUPTED_AT:
            signal.raise_signal(signal.SIGINT)
        on_rollout_end(callback)

    patch = mock.patch.object(BaseCallback, "on_rollout_end", pressing)
    with patch, contextlib.suppress(KeyboardInterrupt):
        yield


def write_runs():
    rollouts = {"n_steps": 16}
    lookahead = rollouts | {"optimizer": "soap"}
    learners = {"ppo": rollouts, "dqn": {"learning_starts": 64}, "lookahead": lookahead}
    for algo, settings in learners.items():
        with ctrl_c_halfway():
            training.train(GAME, out=f"runs/{algo}", algo=algo, **TINY_RUN | settings)
    with ctrl_c_halfway():
        training.selfplay(
            GAME, out="runs/selfplay", rating_games=4, rated_snapshots=2, **TINY_RUN, **rollouts
        )
    training.train(
        GAME, out="runs/seeds", seeds=2, **TINY_RUN | rollouts | {"steps": INTERRUPTED_AT}
    )
    training.exploit(GAME, "heuristic", out="runs/exploit", **TINY_EXPLOIT)
    for log in Path("runs").rglob("events.out.tfevents.*"):
        log.rename(log.with_name("events.out.tfevents.0"))  # the rest names the computer


def write_choices():
    """What each stored policy plays in some fresh deals."""
    batch = envs.make_batch(GAME, 32, **OPTIONS)
    batch.reset(seed=0)
    runs = sorted(policy.parent for policy in Path("runs").rglob("policy.safetensors"))
    choices = {run.as_posix(): agents.load(run, batch).act(batch).tolist() for run in runs}
    write_json("choices.json", choices)


def write_arena():
    """An arena that lacks its last chunk, and beside it the results of the whole."""
    benchmarks.arena(GAME, out="arena", **ARENA)
    for name in ("results.json", "games.csv"):
        shutil.move(Path("arena", name), name)
    max(Path("arena/chunks").iterdir()).unlink()


def write_games():
    for game in envs.GAMES:
        envs.export_set(game, f"sets/{game}.toml")
        env = envs.make(game)
        env.reset(seed=1)
        player = agents.load("heuristic", env, seed=1)
        for _ in range(40):
            env.step(player.act(env))
        write_json(f"positions/{game}.json", env.position())
        later = envs.make(game)
        later.reset(options={"position": env.position()})
        for _ in range(10):
            later.step(player.act(later))
        later.save_replay(f"replays/{game}-from-position.json")
        while not env.results()["ending"]:
            env.step(player.act(env))
        env.save_replay(f"replays/{game}.json")


def write_json(path, data):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(json.dumps(data) + "\n", encoding="utf-8")


def main():
    folder = Path(__file__).with_name(__version__)
    folder.mkdir(exist_ok=True)
    with contextlib.chdir(folder):  # so that the files hold relative paths
        write_runs()
        write_choices()
        write_arena()
        write_json("speed.json", benchmarks.speed([GAME], sections=["playouts"], rounds=1))
        write_games()
    for pattern in ("*.png", ".lock", "step_0.zip"):  # nothing reads these again
        for unneeded in list(folder.rglob(pattern)):
            unneeded.unlink()


if __name__ == "__main__":
    main()
