"""A game that is being watched, and one in which a person has a seat. Neither needs a browser."""

import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from vexzoo import agents
from vexzoo.agents.agent import Agent
from vexzoo.agents.loading import AgentLike, game_spec_of
from vexzoo.envs import GameEnv, InputError, Replay
from vexzoo.envs.common.files import PathLike
from vexzoo.envs.common.validation import require
from vexzoo.envs.core.formats.positions import require_seat
from vexzoo.envs.core.rules.chance import spread_seed
from vexzoo.envs.core.spec.actions import sorted_actions
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Status

PERSON = "human"  # in a replay's list of agents
_SEARCHING_ADVISER = "search:500"


class Advice(NamedTuple):
    action: int
    figure: str  # its probability or its visits; empty if the agent has neither


class Viewing:
    """A game to look at, at first from one seat's view, or with all hands open for None."""

    def __init__(self, replay: Replay, seat: int | None = None, step: int = 0) -> None:
        self.env = replay.env_at()
        self.labels = replay.agents
        self.note = replay.note
        self.seat = None if seat is None else require_seat(replay.game_spec.config, "seat", seat)
        require(0 <= step <= len(replay), f"the replay has {len(replay)} steps, not {step}")
        self.first_step = step

    @property
    def steps(self) -> int:
        return len(self.env.state_batch.action_history(0))

    @property
    def is_over(self) -> bool:
        return bool(self.env.state_batch.endings[0] != Status.RUNNING)

    @property
    def keeps_secrets(self) -> bool:
        """Whether other seats' views, and the replay with its seed, must be held back."""
        return False

    def replay(self) -> Replay:
        return Replay.of(self.env.state_batch, 0, self.labels, self.note)


def default_agent(game_spec: GameSpec) -> str:
    """`pretrained` where it fits the options, else `heuristic`."""
    try:
        agents.load("pretrained", game_spec)
    except InputError:
        return "heuristic"
    return "pretrained"


class Sitting(Viewing):
    """A person's seat among agents: one for all the other seats, or one for each.

    `like` is an env with the game and options to play.
    With `out`, the replay is saved after every move. Later games get numbered names beside it.
    """

    seat: int

    def __init__(
        self,
        like: GameEnv | GameSpec,
        seat: int = 0,
        opponents: Sequence[AgentLike] = (),
        advisers: Sequence[AgentLike] = (),
        *,
        seed: int | None = None,
        position: Mapping[str, Any] | None = None,
        out: PathLike | None = None,
    ) -> None:
        game_spec = game_spec_of(like)
        env = GameEnv(game_spec)
        env.reset(seed, None if position is None else {"position": position})
        super().__init__(env.replay(), seat)
        others = [other for other in range(game_spec.num_players) if other != seat]
        require(
            len(opponents) in (0, 1, len(others)),
            f"give one opponent for all {len(others)} other seats or one for each, "
            f"not {len(opponents)}",
        )
        opponents = list(opponents or [default_agent(game_spec)])
        advisers = advisers or [default_agent(game_spec), _SEARCHING_ADVISER]
        seeds = iter(spread_seed(seed, len(others) + len(advisers), "agents").tolist())
        self._opponents = {
            other: agents.load(agent, game_spec, next(seeds))
            for other, agent in zip(others, opponents * len(others), strict=False)
        }
        # Loaded apart from the opponents, so that asking for a hint changes none of their moves.
        self.advisers = [agents.load(agent, game_spec, next(seeds)) for agent in advisers]
        self.labels = [agent.label for agent in self._opponents.values()]
        self.labels.insert(seat, PERSON)
        self._out = None if out is None else Path(out)
        self._games = 0
        self._begin()

    def _begin(self) -> None:
        self._games += 1
        self._nonce = secrets.token_hex(4)
        self.problem: str | None = None  # why an agent could not move, or the replay was not saved
        self._let_agents_play()

    @property
    def keeps_secrets(self) -> bool:
        return not self.is_over

    @property
    def turn(self) -> str:
        """Names the decision at hand, so that an answer to an earlier one can be refused."""
        return f"{self._nonce}-{self.steps}"

    @property
    def legal(self) -> Sequence[int]:
        """The person's moves. There are none once the game is over, or an agent has failed."""
        state_batch = self.env.state_batch
        return (
            sorted_actions(state_batch.legal_actions[0])
            if state_batch.players[0] == self.seat
            else []
        )

    def move(self, action: int) -> None:
        """Play the person's move, and the agents' up to the person's next one."""
        self._require_turn()
        if action not in self.legal:  # refused even where illegal moves would forfeit
            raise self.env.state_batch.illegal(0, action)
        self.problem = None
        self.env.step(action)
        self._let_agents_play()
        self._save()

    def deal_again(self) -> None:
        require(not self.legal, "finish this game first")
        self.env.reset()
        self._begin()

    def hint(self, adviser: Agent) -> list[Advice]:
        """What an agent would do in the person's place, its favourite first."""
        self._require_turn()
        state_batch = self.env.state_batch
        for method, pattern in (("visits", "{:,} visits"), ("probabilities", "{:.1%}")):
            if hasattr(adviser, method) and len(self.legal) > 1:
                weights = getattr(adviser, method)(state_batch, state_batch.rows)[0]
                ranked = [each for each in np.argsort(-weights, stable=True) if each in self.legal]
                return [Advice(int(each), pattern.format(weights[each])) for each in ranked]
        return [Advice(adviser.act(self.env), "")]

    def _require_turn(self) -> None:
        require(self.legal, "the game is over" if self.is_over else "it is not your turn")

    def _let_agents_play(self) -> None:
        state_batch = self.env.state_batch
        try:
            while not self.is_over and state_batch.players[0] != self.seat:
                first, *more = sorted_actions(state_batch.legal_actions[0])
                self.env.step(
                    self._opponents[state_batch.players[0]].act(self.env) if more else first
                )
        except InputError as error:
            self.problem = str(error)

    def _save(self) -> None:
        if (path := self._out) is None:
            return
        if self._games > 1:
            path = path.with_stem(f"{path.stem}-{self._games}")
        try:
            self.replay().save(path)
        except OSError as error:
            self.problem = self.problem or f"cannot save the replay {path}: {error.strerror}"
