"""`vexzoo replay`: print a recorded game, show it in the browser, or animate it."""

import argparse

from vexzoo.commands.shared import add_json, show_json
from vexzoo.envs import Replay, load_replay
from vexzoo.envs.common.outputs import checked_output
from vexzoo.envs.common.validation import require
from vexzoo.envs.core.formats.positions import require_seat
from vexzoo.envs.core.rendering.modes import RENDER_FPS, frames
from vexzoo.envs.core.rendering.scene import bare_scene
from vexzoo.envs.core.rules.seats import agent_name
from vexzoo.web import DEFAULT_PORT, Viewing, serve

OVERWRITE_REMEDY = "choose another name, or add --overwrite"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the replay's file")
    parser.add_argument("--seat", type=int, help="show only what this seat saw, counted from 0")
    parser.add_argument("--step", type=int, help="stop after this many actions")
    parser.add_argument("--card-set", metavar="FILE", help="the game's set, if its file has moved")
    parser.add_argument("--game", help="the replay's game as module:GAME, if it is not installed")
    add_json(parser)
    parser.add_argument("--web", action="store_true", help="step through it in the browser")
    parser.add_argument("--gif", metavar="FILE", help="write an animated GIF to this file")
    parser.add_argument("--overwrite", action="store_true", help="let --gif replace a file")
    parser.add_argument("--start", type=int, default=0, help="the step at which a GIF begins")
    parser.add_argument("--fps", type=float, default=RENDER_FPS, help="steps per second in a GIF")
    add_server_flags(parser)


def add_server_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--port",
        type=int,
        default=DEFAULT_PORT,
        help="the port to serve on; 0 picks a free one (default: %(default)s)",
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument(
        "--judge",
        metavar="AGENT",
        help="the agent that estimates each seat's chance (default: pretrained, with a search)",
    )


def run(arguments: argparse.Namespace) -> None:
    forms = arguments.json + arguments.web + (arguments.gif is not None)
    require(forms <= 1, "give only one of --json, --web and --gif")
    shapes_gif = arguments.overwrite or (arguments.start, arguments.fps) != (0, RENDER_FPS)
    require(
        arguments.gif is not None or not shapes_gif, "--start, --fps and --overwrite go with --gif"
    )
    require(arguments.web or arguments.judge is None, "--judge goes with --web")
    if arguments.gif is not None:
        checked_output(arguments.gif, arguments.overwrite, OVERWRITE_REMEDY)
    replay = load_replay(arguments.file, card_set=arguments.card_set, game=arguments.game)
    if arguments.seat is not None:
        require_seat(replay.game_spec.config, "--seat", arguments.seat)
    if arguments.web:
        viewing = Viewing(replay, arguments.seat, arguments.step or 0, judge=arguments.judge)
        serve(viewing, arguments.port, not arguments.no_browser)
    elif arguments.gif is not None:
        _animate(replay, arguments)
    else:
        _tell(replay, arguments)


def _animate(replay: Replay, arguments: argparse.Namespace) -> None:
    state_batch = replay.env_at(arguments.step).state_batch
    last = len(state_batch.action_history(0))
    require(0 <= arguments.start <= last, f"--start is from 0 to {last}, not {arguments.start}")
    steps = range(arguments.start, last + 1)
    labels = replay.agents or ()
    frames().write_gif(arguments.gif, state_batch, arguments.seat, steps, arguments.fps, labels)
    print(f"Wrote steps {arguments.start} to {last} to {arguments.gif}")


def _tell(replay: Replay, arguments: argparse.Namespace) -> None:
    viewer = None if arguments.seat is None else agent_name(arguments.seat)
    env = replay.env_at(arguments.step)
    story = replay.story(viewer, arguments.step)
    if arguments.json:
        facts = {"rules": replay.game_spec.identity(), "agents": replay.agents, "note": replay.note}
        show_json(facts | {"events": story, "table": env.text(viewer), "results": env.results()})
        return
    heading = [replay.game_spec.game.title]
    heading += [f"{agent_name(seat)}: {label}" for seat, label in enumerate(replay.agents or [])]
    heading += [replay.note] if replay.note else []
    ending = bare_scene(env.state_batch, 0, arguments.seat).ending
    told = "\n".join([*story, ending]).rstrip()
    parts = ["\n".join(map(printable, heading)), replay.env_at(0).text(viewer), told]
    print(*parts, env.text(viewer), sep="\n\n")


def printable(text: str) -> str:
    """Text from a file, without the control characters that a terminal would obey."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
