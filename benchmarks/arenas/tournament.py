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
    """Play each agent against a table of each other, or with `lineup` all of them at one table.

    Args:
        game: A game's name, or a `Game`.
        agents: A list, or a dict by label. A list within it holds one method's training seeds.
        games: Games per match, rounded up to a multiple of the seats.
        seed: Decides the deals and the agents' own chance.
        lineup: Play one match, with one seat for each agent.
        sweep: Options to vary, as `{"num_players": [2, 3]}`. Each combination is played.
        anchor: The label of the agent whose rating is 0. By default the mean rating is.
        out: A folder that keeps the results. A second call with it resumes.
        record: Keep a replay of every game in `out`.
        workers: The number of processes; by default one for each core.
        ray: Play on a Ray cluster: the one in use with `True`, or the one at this address.
        progress: Show the progress on standard error.
        on_agent_error: With "raise", an agent's error or illegal action stops the arena. With
            "forfeit", the agent loses that game.
        same_agents: Resume `out` without checking that the agents repeat its games.
        reduce_variance: Subtract the luck, as measured by playouts. Name an agent to have it
            replace expensive agents in them, in place of the heuristic.
        playouts: Playouts per evaluated move of `reduce_variance`; by default 64.
        **options: The game's options.

    Returns:
        What `out/results.json` holds, with a row for each side of each match under `matches`.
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
