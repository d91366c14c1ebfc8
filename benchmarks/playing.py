"""Playing one chunk. What comes of it depends on the chunk alone, wherever it is played."""

import random
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from vexzoo.agents.agent import Agent, play_seats
from vexzoo.agents.custom import AgentError, CustomAgent
from vexzoo.benchmarks.contests import Chunk, Contest
from vexzoo.benchmarks.matches import Outcomes, dealt_table, need_history
from vexzoo.envs.core.chance import spread_seed
from vexzoo.envs.core.records import Array, Status
from vexzoo.envs.core.replays import Replay
from vexzoo.envs.core.table import Table


@dataclass(frozen=True, eq=False)
class Played:
    outcomes: Outcomes
    timing: Array  # [entrant, 2]: seconds, and the decisions that took them
    replays: dict[int, Replay]  # by game
    failure: tuple[int, str] | None = None  # the game in which an agent failed, and how


class _Timed(Agent):
    """Adds the time that an agent takes to choose to `timing`."""

    def __init__(self, agent: Agent, timing: Array) -> None:
        super().__init__(agent.setup, agent.label)
        self._agent, self._timing = agent, timing
        self._is_warm = False  # the first call may load compiled code, and does not count

    def choose(self, table: Table, rows: Array) -> Array:
        start = time.perf_counter()
        try:
            actions = self._agent.choose(table, rows)
        except AgentError as error:
            raise self._narrowed(error, table) from error
        if self._is_warm:
            self._timing += time.perf_counter() - start, len(rows)
        self._is_warm = True
        return actions

    def _narrowed(self, error: AgentError, table: Table) -> AgentError:
        """The error in the first game that causes one by itself, if any game does."""
        for row in error.rows if len(error.rows) > 1 else []:
            try:
                self._agent.choose(table, np.array([row]))
            except AgentError as alone:
                return alone
        return error


@contextmanager
def _global_chance(seed: int) -> Iterator[None]:
    """Seed the global generators, from which users' agents often draw, and put them back after."""
    torch = sys.modules.get("torch")
    states = random.getstate(), np.random.get_state(), torch and torch.get_rng_state()
    random.seed(seed)
    np.random.seed(seed % 2**32)
    if torch:
        torch.default_generator.manual_seed(seed)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
        if torch:
            torch.set_rng_state(states[2])


def _seat_agents(chunk: Chunk, seed: int) -> tuple[list[int], list[Agent], Array]:
    """Fresh agents for a chunk, with the entrant of each, and `[game, seat]`: which of them."""
    contest = chunk.contest
    seated = np.stack(chunk.seating(), axis=2)
    pairs, seating = np.unique(seated.reshape(-1, 2), axis=0, return_inverse=True)
    seeds = spread_seed(seed, len(pairs), "agents") >> np.uint64(33)  # any library takes 31 bits
    agents = []
    for (entrant, member), own_seed in zip(pairs.tolist(), seeds.tolist(), strict=True):
        agents.append(contest.entrants[entrant].members[member].load(contest.setup, own_seed))
        agents[-1].label = contest.entrants[entrant].label
    return pairs[:, 0].tolist(), agents, seating.reshape(seated.shape[:2])


def play_chunk(chunk: Chunk, record: bool) -> Played:
    contest = chunk.contest
    purpose = f"{contest.purpose} agents {chunk.match.lineup} {chunk.deals.start}"
    making_seed, playing_seed = spread_seed(contest.seed, 2, purpose).tolist()
    with _global_chance(making_seed):
        entrants, agents, seating = _seat_agents(chunk, making_seed)
    timing = np.zeros((len(contest.entrants), 2))
    timed = [_Timed(agent, timing[each]) for agent, each in zip(agents, entrants, strict=True)]
    table = dealt_table(contest.setup, chunk.seeds(), record or need_history(agents))
    failure = None
    # One thread: the workers fill the cores, and a network's sums depend on its threads.
    with threadpool_limits(1), _global_chance(playing_seed):
        try:
            play_seats(table, timed, seating, table.rows)
        except AgentError as error:
            failure = error.rows[0], str(error)

    kept = np.flatnonzero(table.endings != Status.RUNNING).tolist() if record else []
    notes: dict[int, str | None] = dict.fromkeys(kept) | dict([failure] if failure else [])
    replays = {
        game: Replay.of(table, game, [agents[place].label for place in seating[game]], note)
        for game, note in notes.items()
    }
    return Played(Outcomes.of(table), timing, replays, failure)


def compile_for(contest: Contest) -> None:
    """Make one move with each built-in agent, so that the workers do not all compile it."""
    table = dealt_table(contest.setup, np.zeros(1, np.uint64), history=False)
    rows = table.rows[:1][table.endings[:1] == Status.RUNNING]
    for entrant in contest.entrants:
        agent = entrant.members[0].load(contest.setup, 0)
        if len(rows) and not isinstance(agent, CustomAgent):
            agent.choose(table, rows)
    table.skip_forced(table.rows)
    Outcomes.of(table)
