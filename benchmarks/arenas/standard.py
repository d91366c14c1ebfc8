"""`bench`: the standard benchmark, with fixed deals, options and opponents."""

import itertools
import math
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from vexzoo.agents.loading import Description
from vexzoo.agents.rollouts import dealt_games
from vexzoo.benchmarks.arenas.contests import Contest, Match, deals_for, round_robin
from vexzoo.benchmarks.arenas.entrants import Entrant, EntrantLike, entrant_of
from vexzoo.benchmarks.arenas.folder import pretrained_in, stored_plan
from vexzoo.benchmarks.arenas.luck import StandInLike, luck_meter
from vexzoo.benchmarks.arenas.playing import seeded_global_rngs
from vexzoo.benchmarks.arenas.running import Results, RunConfig, run
from vexzoo.envs import generated_sets
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.files import PathLike
from vexzoo.envs.common.validation import checked_count, find, quoted, require
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import MAX_PLAYERS
from vexzoo.envs.registry import GAMES, make_game_spec

PARTS = {
    "default": "the default table",
    "players": "other player counts",
    "sets": "the test sets",
    "mixed": "a mixed table",
}


@dataclass(frozen=True)
class Row:
    """A match of the benchmark, or in the part "players" one for each count."""

    part: str
    opponents: tuple[str, ...]  # several take the other seats in every possible order
    games: int
    both_ways: bool = False  # whether the opponent also meets a table of the agent


# They play unlike each other and the heuristic, and no training command meets them.
POPULATION = (
    "pretrained,version=1,label=learnt",
    "pretrained,version=1,temperature=10,label=erratic",
    "search:32,turns=1,caution=0,label=greedy",
    "search:12,caution=0,label=reckless",
)
# A released version never changes. A new one is due whenever a figure could: with these rows, a
# game, its default options or sets, a heuristic or the search. A `pretrained` names its version.
VERSIONS = {
    2: (
        Row("default", ("random",), 1000, both_ways=True),
        Row("default", ("heuristic",), 4000, both_ways=True),
        Row("default", ("search:16",), 240, both_ways=True),
        Row("default", ("pretrained,version=2",), 4000, both_ways=True),
    ),
    3: (
        Row("default", ("random",), 1000, both_ways=True),
        Row("default", ("heuristic",), 4000, both_ways=True),
        Row("default", ("pretrained,version=2",), 4000, both_ways=True),
        Row("players", ("heuristic",), 1000),
        Row("sets", ("heuristic",), 4000),
        Row("mixed", POPULATION, 1920),
    ),
}
# It counted a truncated game as a draw. Only a folder that it began still gets its matches.
_VERSION_1 = tuple(replace(row, both_ways=False) for row in VERSIONS[2][:3])
_GAMES_PER_TABLE = 40  # then the next set or lineup has its turn
_SEED = 0


def bench(
    agent: EntrantLike,
    game: str | Game | None = None,
    *,
    version: int | None = None,
    parts: Sequence[str] | None = None,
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
    """Play the standard benchmark. The arguments from `out` on are those of `arena`.

    Args:
        agent: An agent as `agents.load` takes it, or a list of a method's training seeds.
        game: One game; by default the built-in four. A game of your own gets the parts and the
            opponents that it has, and its results are marked as not standard.
        version: By default the one that `out` began with, or else the newest.
        parts: Some of "default", "players", "sets" and "mixed"; by default all. Tables that the
            agent does not fit are left out.
        deals: Cut each match short at so many deals. The results are then not standard.
        opponents: Play only these opponents, and unless `parts` says otherwise only at the default
            table. The results are then not standard.

    Returns:
        What `out/results.json` holds. Its key `benchmark` has the `version`, whether the results
        are `standard`, each setting's part under `parts`, and the tables that were `left_out`.
    """
    config = RunConfig(out, record, workers, ray, progress, on_agent_error, same_agents)
    version, most = (
        _version(version, out),
        checked_count("deals", deals) if deals is not None else math.inf,
    )
    rows, is_standard = _picked(VERSIONS.get(version, _VERSION_1), parts, opponents)
    contests, part_of, left_out = [], {}, {}
    for default, entrant in _entered(agent, GAMES if game is None else [game], out).items():
        pretrained, entrants = pretrained_in(out, default), {default.game.name: entrant}
        for row, setting, specs in _tables(_possible(rows, default.game), default):
            in_full = deals_for(row.games, (first := next(specs)).num_players)
            is_standard &= default.game.is_built_in and most >= in_full
            try:
                entrants[setting] = entrants.get(setting) or _fitted(agent, first, pretrained)
            except InputError as error:
                left_out[setting] = {"setting": setting, "part": row.part, "reason": str(error)}
                continue
            everyone = [entrants[setting], *(entrant_of(each, first) for each in row.opponents)]
            method = int(min(most, in_full)), _SEED, f"bench {version}"
            contest = Contest(setting, first, everyone, [], *method, part=row.opponents[0])
            tables = _rotation(row, contest, itertools.chain([first], specs))
            tables = [
                replace(
                    each,
                    luck_meter=luck_meter(each.game_spec, reduce_variance, playouts, pretrained),
                )
                for each in tables
            ]
            contests.append(replace(tables[0], tables=tables))
            part_of[setting] = row.part
    reasons = [each["reason"] for each in left_out.values()] or ["the game has no such table"]
    require(contests, f"none of these parts can be played: {reasons[0]}")
    marks: Results = {"version": version, "standard": is_standard and version in VERSIONS}
    marks |= {"parts": part_of, "left_out": list(left_out.values())}
    return run(contests, config, lambda _: {"benchmark": marks})


def _tables(
    rows: Sequence[Row], default: GameSpec
) -> Iterator[tuple[Row, str, Iterator[GameSpec]]]:
    """Each match's row, the name of its setting, and its tables, which are made as needed."""
    game = default.game
    for row in rows:
        if row.part == "players":
            for count in sorted({*range(2, MAX_PLAYERS + 1)} - {default.num_players}):
                with suppress(InputError):  # the game is not for so many
                    spec = make_game_spec(game, num_players=count)
                    yield row, f"{game.name} num_players={count}", iter([spec])
        elif row.part == "sets":
            sets = generated_sets(game, "test") if game.generate_set else []
            specs = (make_game_spec(game, card_set=name) for name in sets)
            yield from [(row, f"{game.name} test sets", specs)] if sets else []
        else:
            yield row, game.name + " mixed table" * (row.part == "mixed"), iter([default])


def _rotation(row: Row, contest: Contest, specs: Iterator[GameSpec]) -> list[Contest]:
    """A contest for each set and each lineup that the match reaches."""
    seats, rivals = contest.game_spec.num_players, range(1, len(contest.entrants))
    lineups = (
        list(itertools.permutations(rivals, seats - 1)) if len(rivals) > 1 else [(1,) * (seats - 1)]
    )
    matches = [
        round_robin(2, seats) if row.both_ways else [Match((0, *each), (0,))] for each in lineups
    ]
    if row.part in ("sets", "mixed"):
        contest = replace(contest, chunk_deals=deals_for(_GAMES_PER_TABLE, seats))
    tables = (replace(contest, game_spec=spec, matches=each) for spec in specs for each in matches)
    return list(itertools.islice(tables, len(list(contest.stretches()))))


def _fitted(agent: EntrantLike, game_spec: GameSpec, pretrained: int | None) -> Entrant:
    """Refuse an agent that does not fit this table. A user's code shows that at its first move."""
    entrant = entrant_of(agent, game_spec, None, pretrained)
    default = make_game_spec(game_spec.game)
    if entrant.runs_users_code and _spaces(game_spec) != _spaces(default):
        games = dealt_games(game_spec, np.zeros(1, np.uint64), history=True)
        games.skip_forced(games.rows)
        with seeded_global_rngs(0):
            entrant.members[0].load(game_spec, 0).choose(games, games.rows[games.running])
    return entrant


def _spaces(game_spec: GameSpec) -> tuple[int, int]:
    return game_spec.layout.observation_size, game_spec.num_actions


def _version(asked: int | None, out: PathLike | None) -> int:
    stored = re.search(r"'bench (\d+)'", str(stored_plan(out).get("seed")))
    begun = min(int(stored[1]), max(VERSIONS)) if stored else max(VERSIONS)
    version = begun if asked is None else checked_count("version", asked, most=max(VERSIONS))
    require(version in (begun, *VERSIONS), "version 1 paid a staller, and is gone: use a later one")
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


def _picked(rows: Sequence[Row], parts: Any, opponents: Any) -> tuple[list[Row], bool]:
    """The rows to play, and whether they are whole parts."""
    parts = ["default"] if parts is None and opponents is not None else parts
    wanted = _among("part", parts, [row.part for row in rows])
    whole = [row for row in rows if row.part in wanted]
    names = _among("opponent", opponents, [each for row in whole for each in row.opponents])
    picked = [row for row in whole if names.issuperset(row.opponents)]
    require(picked, "the opponents of the mixed table play only together: pick its part instead")
    return picked, picked == whole


def _among(what: str, given: Any, valid: list[str]) -> set[str]:
    listed = valid if given is None else [given] if isinstance(given, str) else given
    require(isinstance(listed, Collection), f"{what}s are a list, not {quoted(given)}")
    require(len(listed), f"pick at least one {what}")
    valid = list(dict.fromkeys(valid))
    return {valid[find(what, each, valid)] for each in listed}


def _possible(rows: Sequence[Row], game: Game) -> list[Row]:
    """Only a built-in game has learnt opponents, and the search plays by the heuristic."""
    lacking = set() if game.is_built_in else {"pretrained"}
    possible = [
        row
        for row in rows
        if lacking.isdisjoint(Description.parse(each).name for each in row.opponents)
        and (game.has_heuristic or row.opponents == ("random",))
    ]
    problem = (
        "has no pretrained agent"
        if game.has_heuristic
        else "has no heuristic, so its only opponent is random"
    )
    require(possible, f"{game.name} {problem}")
    return possible
