"""`arena`: fair matches among several agents, with intervals and ratings."""

import itertools
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from vexzoo.benchmarks.arenas.contests import Contest, Match, round_robin
from vexzoo.benchmarks.arenas.cross_table import draw_cross_table
from vexzoo.benchmarks.arenas.entrants import EntrantsLike, entrants_of, grouped
from vexzoo.benchmarks.arenas.matches import deals_for
from vexzoo.benchmarks.arenas.running import Results, RunConfig, run
from vexzoo.benchmarks.arenas.tally import Tally
from vexzoo.envs.common.errors import MissingExtraError
from vexzoo.envs.common.files import PathLike
from vexzoo.envs.common.validation import find, plain, quoted, require
from vexzoo.envs.core.rules.chance import checked_seed
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.registry import make_game_spec


def arena(
    game: str | Game,
    agents: EntrantsLike,
    *,
    games: int = 1000,
    seed: int = 0,
    lineup: bool = False,
    sweep: Mapping[str, Sequence[Any]] | None = None,
    anchor: str | None = None,
    out: PathLike | None = None,
    record: bool = False,
    workers: int | None = None,
    ray: bool | str = False,
    progress: bool = False,
    **options: Any,
) -> Results:
    """Each agent against a table of each other, or with `lineup` all of them at one table.

    `agents` is a list, or a dict by label; a list within it holds the training seeds of one method.
    `games` is for each match. Returns what `out/results.json` holds.
    """
    venue, seed = RunConfig(out, record, workers, ray, progress), checked_seed(seed)
    sweep, entrants = sweep or {}, len(grouped(agents))
    require(entrants >= 2, "an arena needs at least two entrants")
    if lineup and "num_players" not in sweep:
        options.setdefault("num_players", entrants)
    settings = _settings(game, options, sweep)
    contests = [_contest(*setting, agents, lineup, games, seed) for setting in settings.items()]
    labels = [entrant.label for entrant in contests[0].entrants]
    zero = None if anchor is None else find("anchor", anchor, labels)

    def ratings(tallies: Sequence[Tally]) -> Results:
        return {"ratings": [row for tally in tallies for row in tally.ratings(zero)]}

    results = run(contests, venue, ratings)
    if out is not None and not lineup:
        try:
            _draw(results, labels, Path(out))
        except MissingExtraError as error:  # the figures are all there without it
            print(f"vexzoo: {error}", file=sys.stderr)
    return results


def _settings(
    game: str | Game, options: Mapping[str, Any], sweep: Mapping[str, Sequence[Any]]
) -> dict[str, GameSpec]:
    """Each combination of the swept options, by its name."""
    lists = {name: list(v) if isinstance(v, range) else plain(v) for name, v in sweep.items()}
    for name, values in lists.items():
        require(name not in options, f"the option {name} is both fixed and swept")
        require(
            isinstance(values, list) and values and len(set(map(str, values))) == len(values),
            f"sweep {name} over a list of different values, not {quoted(values)}",
        )
    settings = {}
    for values in itertools.product(*lists.values()):
        swept = dict(zip(lists, values, strict=True))
        game_spec = make_game_spec(game, **options, **swept)
        settings[" ".join([game_spec.game.name, *(f"{k}={v}" for k, v in swept.items())])] = (
            game_spec
        )
    return settings


def _contest(
    setting: str, game_spec: GameSpec, agents: EntrantsLike, lineup: bool, games: int, seed: int
) -> Contest:
    entrants, seats = entrants_of(agents, game_spec), game_spec.num_players
    require(
        not lineup or len(entrants) == seats,
        f"a lineup has one entrant for each of the {seats} seats, not {len(entrants)}",
    )
    everyone = tuple(range(seats))
    matches = [Match(everyone, everyone)] if lineup else round_robin(len(entrants), seats)
    return Contest(setting, game_spec, entrants, matches, deals_for(games, seats), seed, "arena")


def _draw(results: Results, labels: Sequence[str], folder: Path) -> None:
    names = [each["setting"] for each in results["settings"]]
    for number, name in enumerate(names):
        rows = [row for row in results["matches"] if row["setting"] == name]
        cells = np.full((len(labels), len(labels), 3), np.nan)
        for row in rows:
            cell = labels.index(row["agent"]), labels.index(row["opponents"][0])
            cells[cell] = row["share"], row["low"], row["high"]
        path = folder / ("cross_table.png" if len(names) == 1 else f"cross_table_{number}.png")
        title = f"{name}: {rows[0]['games']:,} games a match, with 95% intervals"
        shares, intervals = cells[..., 0], cells[..., 1:]
        draw_cross_table(path, labels, shares, rows[0]["fair"], title=title, intervals=intervals)
