"""Checking that the games in a folder are those of today's agents, by playing some again.

No list of files can tell: an agent may import anything, and read anything.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from vexzoo.benchmarks.arenas.contests import Chunk
from vexzoo.benchmarks.arenas.folder import Folder
from vexzoo.benchmarks.arenas.playing import Played
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.validation import require
from vexzoo.envs.core.spec.records import Status

GAMES_CHECKED = 64  # of each agent in each contest, at least


def chunks_to_check(folder: Folder, same_agents: bool) -> Iterator[Chunk]:
    checked: Counter[tuple[int, int, int]] = Counter()
    for chunk, stored in folder.stored():
        contest = chunk.contest
        if _may_depend_on_draws(folder, chunk, stored):
            if not folder.is_finished:
                yield chunk
        elif not same_agents:
            pairs = np.stack(chunk.seating(), axis=2).tolist()
            seated = Counter(
                (chunk.contest_number, entrant, member)
                for game in pairs
                for entrant, member in set(map(tuple, game))
                if contest.entrants[entrant].members[member].may_change
            )
            if any(checked[each] < GAMES_CHECKED for each in seated):
                checked += seated
                yield chunk


def _may_depend_on_draws(folder: Folder, chunk: Chunk, stored: Played) -> bool:
    """Whether a game, or a search or a playout within it, came near the limit of steps."""
    most = chunk.contest.game_spec.options.max_steps
    return folder.paid_draws and bool(stored.outcomes.steps.max() > most / 2)


def require_same_games(folder: Folder, chunk: Chunk, again: Played) -> None:
    stored = folder.read(chunk)
    if stored is None or again.outcomes.equals(stored.outcomes):
        return
    truncated = (stored.outcomes.ending == Status.TRUNCATED).sum()
    require(
        not _may_depend_on_draws(folder, chunk, stored),
        f"{folder.path} cannot go on: it counted a truncated game as a draw, which pays a staller, "
        f"and its chunk {chunk.name()}, with {truncated} such games, comes out otherwise under "
        "today's rule; choose another folder",
    )
    entrants = [chunk.contest.entrants[each] for each in dict.fromkeys(chunk.match.lineup)]
    labels = [each.label for each in [e for e in entrants if e.runs_users_code] or entrants]
    raise InputError(
        f"{folder.path} holds games that {' or '.join(labels)} now plays otherwise: if the agent "
        "has changed, choose another folder; if it is the same one and does not repeat itself, "
        "add --same-agents (same_agents=True)"
    )
