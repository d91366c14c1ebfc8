"""What `train`, `selfplay` and `exploit` share: a flag for each setting, and the final table."""

import argparse
import typing
from collections.abc import Callable, Sequence
from typing import Any

from pydantic.fields import FieldInfo
from rich import box
from rich.table import Table

from vexzoo.agents.loading import read_value
from vexzoo.commands import shared
from vexzoo.envs.common.validation import require
from vexzoo.training import Summary
from vexzoo.training.runs.configs import whole_if_whole
from vexzoo.training.settings import LEARNERS, settings_class

_AGENTS = ("opponents", "imitate")


def add_run_flags(
    parser: argparse.ArgumentParser, command: str, without: Sequence[str] = ()
) -> None:
    kinds = [settings_class(command, algo) for algo in LEARNERS]
    parser.add_argument(
        "--config", metavar="FILE", help="settings from a TOML file, or the shipped quick or full"
    )
    parser.add_argument("--out", metavar="FOLDER", help="the run's folder; by default under runs/")
    parser.add_argument(
        "--resume",
        nargs="?",
        const=True,
        metavar="FOLDER",
        help="go on from the last checkpoint of this run, of --out, or of the latest under runs/",
    )
    parser.add_argument("--seeds", type=int, metavar="N", help="train N seeds, from --seed on")
    shared.add_json(parser)
    group = parser.add_argument_group("settings", "Defaults depend on the game: see run.json.")
    names = dict.fromkeys(name for kind in kinds for name in kind.model_fields)
    for name in (name for name in names if name not in without):
        fields = {kind.model_fields["algo"].default: kind.model_fields.get(name) for kind in kinds}
        owned = {algo: field for algo, field in fields.items() if field is not None}
        meanings = [f"{algo}: {field.description}" for algo, field in owned.items()]
        field = next(iter(owned.values()))
        is_shared = [each and each.description for each in fields.values()].count(field.description)
        group.add_argument(
            f"--{name.replace('_', '-')}",
            dest=f"setting_{name}",
            default=argparse.SUPPRESS,
            help=field.description if is_shared == len(kinds) else "; ".join(meanings),
            **_form(name, field),
        )


def _form(name: str, field: FieldInfo) -> dict[str, Any]:
    origin = typing.get_origin(field.annotation)
    if name == "algo":
        return {"choices": list(LEARNERS)}
    if field.annotation is str:
        return {"metavar": "NAME"}
    if origin is typing.Literal:
        return {"choices": typing.get_args(field.annotation)}
    if origin is dict:
        return {"nargs": "+", "action": "extend", "metavar": "NAME=VALUE"}
    form: dict[str, Any] = {"nargs": "+", "action": "extend"} if origin is list else {}
    if name in _AGENTS:
        return form | {"metavar": "AGENT"}
    return form | {"metavar": "N", "type": _number}


def _number(text: str) -> Any:
    """A value as typed. A whole number may be written as 2e6."""
    return whole_if_whole(read_value(text))


def _settings(arguments: argparse.Namespace) -> dict[str, Any]:
    given = vars(arguments).items()
    settings = {
        name.removeprefix("setting_"): v for name, v in given if name.startswith("setting_")
    }
    if settings.get("imitate", "").lower() == "none":
        settings["imitate"] = None
    if "sb3" in settings:
        pairs = [pair.partition("=") for pair in settings["sb3"]]
        require(all(equals for _, equals, _ in pairs), "--sb3 takes NAME=VALUE")
        settings["sb3"] = {name: read_value(text) for name, _, text in pairs}
    return settings


def run_job(
    job: Callable[..., Summary], arguments: argparse.Namespace, gains: bool = False
) -> None:
    out = arguments.resume if isinstance(arguments.resume, str) else arguments.out
    require(arguments.out in (None, out), "--resume and --out name different folders")
    summary = job(
        options=shared.game_options(arguments),
        out=out,
        seeds=arguments.seeds,
        resume=arguments.resume is not None,
        progress=True,
        config=arguments.config,
        **_settings(arguments),
    )
    if arguments.json:
        shared.show_json(summary.model_dump())
        return
    seeds = f"{len(summary.seeds)} seeds of " if len(summary.seeds) > 1 else ""
    shared.show(
        f"{summary.label}: {seeds}{summary.steps:,} steps in {summary.seconds:.0f} s "
        f"({summary.cpu_seconds:.0f} s of CPU), saved in {summary.folder}",
        _table(summary, gains),
    )


def _table(summary: Summary, gains: bool) -> Table:
    several = len(summary.seeds) > 1
    headers = ["against a table of", "wins", "95% interval", "fair share", "games"]
    headers += ["points above fair"] * gains + ["by seed"] * several
    table = Table(*headers, box=box.SIMPLE_HEAD)
    for place, result in enumerate(summary.results):
        share, low, high = (
            100 * (x - result.fair) for x in (result.share, result.low, result.high)
        )
        by_seed = ", ".join(f"{each[place].share:.1%}" for each in summary.results_by_seed)
        table.add_row(
            result.opponent,
            f"{result.share:.1%}",
            f"{result.low:.1%} to {result.high:.1%}",
            f"{result.fair:.1%}",
            f"{result.games:,}",
            *[f"{share:+.1f} ({low:+.1f} to {high:+.1f})"] * gains,
            *[by_seed] * several,
        )
    return table
