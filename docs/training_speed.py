"""Compares the steps that two installations of vexzoo learn from in a CPU second.

Each runs in a process of its own, and they take turns. Both get the same public calls.
"""

import argparse
import contextlib
import json
import statistics
import subprocess
import sys
import tempfile
import time
from typing import Any

from vexzoo import envs, training

_ROLLOUT = 512 * 16  # steps, at the defaults
_BARE = {"checkpoints": 1, "eval_games": 4, "final_games": 4}
# The command, its settings and the rollouts to time. In 0.1.0, only PPO has self-play.
_WORKLOADS: dict[str, tuple[str, dict[str, Any], int]] = {
    "PPO self-play": ("selfplay", {"rated_snapshots": 2, "rating_games": 4}, 12),
    "lookahead against `heuristic`": ("train", {"algo": "lookahead", "opponents": "heuristic"}, 4),
}


def _cpu_seconds(game: str, workload: str, rollouts: int) -> float:
    command, settings, _ = _WORKLOADS[workload]
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        getattr(training, command)(game, out=folder, steps=rollouts * _ROLLOUT, **_BARE, **settings)
        return time.process_time() - start


def _serve() -> None:
    """Answer each request with a rate. A run of one rollout gives the fixed costs to leave out."""
    compiled = set()
    for line in sys.stdin:
        game, workload = json.loads(line)
        if line not in compiled:
            _cpu_seconds(game, workload, 1)
            compiled.add(line)
        rollouts = _WORKLOADS[workload][2]
        short, long = (_cpu_seconds(game, workload, each) for each in (1, 1 + rollouts))
        print(rollouts * _ROLLOUT / (long - short), flush=True)


def _rate(server: subprocess.Popen[str], game: str, workload: str) -> float:
    assert server.stdin is not None
    assert server.stdout is not None
    print(json.dumps([game, workload]), file=server.stdin, flush=True)
    return float(server.stdout.readline())


def _compare(servers: list[subprocess.Popen[str]], game: str, workload: str, rounds: int) -> str:
    rates = [[_rate(server, game, workload) for server in servers] for _ in range(rounds)]
    other, own = map(statistics.median, zip(*rates, strict=True))
    ratios = [pair[1] / pair[0] for pair in rates]
    spread = f"{statistics.median(ratios):.1f}× ({min(ratios):.1f}–{max(ratios):.1f})"
    return f"{workload}, {game}: {own:,.0f} to {other:,.0f} steps a CPU second, {spread}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="the Python of a venv that has the other version")
    parser.add_argument("--games", nargs="+", choices=envs.GAMES, default=envs.GAMES)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with contextlib.ExitStack() as stack:
        servers = [
            stack.enter_context(subprocess.Popen([python, __file__, "--serve"], **pipes))
            for python in (arguments.python, sys.executable)
        ]
        for workload in _WORKLOADS:
            for game in arguments.games:
                print(_compare(servers, game, workload, arguments.rounds), flush=True)


if __name__ == "__main__":
    _serve() if sys.argv[1:] == ["--serve"] else main()
