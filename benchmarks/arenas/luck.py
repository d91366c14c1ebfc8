"""Measuring the luck in finished games, for `reduce_variance`. It asks nothing of their agents.

A game's result is its value before the deal, plus all changes of that value. At a chance event the
change is what the real outcome was worth beyond the mean outcome. Those changes are the *luck*, and
their mean is 0 whatever the agents and the value function are (MIVAT). So are those at the moves of
an agent that is its own stand-in (AIVAT). All that is left are the moves which a stand-in would
not have made. There are far fewer of those, so we value them, and take the luck as the rest.
"""

import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from vexzoo.agents.agent import Agent
from vexzoo.agents.baselines import HeuristicAgent, RandomAgent
from vexzoo.agents.policy.agent import PolicyAgent
from vexzoo.agents.policy.rows import RowsWeights
from vexzoo.agents.rollouts import GAMES_AT_ONCE, dealt_games
from vexzoo.agents.search.agent import SearchAgent
from vexzoo.benchmarks.arenas.entrants import entrant_of
from vexzoo.benchmarks.arenas.playouts import Playouts
from vexzoo.envs.common.validation import checked_count, checked_flag, quoted, require
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rules.chance import seed_behind, spread_seed
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array, as_bytes

LUCK_VERSION = 1  # rises whenever the same games would get other figures
DEFAULT_PLAYOUTS, MOST_PLAYOUTS = 64, 10_000
_PER_TURN = np.uint64(0xD1B54A32D192ED03)  # any large odd number: it moves a seed on

StandInLike = bool | str | os.PathLike[str]


class _Deviations(NamedTuple):
    """Moves that the stand-ins would not have made."""

    rows: Array  # of their games
    states: Array
    played: Array
    baseline: Array
    seeds: Array


class LuckMeter:
    def __init__(
        self, game_spec: GameSpec, stand_in: str | None, playouts: int, pretrained: int | None
    ) -> None:
        self._game_spec, self._is_named, self.playouts = game_spec, stand_in is not None, playouts
        name = stand_in or ("heuristic" if game_spec.game.has_heuristic else "random")
        self.member, *other_seeds = entrant_of(name, game_spec, None, pretrained).members
        require(
            _copy_for_playouts(self.member.load(game_spec, 0), 0) and not other_seeds,
            "a stand-in is heuristic, random, or one policy with the network rows or mlp, "
            f"not {quoted(stand_in)}",
        )

    def facts(self) -> dict[str, Any]:
        """All that its figures depend on, beside the entrants."""
        return {
            "version": LUCK_VERSION,
            "stand_in": self.member.name if self._is_named else None,
            "fingerprint": self.member.fingerprint,
            "playouts": self.playouts,
        }

    def measure(
        self, games: StateBatch, agents: Sequence[Agent], seating: Array, seed: int
    ) -> Array:
        """`[game, seat]`: how much of its share was luck."""
        seats, agent_seeds = seating.shape[1], spread_seed(seed, len(agents), "stand-ins").tolist()
        own = list(map(_copy_for_playouts, agents, agent_seeds))
        pairs = zip(agents, agent_seeds, strict=True)
        stand_ins = [copy or self._stand_in(*pair) for copy, pair in zip(own, pairs, strict=True)]
        playouts = Playouts(stand_ins, self.playouts)
        # The same for all games of a deal, so that their noise cancels while they run alike.
        seeds = np.repeat(spread_seed(seed, len(games) // seats, "playouts"), seats)
        earned = playouts.of_fresh_deals(seating, seeds)
        judges = {index: stand_ins[index] for index, copy in enumerate(own) if copy is None}
        for moves in _gathered(_deviations(games, judges, seating, seeds), playouts.count):
            values = [
                playouts.after(moves.states, actions, seating[moves.rows], moves.seeds)
                for actions in (moves.played, moves.baseline)
            ]
            np.add.at(earned, moves.rows, values[0] - values[1])
        luck: Array = games.adjudicated_shares(games.rows) - earned
        return luck

    def _stand_in(self, agent: Agent, seed: int) -> Agent:
        """For an agent that is too expensive, or too unknown, to play itself out."""
        guide = agent.policy if isinstance(agent, SearchAgent) and not self._is_named else None
        if isinstance(guide, PolicyAgent) and isinstance(guide.network, RowsWeights):
            return PolicyAgent(self._game_spec, agent.label, seed, guide.network)
        return self.member.load(self._game_spec, seed)


def _copy_for_playouts(agent: Agent, seed: int) -> Agent | None:
    """With chance of its own, if the agent is compiled and has no memory."""
    spec = agent.game_spec
    if type(agent) is PolicyAgent and isinstance(agent.network, RowsWeights):
        return PolicyAgent(spec, agent.label, seed, agent.network, agent.temperature)
    if type(agent) is RandomAgent:
        return RandomAgent(spec, agent.label, seed)
    return agent if type(agent) is HeuristicAgent else None


def _deviations(
    games: StateBatch, stand_ins: dict[int, Agent], seating: Array, seeds: Array
) -> Iterator[_Deviations]:
    """Play the games again, and ask these stand-ins at each decision of their agents."""
    deals = [seed_behind(each) for each in games.initial_states["generator"].tolist()]
    again = dealt_games(games.game_spec, np.array(deals, np.uint64))
    seeds = seeds + _PER_TURN
    for step in range(games.steps.max() if stand_ins else 0):
        rows = np.flatnonzero(again.running)
        played, movers = games.action_histories[rows, step].astype(np.int64), again.players[rows]
        baseline = played.copy()
        for index, stand_in in stand_ins.items():
            if (own := seating[rows, movers] == index).any():
                baseline[own] = stand_in.choose(again, rows[own])
        other = rows[differs := played != baseline]
        yield _Deviations(
            other, as_bytes(again.states)[other], played[differs], baseline[differs], seeds[other]
        )
        again.play(rows, played)
        # The moves of one turn meet the same dice, so that their noise cancels too.
        seeds[rows[again.players[rows] != movers]] += _PER_TURN


def _gathered(steps: Iterator[_Deviations], playouts: int) -> Iterator[_Deviations]:
    """Enough at a time to fill a batch."""
    waiting, count = [], 0
    for moves in steps:
        waiting.append(moves)
        if (count := count + len(moves.rows)) * playouts >= GAMES_AT_ONCE:
            yield _Deviations(*map(np.concatenate, zip(*waiting, strict=True)))
            waiting, count = [], 0
    if count:
        yield _Deviations(*map(np.concatenate, zip(*waiting, strict=True)))


def luck_meter(
    game_spec: GameSpec, asked: StandInLike, playouts: int | None, pretrained: int | None
) -> LuckMeter | None:
    """For the keywords `reduce_variance` and `playouts`."""
    stand_in = os.fspath(asked) if isinstance(asked, str | os.PathLike) else None
    require(stand_in != "", "reduce_variance is true, false or an agent, not empty")
    if stand_in is None and not checked_flag("reduce_variance, unless it is an agent,", asked):
        require(playouts is None, "playouts is a setting of reduce_variance")
        return None
    count = DEFAULT_PLAYOUTS if playouts is None else playouts
    count = checked_count("playouts", count, most=MOST_PLAYOUTS)
    return LuckMeter(game_spec, stand_in, count, pretrained)
