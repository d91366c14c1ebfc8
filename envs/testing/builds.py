"""The rules, run in a second process: with bounds checks, and as plain Python."""

import difflib
import itertools
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from vexzoo.agents.heuristics.kernels import heuristic_of
from vexzoo.envs.common.validation import require
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.making import make_batch
from vexzoo.envs.registry import find_game, make_game_spec
from vexzoo.envs.testing import baselines, inputs, secrecy
from vexzoo.envs.testing.estimates import estimate_games
from vexzoo.envs.testing.tracing import Routes, explained
from vexzoo.envs.testing.transcripts import editions, transcript

_LINES_COMPARED = 150  # at least, for each edition


def _in_another_process(
    job: Callable[..., Any], game: Game, *numbers: int, **variables: str
) -> Any:
    """What `job` returns there. Numba reads its settings once, so they need a process."""
    path = game.require_import_path()
    require(not path.startswith("__main__:"), f"move {game.name} from the script into a module")
    program = (
        f"from {__name__} import _serve, {job.__name__} as job; _serve(job, {path!r}, *{numbers})"
    )
    variables["PYTHONPATH"] = os.pathsep.join(str(Path(each).absolute()) for each in sys.path)
    done = subprocess.run(
        [sys.executable, "-P", "-c", program],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        errors="replace",
    )
    assert done.returncode == 0, f"its process failed ({done.returncode}):\n{done.stderr[-4000:]}"
    answer = json.loads(done.stdout.splitlines()[-1])
    assert "fault" not in answer, answer["fault"]
    return answer["result"]


def _serve(job: Callable[..., Any], path: str, *numbers: int) -> None:
    game = find_game(path)
    try:
        answer = {"result": job(game, *numbers)}
    except Exception as error:
        answer = {"fault": explained(game, error)}
    print(f"\n{json.dumps(answer)}")


def _check_potentials_scores_and_estimates(game: Game) -> None:
    for options in game.variants:
        batch = make_batch(game, 8, **{**options, "reward": "shaped"})
        batch.reset(seed=0)
        for number in range(200):
            step = batch.step(batch.random_actions())
            assert np.isfinite(step.rewards).all(), "a shaped reward is not a finite number"
            if number % 10 == 0:
                assert np.isfinite(batch.results()["scores"]).all(), "a score is not finite"
            if number % 10 == 0 and game.has_heuristic:
                heuristic_of(game)
                states, strengths = batch.state_batch.states, np.zeros((8, batch.num_players))
                before = states.tobytes()
                estimate_games(states, batch.game_spec.configs, strengths)
                assert np.isfinite(strengths).all(), "the heuristic's estimate is not finite"
                assert states.tobytes() == before, "the heuristic's estimate changed a game"


def _exercises(game: Game) -> Iterator[Callable[[], object]]:
    """Together they run every kernel."""
    for options in game.variants:
        yield partial(secrecy.whole_games_keep_their_secrets_and_their_spaces, game, options)
        yield partial(baselines.the_heuristic_chooses_the_same_on_any_redeal, game, options)
    yield partial(baselines.play_a_little, make_game_spec(game), seed=0)
    yield partial(_check_potentials_scores_and_estimates, game)
    yield partial(inputs.an_edited_position_is_refused_or_playable_and_observed, game)
    yield partial(inputs.an_edited_set_is_refused_or_playable, game)


def _first_with_a_bad_index(game: Game) -> int | None:
    for number, exercise in enumerate(_exercises(game)):
        try:
            exercise()
        except IndexError:
            return number
    return None


def _trace(game: Game, number: int) -> str | None:
    routes = Routes(game)
    try:
        list(_exercises(game))[number]()
    except IndexError as error:
        return explained(game, error) + routes.to_error(error)
    return None


def no_index_is_negative_or_too_large(game: Game) -> None:
    # Unoptimised code compiles much sooner.
    settings = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "0", "NUMBA_DISABLE_JIT": "0"}
    number, found = _in_another_process(_first_with_a_bad_index, game, **settings), None
    if number is not None:
        # Compiled code has no line numbers, so the same games are played again as plain Python.
        found = _in_another_process(_trace, game, number, NUMBA_DISABLE_JIT="1")
    assert number is None, found or "IndexError in compiled code, which plain Python did not reach"


def _transcripts(game: Game) -> list[str]:
    lines: list[str] = []
    for options in editions(game):
        enough, seeds = len(lines) + _LINES_COMPARED, itertools.count(1)
        while len(lines) < enough:
            lines += transcript(game, next(seeds), **options).splitlines()
    return lines


def the_rules_are_the_same_as_plain_python(game: Game) -> None:
    in_python = _in_another_process(_transcripts, game, NUMBA_DISABLE_JIT="1")
    here = _transcripts(game)
    difference = difflib.unified_diff(here, in_python, "compiled", "plain Python", lineterm="")
    assert here == in_python, "\n".join(["the games differ:", *itertools.islice(difference, 20)])
