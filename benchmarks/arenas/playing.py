"""Playing one chunk. What comes of it depends on the chunk alone, wherever it is played."""

import random
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from vexzoo.agents.agent import Agent, play_seats
from vexzoo.agents.custom import AgentError, CustomAgent
from vexzoo.agents.rollouts import dealt_games
from vexzoo.benchmarks.arenas.contests import Chunk, Contest
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.validation import shortened
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rules.chance import spread_seed
from vexzoo.envs.core.spec.actions import QUIT
from vexzoo.envs.core.spec.records import Array, Status
from vexzoo.envs.interfaces.replays import Replay

_LONGEST_ERROR = 1000
GAVE_UP = "the agent gave up"  # a forfeit, whatever `on_agent_error` says


@dataclass(frozen=True, eq=False)
class Outcomes:
    """How a batch's games went, with one row per game."""

    shares: Array  # [game, seat]
    scores: Array  # [game, seat]
    first_player: Array
    ending: Array
    steps: Array
    luck: Array | None = None  # [game, seat]: the part of each share, where it is measured

    @classmethod
    def of(cls, games: StateBatch) -> "Outcomes":
        """A truncated game goes to the seats that its game names."""
        results, shares = games.results(games.rows), games.adjudicated_shares(games.rows)
        first_player = results["turn_order"][:, 0]
        return cls(shares, results["scores"], first_player, games.endings.copy(), results["steps"])

    def equals(self, other: "Outcomes") -> bool:
        theirs = other.arrays()
        return all(
            np.allclose(each, theirs.get(key, np.nan)) for key, each in self.arrays().items()
        )

    def arrays(self) -> dict[str, Array]:
        return {name: array for name, array in vars(self).items() if array is not None}

    @property
    def forfeited(self) -> Array:
        """`[game, seat]`: whether the seat lost by a forfeit, which all the others win."""
        lost: Array = (self.ending == Status.FORFEIT)[:, None] & (self.shares == 0)
        return lost


@dataclass(frozen=True, eq=False)
class Played:
    outcomes: Outcomes
    timing: Array  # [entrant, 2]: seconds, and the decisions that took them
    replays: dict[int, Replay]  # by game
    errors: dict[int, str]  # by game: how an agent failed in it
    answers: Array  # [entrant, 2]: all the answers of an agent that counts them, and the bad ones
    shares_deals: bool

    @property
    def is_finished(self) -> bool:
        """Whether every game is over, which it is not if an error has stopped the chunk."""
        return bool((self.outcomes.ending != Status.RUNNING).all())


class _Supervised(Agent):
    """Times an agent, traces its errors to the games that cause them, and may forfeit those."""

    def __init__(self, agent: Agent, timing: Array, errors: dict[int, str], forfeits: bool) -> None:
        super().__init__(agent.game_spec, agent.label)
        self._agent, self._timing, self._errors, self._forfeits = agent, timing, errors, forfeits
        self._is_warm = False  # the first call may load compiled code, and does not count

    def choose(self, state_batch: StateBatch, rows: Array) -> Array:
        return self._agent.choose(state_batch, rows)

    def play(self, state_batch: StateBatch, rows: Array, seats: Array) -> None:
        start = time.perf_counter()
        actions, problems = self._answers(state_batch, rows)
        if self._is_warm:
            self._timing += time.perf_counter() - start, len(rows)
        self._is_warm = True
        for row, problem in problems.items():
            self._errors[row] = _one_line(problem)
            if not self._forfeits:
                raise AgentError(problem, [row])
        if actions.min() < 0:
            problems = dict.fromkeys(rows[actions == QUIT].tolist(), GAVE_UP) | problems
            self._errors |= {row: why for row, why in problems.items() if why == GAVE_UP}
        if problems:
            lost = np.isin(rows, list(problems))
            state_batch.forfeit(rows[lost])
            rows, actions = rows[~lost], actions[~lost]
        state_batch.play(rows, actions, skip_forced=True)

    def _answers(self, state_batch: StateBatch, rows: Array) -> tuple[Array, dict[int, str]]:
        """The actions, and what went wrong in each game that has no legal one."""
        try:
            return self.choose(state_batch, rows), {}
        except AgentError as error:
            if error.actions is not None:  # illegal answers, which get no second try
                return error.actions, dict(zip(error.rows, error.problems, strict=True))
            of_all = str(error)
        except InputError as error:  # from a user's network in a policy
            of_all = f"the agent {self.label}: {error}"
        actions = np.zeros(len(rows), np.int64)
        problems: dict[int, str] = {}
        for index in range(len(rows)) if len(rows) > 1 else []:
            alone = slice(index, index + 1)
            actions[alone], problem = self._answers(state_batch, rows[alone])
            problems |= problem
            if problems and not self._forfeits:
                break
        # An error that no game causes by itself still costs one, so that raising never pays.
        return actions, problems or {int(rows[0]): of_all}


def _one_line(problem: str) -> str:
    """An agent's own text, fit for a terminal and for a cell of a table."""
    short = shortened(problem, _LONGEST_ERROR)
    return "".join(each if each.isprintable() else " " for each in short)


@contextmanager
def seeded_global_rngs(seed: int) -> Iterator[None]:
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
    entrants, members = chunk.seating()
    # Releases up to 0.2.0 let a user's code play a deal from every seat. When such a chunk is
    # checked, each seat gets an object of its own, so only games without a leak come out the same.
    is_users = np.array([each.runs_users_code for each in contest.entrants])[entrants]
    rotations = (
        (np.arange(chunk.games) % entrants.shape[1])[:, None] * is_users * chunk.shares_deals
    )
    seated = np.stack([entrants, members, rotations], axis=2).reshape(-1, 3)
    copies, seating = np.unique(seated, axis=0, return_inverse=True)
    pairs, pair_of = np.unique(copies[:, :2], axis=0, return_inverse=True)
    seeds = spread_seed(seed, len(pairs), "agents") >> np.uint64(33)  # any library takes 31 bits
    agents = []
    for (entrant, member, _), own in zip(
        copies.tolist(), seeds[pair_of.ravel()].tolist(), strict=True
    ):
        agents.append(contest.entrants[entrant].members[member].load(contest.game_spec, own))
        agents[-1].label = contest.entrants[entrant].label
    return copies[:, 0].tolist(), agents, seating.reshape(entrants.shape)


def _answers(agents: list[Agent], entrants: list[int], count: int) -> Array:
    counts = np.zeros((count, 2), np.int64)
    for agent, entrant in zip(agents, entrants, strict=True):
        if isinstance(agent, CustomAgent) and hasattr(agent.player, "bad_answers"):
            counts[entrant] += getattr(agent.player, "answers", 0), agent.player.bad_answers
    return counts


def play_chunk(chunk: Chunk, *, record: bool, forfeits: bool) -> Played:
    """With `forfeits`, an agent's error loses its game. Without, it stops the chunk."""
    contest = chunk.contest
    purpose = f"{contest.purpose} agents {chunk.match.lineup} {chunk.deals.start}"
    making_seed, playing_seed, luck_seed = spread_seed(contest.seed, 3, purpose).tolist()
    with seeded_global_rngs(making_seed):
        entrants, agents, seating = _seat_agents(chunk, making_seed)
    timing = np.zeros((len(contest.entrants), 2))
    errors: dict[int, str] = {}
    earlier_answers = _answers(agents, entrants, len(timing))
    supervised = [
        _Supervised(agent, timing[entrant], errors, forfeits)
        for agent, entrant in zip(agents, entrants, strict=True)
    ]
    has_replays = record or any(agent.needs_history for agent in agents)
    meter = contest.luck_meter
    games = dealt_games(contest.game_spec, chunk.seeds(), has_replays or meter is not None)
    # One thread: the workers fill the cores, and a network's sums depend on its threads.
    with threadpool_limits(1), seeded_global_rngs(playing_seed), suppress(AgentError):
        play_seats(games, supervised, seating, games.rows)

    kept = np.flatnonzero(~games.running).tolist() if record else []
    if not forfeits and has_replays:
        kept += [game for game in errors if games.running[game]]
    replays = {
        game: _replay(games, game, [agents[each].label for each in seating[game]], errors.get(game))
        for game in kept
    }
    outcomes = Outcomes.of(games)
    if meter is not None and not games.running.any():
        luck = meter.measure(games, agents, seating, luck_seed)
        outcomes = replace(outcomes, luck=luck)
    answers = _answers(agents, entrants, len(timing)) - earlier_answers
    return Played(
        outcomes, timing, replays, dict(sorted(errors.items())), answers, chunk.shares_deals
    )


def play_directly(chunk: Chunk, agents: Sequence[Agent]) -> Played:
    """With these very agents, whose compiled loops run unwatched, and whose errors are raised."""
    history = any(agents[each].needs_history for each in chunk.match.lineup)
    games = dealt_games(chunk.contest.game_spec, chunk.seeds(), history)
    play_seats(games, agents, chunk.seating()[0], games.rows)
    errors = dict.fromkeys(np.flatnonzero(games.endings == Status.FORFEIT).tolist(), GAVE_UP)
    uncounted = np.zeros((len(agents), 2), np.int64)
    return Played(Outcomes.of(games), uncounted, {}, errors, uncounted, chunk.shares_deals)


def _replay(games: StateBatch, game: int, labels: list[str], error: str | None) -> Replay:
    replay = Replay.of(games, game, labels, error)
    if games.endings[game] != Status.FORFEIT:
        return replay
    return replace(replay, game_spec=games.game_spec.with_options(on_illegal="forfeit"))


def compile_for(contest: Contest) -> None:
    """Make one move with each built-in agent, so that the workers do not all compile it."""
    state_batch = dealt_games(contest.game_spec, np.zeros(contest.game_spec.num_players, np.uint64))
    rows = state_batch.rows[:1][state_batch.running[:1]]
    for entrant in contest.entrants:
        agent = entrant.members[0].load(contest.game_spec, 0)
        if len(rows) and not agent.runs_users_code:
            with suppress(InputError):  # it is reported in the game in which it counts
                agent.choose(state_batch, rows)
    state_batch.skip_forced(state_batch.rows)
    Outcomes.of(state_batch)
