"""`bench`: the standard benchmark, with fixed deals, options and opponents."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from vexzoo.benchmarks.arenas.contests import Contest, Match, alone_against, deals_for, round_robin
from vexzoo.benchmarks.arenas.entrants import Entrant, EntrantLike, entrant_of
from vexzoo.benchmarks.arenas.folder import pretrained_in, stored_plan
from vexzoo.benchmarks.arenas.luck import StandInLike, luck_meter
from vexzoo.benchmarks.arenas.running import Results, RunConfig, run
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.files import PathLike
from vexzoo.envs.common.validation import checked_count, find, quoted, require
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.registry import GAMES, make_game_spec


@dataclass(frozen=True)
class Benchmark:
    """One version. A new one is due whenever a figure could change: with these fields, a game, its
    default options or set, a heuristic or the search."""

    games_against: dict[str, int]  # for each match
    both_ways: bool  # whether one opponent also meets a table of the agent

    def matches(self, seats: int) -> list[Match]:
        return round_robin(2, seats) if self.both_ways else [alone_against(0, 1, seats)]


_LEARNT = "pretrained,version=2"
# No training command plays against search by default.
GAMES_AGAINST = {"random": 1000, "heuristic": 4000, "search:16": 240}
VERSIONS = {2: Benchmark(GAMES_AGAINST | {_LEARNT: 4000}, both_ways=True)}
# It counted a truncated game as a draw. Only a folder that it began still gets its matches.
_VERSION_1 = Benchmark(GAMES_AGAINST, both_ways=False)
_SEED = 0


def bench(
    agent: EntrantLike,
    game: str | Game | None = None,
    *,
    version: int | None = None,
    deals: int | None = None,
    opponents: Sequence[str] | None = None,
    out: PathLike | None = None,
    record: bool = False,
    workers: int | None = None,
    ray: bool | str = False,
    progress: bool = False,
    on_agent_error: str = "raise",
    same_agents: bool = False,
    reduce_variance: StandInLike = False,
    playouts: int | None = None,
) -> Results:
    """An agent against a table of each standard opponent, in one game or in all.

    `version` is by default the one that `out` began with, or else the newest. `deals` cuts each
    match short, and `opponents` picks some of the matches. The results are then marked as not
    standard, as they are for a game of your own, which meets the opponents that it has.
    """
    config = RunConfig(out, record, workers, ray, progress, on_agent_error, same_agents)
    version = _version(version, out)
    benchmark = VERSIONS.get(version, _VERSION_1)
    most = math.inf if deals is None else checked_count("deals", deals)
    picked, contests = _picked(opponents, list(benchmark.games_against)), []
    is_standard = version in VERSIONS and len(picked) == len(benchmark.games_against)
    for game_spec, entrant in _entered(agent, GAMES if game is None else [game], out).items():
        name, matches = game_spec.game.name, benchmark.matches(game_spec.num_players)
        meter = luck_meter(game_spec, reduce_variance, playouts, pretrained_in(out, game_spec))
        for opponent in _possible(picked, game_spec.game):
            entrants = [entrant, entrant_of(opponent, game_spec)]
            in_full = deals_for(benchmark.games_against[opponent], game_spec.num_players)
            is_standard &= game_spec.game.is_built_in and most >= in_full
            method = int(min(most, in_full)), _SEED, f"bench {version}", meter, opponent
            contests.append(Contest(name, game_spec, entrants, matches, *method))
    marks = {"benchmark": {"version": version, "standard": is_standard}}
    return run(contests, config, lambda _: marks)


def _version(asked: int | None, out: PathLike | None) -> int:
    purposes = str(stored_plan(out).get("seed"))
    begun = next((each for each in (1, *VERSIONS) if f"'bench {each}'" in purposes), max(VERSIONS))
    version = begun if asked is None else checked_count("version", asked, most=max(VERSIONS))
    require(version in (begun, *VERSIONS), "version 1 paid a staller, and is gone: use version 2")
    return version


def _entered(
    agent: EntrantLike, games: Sequence[str | Game], out: PathLike | None
) -> dict[GameSpec, Entrant]:
    entered, errors = {}, []
    for game_spec in map(make_game_spec, games):
        try:
            entered[game_spec] = entrant_of(agent, game_spec, None, pretrained_in(out, game_spec))
        except InputError as error:
            errors.append(error)
    if errors and entered:
        names = " or ".join(game_spec.game.name for game_spec in entered)
        raise InputError(f"{errors[0]}: pick its game with --game {names}")
    if errors:
        raise errors[0]
    return entered


def _picked(opponents: Sequence[str] | None, names: list[str]) -> list[str]:
    if opponents is None:
        return names
    listed = [opponents] if isinstance(opponents, str) else opponents
    require(isinstance(listed, Collection), f"opponents are a list, not {quoted(opponents)}")
    require(len(listed), "pick at least one opponent")
    return [names[place] for place in sorted({find("opponent", each, names) for each in listed})]


def _possible(picked: list[str], game: Game) -> list[str]:
    """Only a built-in game has a learnt opponent, and the search plays by the heuristic."""
    if not game.has_heuristic:
        require("random" in picked, f"{game.name} has no heuristic, so its only opponent is random")
        return ["random"]
    possible = [each for each in picked if each != _LEARNT or game.is_built_in]
    require(possible, f"{game.name} has no pretrained agent")
    return possible
