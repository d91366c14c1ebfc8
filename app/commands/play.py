"""`vexzoo play`: take a seat against agents, in the browser or the terminal."""

import argparse
import os
from typing import Any

from vexzoo.commands.replay import OVERWRITE_REMEDY, add_server_flags, printable
from vexzoo.commands.shared import add_game, add_seed, game_options
from vexzoo.envs import InputError, load_replay
from vexzoo.envs.common.outputs import checked_output
from vexzoo.envs.common.reading import read_any_json
from vexzoo.envs.common.validation import quoted, require
from vexzoo.envs.core.rendering.scene import Scene, bare_scene, short_label
from vexzoo.envs.core.rules.seats import agent_name
from vexzoo.envs.registry import make_game_spec
from vexzoo.web import Sitting, serve

_PROMPT = "Your move (a number, h for a hint, q to quit): "


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_game(parser, optional=True)
    parser.add_argument("--resume", metavar="FILE", help="continue the game of this replay")
    parser.add_argument("--step", type=int, help="with --resume: continue after this many actions")
    parser.add_argument("--seat", type=int, help="your seat (default: 0, or as in the replay)")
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
        help="the agents that give hints (default: the default opponent and search:500)",
    )
    parser.add_argument("--position", metavar="FILE", help="start from the position in this file")
    parser.add_argument(
        "--out",
        metavar="FILE",
        help="save the replay here after every move (default: a new file in your folder of games)",
    )
    parser.add_argument("--overwrite", action="store_true", help="let --out replace a file")
    parser.add_argument("--terminal", action="store_true", help="play in text, with no browser")
    add_server_flags(parser)
    add_seed(parser, default=None)


def run(arguments: argparse.Namespace) -> None:
    sitting = _deal(arguments) if arguments.resume is None else _resume(arguments)
    if not arguments.terminal:
        serve(sitting, arguments.port, not arguments.no_browser)
        return
    try:
        play_in_terminal(sitting)
    finally:
        print(f"\n{sitting.close(terminal=True)}")


def _settings(arguments: argparse.Namespace, overwrite: bool) -> dict[str, Any]:
    if arguments.out is not None:
        checked_output(arguments.out, overwrite, OVERWRITE_REMEDY)
    return {
        "opponents": arguments.opponents,
        "advisers": arguments.hints,
        "seed": arguments.seed,
        "out": arguments.out,
        "overwrite": overwrite,
        "judge": arguments.judge,
    }


def _deal(arguments: argparse.Namespace) -> Sitting:
    require(arguments.game is not None, "name a game, or a replay with --resume FILE")
    require(arguments.step is None, "--step goes with --resume")
    settings = _settings(arguments, arguments.overwrite)
    game_spec = make_game_spec(arguments.game, **game_options(arguments))
    if arguments.position is not None:  # one that a person wrote need not name its format
        settings["position"] = read_any_json(arguments.position, "position")
    return Sitting(game_spec, arguments.seat or 0, **settings)


def _resume(arguments: argparse.Namespace) -> Sitting:
    require(arguments.position is None, "give only one of --resume and --position")
    options = game_options(arguments)
    card_set = options.pop("card_set", None)
    require(not options, "a resumed game keeps its options; only -o card_set=FILE may be given")
    replay = load_replay(arguments.resume, card_set=card_set, game=arguments.game)
    # Adding moves to the end of the same file loses nothing.
    out = arguments.out and os.path.realpath(arguments.out)
    extends = out == os.path.realpath(arguments.resume) and arguments.step in (None, len(replay))
    settings = _settings(arguments, arguments.overwrite or extends)
    return Sitting.resume(replay, arguments.step, arguments.seat, **settings)


def play_in_terminal(sitting: Sitting) -> None:
    env, me = sitting.env, agent_name(sitting.seat)
    print(f"{env.game_spec.game.title}: you are {me}.")
    told = 0
    while True:
        scene, history = bare_scene(env.state_batch, 0, sitting.seat), env.history(me)
        print("", *map(env.event_text, history[told:]), "", scene.text, sep="\n")
        told = len(history)
        if not sitting.legal:
            break
        if sitting.problem:
            print(printable(sitting.problem))
        if (action := _ask_for_action(sitting, scene)) is None:
            return
        sitting.move(action)
    if scene.ending:
        print(scene.ending)
    if sitting.is_over:
        for seat, label in enumerate(sitting.labels or []):
            name, score = printable(short_label(label)), env.results()["scores"][seat]
            print(f"{agent_name(seat)} ({name}): {score:g}")
    if sitting.problem:
        raise InputError(sitting.problem)


def _numbered(scene: Scene, action: int) -> str:
    return f"{scene.legal.index(action) + 1:>4}. {scene.action_label(action)}"


def _ask_for_action(sitting: Sitting, scene: Scene) -> int | None:
    """None if the person leaves."""
    numbered = {str(number): action for number, action in enumerate(scene.legal, start=1)}
    for action in scene.legal:
        print(_numbered(scene, action))
    while True:
        try:
            answer = input(_PROMPT).strip().lower()
        except EOFError:
            return None
        if answer in numbered or answer in ("q", "quit"):
            return numbered.get(answer)
        if answer in ("h", "hint"):
            _print_hints(sitting, scene)
        else:
            print(f"{quoted(answer)} is not a move: they go from 1 to {len(numbered)}.")


def _print_hints(sitting: Sitting, scene: Scene) -> None:
    if not sitting.advisers:
        print("No agent gives hints in this game: name one, as in --hints search:500.")
    for adviser in sitting.advisers:
        try:
            hint = sitting.consult(adviser)
        except InputError as error:  # a failed hint is no reason to lose the game
            print(printable(str(error)))
            continue
        chance = "" if hint.chance is None else f" puts your chance at {hint.chance:.0%}, and"
        print(f"{printable(hint.adviser)}{chance} would play:")
        for action, figure in hint.advice:
            print(_numbered(scene, action) + (f" ({figure})" if figure else ""))
