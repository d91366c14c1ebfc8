"""`bench`: the standard benchmark, with fixed deals, options and opponents."""

import math
from collections.abc import Collection, Sequence

from vexzoo.benchmarks.arenas.contests import DRAW, Contest, alone_against
from vexzoo.benchmarks.arenas.entrants import Entrant, EntrantLike, entrant_of
from vexzoo.benchmarks.arenas.matches import deals_for
from vexzoo.benchmarks.arenas.running import Results, RunConfig, run
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.files import PathLike
from vexzoo.envs.common.validation import checked_count, find, quoted, require
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.registry import GAMES, make_game_spec

# Rises whenever a figure could change: with these constants, a game, its default options or set,
# a heuristic or the search.
BENCH_VERSION = 1
# No training command plays against search by default.
GAMES_AGAINST = {"random": 1000, "heuristic": 4000, "search:16": 240}
_SEED, _PURPOSE = 0, f"bench {BENCH_VERSION}"


def bench(
    agent: EntrantLike,
    game: str | Game | None = None,
    *,
    deals: int | None = None,
    opponents: Sequence[str] = tuple(GAMES_AGAINST),
    out: PathLike | None = None,
    record: bool = False,
    workers: int | None = None,
    ray: bool | str = False,
    progress: bool = False,
    on_agent_error: str = "raise",
) -> Results:
    """An agent against a table of each standard opponent, in one game or in all.

    `deals` cuts each match short, and `opponents` picks some of the matches. The results are then
    marked as not standard, as they are for a game of your own. If that has no heuristic, the
    opponent is `random` alone.
    """
    config = RunConfig(out, record, workers, ray, progress, on_agent_error)
    most = math.inf if deals is None else checked_count("deals", deals)
    picked, contests = _picked(opponents), []
    is_standard = len(picked) == len(GAMES_AGAINST)
    for game_spec, entrant in _entered(agent, GAMES if game is None else [game]).items():
        name, matches = game_spec.game.name, [alone_against(0, 1, game_spec.num_players)]
        for opponent in _possible(picked, game_spec.game):
            entrants = [entrant, entrant_of(opponent, game_spec)]
            in_full = deals_for(GAMES_AGAINST[opponent], game_spec.num_players)
            is_standard &= game_spec.game.is_built_in and most >= in_full
            count = int(min(most, in_full))
            contests.append(
                Contest(name, game_spec, entrants, matches, count, _SEED, _PURPOSE, DRAW)
            )
    marks = {"benchmark": {"version": BENCH_VERSION, "standard": is_standard}}
    return run(contests, config, lambda _: marks)


def _entered(agent: EntrantLike, games: Sequence[str | Game]) -> dict[GameSpec, Entrant]:
    entered, errors = {}, []
    for game_spec in map(make_game_spec, games):
        try:
            entered[game_spec] = entrant_of(agent, game_spec)
        except InputError as error:
            errors.append(error)
    if errors and entered:
        names = " or ".join(game_spec.game.name for game_spec in entered)
        raise InputError(f"{errors[0]}: pick its game with --game {names}")
    if errors:
        raise errors[0]
    return entered


def _picked(opponents: Sequence[str]) -> list[str]:
    names = list(GAMES_AGAINST)
    listed = [opponents] if isinstance(opponents, str) else opponents
    require(isinstance(listed, Collection), f"opponents are a list, not {quoted(opponents)}")
    require(len(listed), "pick at least one opponent")
    return [names[place] for place in sorted({find("opponent", each, names) for each in listed})]


def _possible(picked: list[str], game: Game) -> list[str]:
    """All the opponents but `random` play by the game's heuristic."""
    if game.has_heuristic:
        return picked
    require("random" in picked, f"{game.name} has no heuristic, so its only opponent is random")
    return ["random"]
