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
from vexzoo.benchmarks.arenas.contests import Chunk, Contest
from vexzoo.benchmarks.arenas.matches import Outcomes, dealt_games, need_history
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rules.chance import spread_seed
from vexzoo.envs.core.spec.records import Array, Status
from vexzoo.envs.interfaces.replays import Replay


@dataclass(frozen=True, eq=False)
class Played:
    outcomes: Outcomes
    timing: Array  # [entrant, 2]: seconds, and the decisions that took them
    replays: dict[int, Replay]  # by game
    failure: tuple[int, str] | None = None  # the game in which an agent failed, and how


class _Timed(Agent):
    """Adds the time that an agent takes to choose to `timing`."""

    def __init__(self, agent: Agent, timing: Array) -> None:
        super().__init__(agent.game_spec, agent.label)
        self._agent, self._timing = agent, timing
        self._is_warm = False  # the first call may load compiled code, and does not count

    def choose(self, state_batch: StateBatch, rows: Array) -> Array:
        start = time.perf_counter()
        try:
            actions = self._agent.choose(state_batch, rows)
        except AgentError as error:
            raise self._narrowed(error, state_batch) from error
        if self._is_warm:
            self._timing += time.perf_counter() - start, len(rows)
        self._is_warm = True
        return actions

    def _narrowed(self, error: AgentError, state_batch: StateBatch) -> AgentError:
        """The error in the first game that causes one by itself, if any game does."""
        for row in error.rows if len(error.rows) > 1 else []:
            try:
                self._agent.choose(state_batch, np.array([row]))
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
        agents.append(contest.entrants[entrant].members[member].load(contest.game_spec, own_seed))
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
    state_batch = dealt_games(contest.game_spec, chunk.seeds(), record or need_history(agents))
    failure = None
    # One thread: the workers fill the cores, and a network's sums depend on its threads.
    with threadpool_limits(1), _global_chance(playing_seed):
        try:
            play_seats(state_batch, timed, seating, state_batch.rows)
        except AgentError as error:
            failure = error.rows[0], str(error)

    kept = np.flatnonzero(state_batch.endings != Status.RUNNING).tolist() if record else []
    notes: dict[int, str | None] = dict.fromkeys(kept) | dict([failure] if failure else [])
    replays = {
        game: Replay.of(state_batch, game, [agents[place].label for place in seating[game]], note)
        for game, note in notes.items()
    }
    return Played(Outcomes.of(state_batch), timing, replays, failure)


def compile_for(contest: Contest) -> None:
    """Make one move with each built-in agent, so that the workers do not all compile it."""
    state_batch = dealt_games(contest.game_spec, np.zeros(1, np.uint64), history=False)
    rows = state_batch.rows[:1][state_batch.endings[:1] == Status.RUNNING]
    for entrant in contest.entrants:
        agent = entrant.members[0].load(contest.game_spec, 0)
        if len(rows) and not isinstance(agent, CustomAgent):
            agent.choose(state_batch, rows)
    state_batch.skip_forced(state_batch.rows)
    Outcomes.of(state_batch)
