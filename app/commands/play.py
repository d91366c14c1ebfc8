"""`vexzoo play`: take a seat against agents, in the browser or the terminal."""

import argparse
import json
from pathlib import Path
from typing import Any

from vexzoo.commands.replay import add_server_flags, printable
from vexzoo.commands.shared import add_game, add_seed, game_options
from vexzoo.envs import InputError
from vexzoo.envs.core.rules.seats import agent_name
from vexzoo.envs.registry import make_game_spec
from vexzoo.web import Sitting, serve

_PROMPT = "Your move (a number, h for a hint, q to quit): "


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_game(parser)
    parser.add_argument("--seat", type=int, default=0, help="your seat; the first is 0")
    parser.add_argument(
        "--opponents",
        nargs="+",
        default=[],
        metavar="AGENT",
        help="one agent for all other seats, or one for each (default: pretrained, else heuristic)",
    )
    parser.add_argument(
        "--hints",
        nargs="+",
        default=[],
        metavar="AGENT",
        help="the agents that give hints (default: pretrained, else heuristic, and search:500)",
    )
    parser.add_argument("--position", metavar="FILE", help="start from this position, as JSON")
    parser.add_argument("--out", metavar="FILE", help="save the replay here after every move")
    parser.add_argument("--terminal", action="store_true", help="play in text, with no browser")
    add_server_flags(parser)
    add_seed(parser, default=None)


def run(arguments: argparse.Namespace) -> None:
    sitting = Sitting(
        make_game_spec(arguments.game, **game_options(arguments)).with_options(render_mode=None),
        arguments.seat,
        arguments.opponents,
        arguments.hints,
        seed=arguments.seed,
        position=None if arguments.position is None else _read_position(arguments.position),
        out=arguments.out,
    )
    if arguments.terminal:
        play_in_terminal(sitting)
    else:
        serve(sitting, arguments.port, not arguments.no_browser)


def _read_position(path: str) -> Any:
    """Not `read_json`, as a position that is written by hand need not name its format."""
    try:
        return json.loads(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"cannot read the position {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}") from error


def play_in_terminal(sitting: Sitting) -> None:
    env, me = sitting.env, agent_name(sitting.seat)
    print(f"{env.game_spec.game.title}: you are {me}.")
    told = 0
    while True:
        history = env.history(me)
        print("", *map(env.event_text, history[told:]), "", env.text(me), sep="\n")
        told = len(history)
        if not sitting.legal:
            break
        if sitting.problem:
            print(printable(sitting.problem))
        if (action := _ask_for_move(sitting)) is None:
            return
        sitting.move(action)
    if sitting.is_over:
        for seat, label in enumerate(sitting.labels or []):
            print(f"{agent_name(seat)} ({printable(label)}): {env.results()['scores'][seat]:g}")
    if sitting.problem:
        raise InputError(sitting.problem)


def _ask_for_move(sitting: Sitting) -> int | None:
    """The chosen action; None if the person leaves."""
    numbered = {str(number): action for number, action in enumerate(sitting.legal, start=1)}
    for number, action in numbered.items():
        print(f"{number:>4}. {sitting.env.action_name(action)}")
    while True:
        try:
            answer = input(_PROMPT).strip().lower()
        except EOFError:
            return None
        if answer in numbered or answer in ("q", "quit"):
            return numbered.get(answer)
        if answer in ("h", "hint"):
            _print_hints(sitting)
        else:
            print(f"{answer!r} is not a move: they go from 1 to {len(numbered)}.")


def _print_hints(sitting: Sitting) -> None:
    for adviser in sitting.advisers:
        try:
            advice = sitting.hint(adviser)
        except InputError as error:  # a failed hint is no reason to lose the game
            print(printable(str(error)))
            continue
        print(f"{printable(adviser.label)} would play:")
        for action, figure in advice:
            number, name = sitting.legal.index(action) + 1, sitting.env.action_name(action)
            print(f"{number:>4}. {name}{f' ({figure})' if figure else ''}")
