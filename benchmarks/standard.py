"""`bench`: the standard benchmark, with fixed deals, options and opponents."""

from vexzoo.benchmarks.contests import Contest, alone_against
from vexzoo.benchmarks.entrants import EntrantLike, entrant_of
from vexzoo.benchmarks.running import Results, Venue, run
from vexzoo.envs.core.files import PathLike
from vexzoo.envs.core.game import Game
from vexzoo.envs.core.validation import checked_count
from vexzoo.envs.registry import GAMES, make_setup

# Rises whenever a figure could change: with these constants, a game, its default options or set,
# a heuristic or the search.
BENCH_VERSION = 1
# No training command plays against search by default.
DEALS_AGAINST = {"random": 250, "heuristic": 1000, "search:16": 100}
_SEED = 0


def bench(
    agent: EntrantLike,
    game: str | Game | None = None,
    *,
    deals: int | None = None,
    out: PathLike | None = None,
    record: bool = False,
    workers: int | None = None,
    ray: bool | str = False,
    progress: bool = False,
) -> Results:
    """An agent against a table of each standard opponent, in one game or in all.

    `deals` cuts each match short, and the results are then marked as not standard.
    """
    venue = Venue(out, record, workers, ray, progress)
    most = max(DEALS_AGAINST.values()) if deals is None else checked_count("deals", deals)
    contests = []
    for setup in [make_setup(each) for each in (GAMES if game is None else [game])]:
        entrant, name = entrant_of(agent, setup), setup.game.name
        matches = [alone_against(0, 1, setup.num_players)]
        for opponent, standard in DEALS_AGAINST.items():
            entrants = [entrant, entrant_of(opponent, setup)]
            count, purpose = min(most, standard), f"bench {BENCH_VERSION}"
            contests.append(Contest(name, setup, entrants, matches, count, _SEED, purpose))
    is_standard = most >= max(DEALS_AGAINST.values()) and contests[0].setting in GAMES
    marks = {"benchmark": {"version": BENCH_VERSION, "standard": is_standard}}
    return run(contests, venue, lambda _: marks)
