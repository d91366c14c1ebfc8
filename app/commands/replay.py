"""`vexzoo replay`: tell a recorded game."""

import argparse

from vexzoo.commands.shared import add_json, show_json
from vexzoo.envs import load_replay
from vexzoo.envs.core.positions import require_seat
from vexzoo.envs.core.seats import agent_name


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a replay")
    parser.add_argument("--seat", type=int, help="tell only what this seat saw; the first is 0")
    parser.add_argument("--step", type=int, help="stop after so many actions")
    parser.add_argument("--card-set", metavar="FILE", help="the game's set, if its file has moved")
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    replay = load_replay(arguments.file, card_set=arguments.card_set)
    viewer = None
    if arguments.seat is not None:
        viewer = agent_name(require_seat(replay.setup.config, "--seat", arguments.seat))
    env = replay.env_at(arguments.step)
    story = replay.story(viewer, arguments.step)
    if arguments.json:
        facts = {"rules": replay.setup.identity(), "agents": replay.agents, "note": replay.note}
        show_json(facts | {"events": story, "table": env.text(viewer), "results": env.results()})
        return
    heading = [replay.setup.game.title]
    heading += [f"{agent_name(seat)}: {label}" for seat, label in enumerate(replay.agents or [])]
    heading += [replay.note] if replay.note else []
    parts = ["\n".join(map(printable, heading)), replay.env_at(0).text(viewer), "\n".join(story)]
    print(*parts, env.text(viewer), sep="\n\n")


def printable(text: str) -> str:
    """Text from a file, without the control characters that a terminal would obey."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
