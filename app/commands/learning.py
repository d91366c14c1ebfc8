"""What `train`, `selfplay` and `exploit` share: a flag for each setting, and the final table."""

import argparse
import typing
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pydantic.fields import FieldInfo
from rich import box
from rich.console import RenderableType
from rich.table import Table

from vexzoo.agents.loading import read_value
from vexzoo.commands import shared
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.validation import plain, require
from vexzoo.envs.registry import find_game
from vexzoo.training import Summary
from vexzoo.training.runs.configs import config_text, whole_if_whole
from vexzoo.training.runs.jobs import work
from vexzoo.training.runs.plan import config_in_force
from vexzoo.training.runs.request import Request
from vexzoo.training.runs.workers import torchrun_rank
from vexzoo.training.settings import (
    LEARNERS,
    POLICY_SETTINGS,
    LeagueSettings,
    Settings,
    default_settings,
    settings_class,
)

_AGENTS = ("opponents", "imitate")
_MAIN = ("algo", "steps", "opponents", "seed", "workers", "device", "imitate", "network")
_EVALUATION = ("checkpoints", "eval_games", "final_games", "temperature")


def add_run_flags(parser: argparse.ArgumentParser, command: str) -> None:
    parser.usage = f"%(prog)s GAME {'AGENT ' * (command == 'exploit')}[settings]"
    main = parser.add_argument_group(
        "main settings", "A game's preset may change the defaults: --print-config shows them all."
    )
    main.add_argument(
        "--config", metavar="FILE", help="a TOML file, or the budget quick or full (default: quick)"
    )
    main.add_argument("--out", metavar="FOLDER", help="the run's folder (default: under runs/)")
    main.add_argument(
        "--resume",
        nargs="?",
        const=True,
        metavar="FOLDER",
        help="go on from the last checkpoint of this run, of --out, or of the latest under runs/",
    )
    main.add_argument("--seeds", type=int, metavar="N", help="train N seeds, from --seed on")
    parser.add_argument(
        "--print-config", action="store_true", help="print the settings as a config, and stop"
    )
    shared.add_json(parser)
    defaults = [default_settings(settings_class(command, each), command) for each in LEARNERS]
    groups = {"main": main}
    for name in dict.fromkeys(name for each in defaults for name, _ in each):
        if (command, name) == ("exploit", "opponents"):
            continue
        values = {
            each.name: getattr(each, name) for each in defaults if name in type(each).model_fields
        }
        field = settings_class(command, next(iter(values))).model_fields[name]
        title = _group_of(name, list(values))
        groups[title] = groups.get(title) or parser.add_argument_group(title)
        groups[title].add_argument(
            f"--{name.replace('_', '-')}",
            dest=f"setting_{name}",
            default=argparse.SUPPRESS,
            help=f"{field.description}{_defaults_in_words(name, values)}",
            **_form(name, field),
        )


def _group_of(name: str, learners: list[str]) -> str:
    if name in _MAIN:
        return "main"
    if len(learners) < len(LEARNERS):
        return f"--algo {' or '.join(learners)}"
    if name in LeagueSettings.model_fields.keys() - Settings.model_fields.keys():
        return "the league"
    return (
        "evaluation"
        if name in _EVALUATION
        else "network and optimiser"
        if name in POLICY_SETTINGS
        else "every learner"
    )


def _defaults_in_words(name: str, values: dict[str, Any]) -> str:
    if name in ("algo", "workers", "sb3", *_AGENTS):  # their descriptions say
        return ""
    words = {
        learner: " ".join(map(str, value)) if isinstance(value, list) else str(value).lower()
        for learner, value in values.items()
    }
    first = next(iter(words.values()))
    others = [f"; {learner}: {word}" for learner, word in words.items() if word != first]
    return f" (default: {first}{''.join(others)})"


def _form(name: str, field: FieldInfo) -> dict[str, Any]:
    origin = typing.get_origin(field.annotation)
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


def _options_and_sweep(arguments: argparse.Namespace) -> tuple[dict[str, Any], dict[str, Any]]:
    """Commas sweep an option, unless they make one valid value of it, as `decks=a,b` does."""
    (options, sweep), whole = shared.options_and_sweep(arguments), shared.game_options(arguments)
    for name in sweep.keys() - {"card_set"}:
        with suppress(InputError):
            find_game(arguments.game).options.checked(options | {name: plain(whole[name])}, name)
            options[name] = whole[name]
            del sweep[name]
    return options, sweep


def run_job(
    arguments: argparse.Namespace,
    job: Callable[..., Summary] = work,
    report: Callable[[Any], list[RenderableType]] | None = None,
    **given: Any,
) -> None:
    """`job` has the arguments of `work`. `report` shows what it returns, in place of the table."""
    out = arguments.resume if isinstance(arguments.resume, str) else arguments.out
    require(arguments.out in (None, out), "--resume and --out name different folders")
    options, sweep = _options_and_sweep(arguments)
    given |= _settings(arguments) | {"sweep": sweep}
    request = Request.of(arguments.command, arguments.game, options, arguments.config, given)
    resume = arguments.resume is not None
    if arguments.print_config:
        print(config_text(config_in_force(request, out, resume)), end="")
        return
    summary = job(request, out, arguments.seeds, resume, progress=True, cores=True)
    if torchrun_rank():
        return
    if arguments.json:
        shared.show_json(summary.model_dump())
        return
    seeds = f"{len(summary.seeds)} seeds of " if len(summary.seeds) > 1 else ""
    shared.show(
        f"{summary.label}: {seeds}{summary.steps:,} steps in {summary.seconds:.0f} s "
        f"({summary.cpu_seconds:.0f} s of CPU), saved in {summary.folder}",
        *(report(summary) if report else [_table(summary)]),
        *[_by_table(summary)] * bool(summary.results_by_table),
        *summary.remarks,
    )


def _table(summary: Summary) -> Table:
    several = len(summary.seeds) > 1
    headers = ["against a table of", "wins", "95% interval", "fair share", "games"]
    headers += ["by seed"] * several
    table = Table(*headers, box=box.SIMPLE_HEAD)
    for index, result in enumerate(summary.results):
        by_seed = ", ".join(f"{each[index].share:.1%}" for each in summary.results_by_seed)
        table.add_row(
            result.opponent,
            f"{result.share:.1%}",
            f"{result.low:.1%} to {result.high:.1%}",
            f"{result.fair:.1%}",
            f"{result.games:,}",
            *[by_seed] * several,
        )
    return table


def _by_table(summary: Summary) -> Table:
    first, opponents = next(iter(summary.results_by_table.items()), ("", []))
    headers = [f"wins against {each.opponent}" for each in opponents]
    title = f"The figures above are for {first}. By table, with 95% intervals:"
    table = Table("table", *headers, "fair share", "games", title=title, box=box.SIMPLE_HEAD)
    for name, results in summary.results_by_table.items():
        shares = (f"{each.share:.1%} ({each.low:.1%} to {each.high:.1%})" for each in results)
        table.add_row(name, *shares, f"{results[0].fair:.1%}", f"{results[0].games:,}")
    return table
