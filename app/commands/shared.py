"""The flags and the output that the commands have in common."""

import argparse
import json
import os
import re
from collections.abc import Collection
from typing import Any

from rich.console import Console, RenderableType

from vexzoo.agents.loading import read_value
from vexzoo.envs.common.validation import plain, quoted, require
from vexzoo.envs.registry import find_game, registered_games
from vexzoo.envs.sweeps import is_range

_COMMA_OUTSIDE_LISTS = re.compile(r",(?![^\[]*\])")


def game_help() -> str:
    return f"{', '.join(registered_games())}, or module:GAME"


def add_game(parser: argparse.ArgumentParser, optional: bool = False) -> None:
    parser.add_argument("game", metavar="GAME", nargs="?" if optional else None, help=game_help())
    add_options(parser)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--option",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="an option of the game, as in -o num_players=3; a list is typed as [a,b]",
    )


def add_seed(parser: argparse.ArgumentParser, default: int | None = 0) -> None:
    parser.add_argument(
        "--seed", type=int, default=default, help="seed of the deals and all other chance"
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print only JSON on standard output")


def option_texts(arguments: argparse.Namespace) -> dict[str, str]:
    """What was typed after each `-o`, by the option's name."""
    texts: dict[str, str] = {}
    for pair in arguments.option:
        name, equals, text = (part.strip() for part in pair.partition("="))
        require(equals, f"an option is NAME=VALUE, not {quoted(pair)}")
        require(name not in texts, f"the option {quoted(name)} is given twice")
        texts[name] = text
    # Here, as a function would take a name like `game` or `seed` for a parameter of its own.
    if texts and getattr(arguments, "game", None) is not None:
        find_game(arguments.game).require_options(texts)
    return texts


def option_value(name: str, text: str) -> Any:
    if name == "card_set":  # a path is text, whatever it looks like
        return text
    value = read_value(text)
    if isinstance(value, str) and value.startswith("[") and value.endswith("]"):
        return [read_value(item.strip()) for item in value[1:-1].split(",")]
    return value


def game_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: option_value(name, text) for name, text in option_texts(arguments).items()}


def options_and_sweep(
    arguments: argparse.Namespace, keywords: Collection[str] = ()
) -> tuple[dict[str, Any], dict[str, Any]]:
    """An option with commas or a range of sets is swept, as is one that is named like a keyword."""
    options, sweep = {}, {}
    for name, text in option_texts(arguments).items():
        is_a_file = name == "card_set" and os.path.exists(text)  # noqa: PTH110  (never raises)
        parts = [text] if is_a_file else _COMMA_OUTSIDE_LISTS.split(text)
        if len(parts) > 1 or name in keywords or (name == "card_set" and is_range(text)):
            sweep[name] = [option_value(name, part.strip()) for part in parts]
        else:
            options[name] = option_value(name, text)
    return options, sweep


def show(*renderables: RenderableType) -> None:
    """Print to standard output. Square brackets and colons in users' text stay as they are."""
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200  # a file or a pipe has no edge to cut a table at
    for renderable in renderables:
        console.print(renderable)


def show_json(data: Any) -> None:
    print(json.dumps(plain(data), indent=1))
