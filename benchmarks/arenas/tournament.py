"""`arena`: fair matches among several agents, with intervals and ratings."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

from vexzoo.benchmarks.arenas.contests import Contest, Match, deals_for, round_robin
from vexzoo.benchmarks.arenas.entrants import (
    Entrant,
    EntrantsLike,
    entrants_of,
    find_entrant,
    grouped,
)
from vexzoo.benchmarks.arenas.folder import pretrained_in
from vexzoo.benchmarks.arenas.luck import StandInLike, luck_meter
from vexzoo.benchmarks.arenas.running import Results, RunConfig, run
from vexzoo.benchmarks.arenas.tally import Tally
from vexzoo.envs.common.files import PathLike
from vexzoo.envs.common.validation import checked_flag, require
from vexzoo.envs.core.rules.chance import checked_seed
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.registry import find_game, make_game_spec
from vexzoo.envs.sweeps import swept_values

MOST_SETTINGS = 1000
MOST_PAIRS = 10_000  # of entrants, over all settings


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
    on_agent_error: str = "raise",
    same_agents: bool = False,
    reduce_variance: StandInLike = False,
    playouts: int | None = None,
    **options: Any,
) -> Results:
    """Each agent against a table of each other, or with `lineup` all of them at one table.

    `agents` is a list, or a dict by label; a list within it holds the training seeds of one method.
    `games` is for each match. An agent's error or illegal action stops the arena, or with
    `on_agent_error="forfeit"` loses that game. `reduce_variance` takes the luck out of the shares,
    by `playouts` in which the heuristic, or the agent that it names, replaces expensive agents.
    `same_agents` resumes `out` without checking that the agents repeat its games.
    Returns what `out/results.json` holds.
    """
    config = RunConfig(out, record, workers, ray, progress, on_agent_error, same_agents)
    seed, lineup, game = checked_seed(seed), checked_flag("lineup", lineup), find_game(game)
    swept, entrants = _checked_sweep(game, sweep, options), len(grouped(agents))
    require(entrants >= 2, "an arena needs at least two entrants")
    require(
        math.prod(map(len, swept.values())) * math.comb(entrants, 2) <= MOST_PAIRS,
        f"an arena has at most {MOST_PAIRS:,} pairs of entrants over all its settings",
    )
    if lineup and "num_players" not in swept:
        options.setdefault("num_players", entrants)
    contests = []
    for name, game_spec in _settings(game, options, swept).items():
        pretrained = pretrained_in(out, game_spec)
        pairings = _pairings(game_spec, entrants_of(agents, game_spec, pretrained), lineup, games)
        meter = luck_meter(game_spec, reduce_variance, playouts, pretrained)
        contests.append(Contest(name, game_spec, *pairings, seed, "arena", meter))
    zero = None if anchor is None else find_entrant("anchor", anchor, contests[0].entrants)

    def rankings(tallies: Sequence[Tally]) -> Results:
        return {
            "ratings": [row for tally in tallies for row in tally.ratings(zero)],
            "nash": [row for tally in tallies for row in tally.nash_averages()],
        }

    return run(contests, config, rankings, cross_tables=not lineup)


def _checked_sweep(game: Game, sweep: Any, options: Mapping[str, Any]) -> dict[str, list[Any]]:
    """The values of each swept option."""
    swept = swept_values(game, {} if sweep is None else sweep, options)
    settings = math.prod(map(len, swept.values()))
    require(settings <= MOST_SETTINGS, f"a sweep has at most {MOST_SETTINGS:,} settings")
    return swept


def _settings(
    game: Game, options: Mapping[str, Any], swept: Mapping[str, Sequence[Any]]
) -> dict[str, GameSpec]:
    """Each combination of the swept options, by its name."""
    settings = {}
    for values in itertools.product(*swept.values()):
        chosen = dict(zip(swept, values, strict=True))
        name = " ".join([game.name, *(f"{option}={value}" for option, value in chosen.items())])
        settings[name] = make_game_spec(game, **options, **chosen)
    return settings


def _pairings(
    game_spec: GameSpec, entrants: list[Entrant], lineup: bool, games: int
) -> tuple[list[Entrant], list[Match], int]:
    """The entrants, their matches, and the deals of each."""
    seats = game_spec.num_players
    deals = deals_for(games, seats)
    require(
        not lineup or len(entrants) == seats,
        f"a lineup has one entrant for each of the {seats} seats, not {len(entrants)}",
    )
    everyone = tuple(range(seats))
    matches = [Match(everyone, everyone)] if lineup else round_robin(len(entrants), seats)
    return entrants, matches, deals
