"""`vexzoo games`."""

import argparse
import sys
from collections.abc import Sequence
from typing import Any

from rich.table import Table

from vexzoo import envs
from vexzoo.commands.shared import add_game, add_json, add_seed, game_options, show, show_json
from vexzoo.envs.common.validation import require


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_game(parser, optional=True)
    sets = parser.add_mutually_exclusive_group()
    sets.add_argument(
        "--export-set",
        metavar="FILE",
        help="write the default set to a file that you can edit; -o card_set=NAME picks another",
    )
    sets.add_argument(
        "--check-set",
        metavar="FILE",
        help="validate a set, given as a file or a name, and play random games with it",
    )
    add_seed(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    game, options = arguments.game, game_options(arguments)
    about_one_game = options or arguments.export_set or arguments.check_set
    names = envs.registered_games()
    require(game or not about_one_game, f"name a game: {', '.join(names)}")
    if arguments.export_set is not None:
        envs.export_set(game, arguments.export_set, card_set=options.get("card_set"))
        data: Any = {"file": arguments.export_set}
        text: list[Any] = [f"Wrote {arguments.export_set}"]
    elif arguments.check_set is not None:
        data = envs.check_set(game, arguments.check_set, seed=arguments.seed, **options)
        text = _verdict(arguments.check_set, data)
    else:
        data = [envs.describe_game(game, **options)] if game else _all_that_load(names)
        text = [_table(facts) for facts in data]
    show_json(data) if arguments.json else show(*text)


def _all_that_load(names: Sequence[str]) -> list[dict[str, Any]]:
    described = []
    for name in names:
        try:
            described.append(envs.describe_game(name))
        except envs.InputError as error:  # one faulty package must not hide the other games
            print(f"vexzoo: {name} is left out: {error}", file=sys.stderr)
    return described


def _verdict(path: str, report: dict[str, Any]) -> list[str]:
    endings = ", ".join(f"{count} {ending}" for ending, count in report["endings"].items())
    return [
        f"{path} is valid: hash {report['set_hash']}, {report['actions']} actions, "
        f"{report['observation']} floats per observation.",
        f"{report['games']} random games averaged {report['mean_steps']:.0f} steps: {endings}.",
        *(f"It does not fit {problem}" for problem in report["does_not_fit"]),
    ]


def _table(facts: dict[str, Any]) -> Table:
    title = (
        f"{facts['name']}: {facts['title']} ({facts['id']})\n{facts['actions']} actions; "
        f"{facts['observation']} floats per observation, {facts['state']} per state"
    )
    if facts["sets"]:
        title += f"\nsets: {', '.join(facts['sets'])}"
    table = Table("option", "value", "meaning", title=title, title_justify="left", min_width=70)
    for name, option in facts["options"].items():
        table.add_row(name, str(option["value"]), option["meaning"])
    return table
