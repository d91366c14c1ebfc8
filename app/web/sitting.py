"""A game in which a person has a seat. It needs no browser."""

import functools
import itertools
import os
import re
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from vexzoo import agents
from vexzoo.agents.agent import Agent
from vexzoo.agents.loading import AgentLike, game_spec_of
from vexzoo.agents.policy.agent import PolicyAgent
from vexzoo.envs import GameEnv, InputError, Replay
from vexzoo.envs.common.files import PathLike
from vexzoo.envs.common.outputs import checked_output
from vexzoo.envs.common.validation import checked_flag, quoted, require
from vexzoo.envs.core.rules.chance import spread_seed
from vexzoo.envs.core.spec.actions import sorted_actions
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.web.drafts import Draft
from vexzoo.web.hints import Advice, Hint, hint_from
from vexzoo.web.viewing import (
    PERSON,
    Viewing,
    checked_replay,
    checked_seat,
    person_in,
    pretrained_for,
)

_SEARCHING_ADVISER = "search:500"
# The labels that a replay may seat again by itself: none of them reads a path or imports a module.
_SHIPPED_AGENT = re.compile(
    r"(random|heuristic|pretrained|search:\d+)(,\w+=([\d.]+|true|false|pretrained))*"
)


def default_agent(game_spec: GameSpec) -> str:
    """`pretrained` where it fits the options, else `heuristic` if there is one, else `random`."""
    if pretrained_for(game_spec):
        return "pretrained"
    return "heuristic" if game_spec.game.has_heuristic else "random"


def _default_advisers(game_spec: GameSpec) -> list[str]:
    return [default_agent(game_spec), _SEARCHING_ADVISER] if game_spec.game.has_heuristic else []


def _checked_agents(what: str, given: Sequence[AgentLike] | None) -> list[AgentLike]:
    if isinstance(given, str):
        return [given]
    is_list = isinstance(given, list | tuple | None)
    require(is_list, f"{what} must be a list of agents, not {quoted(given)}")
    return list(given or [])


def _earlier_opponents(replay: Replay, seat: int) -> list[str]:
    others = (label for other, label in enumerate(replay.agents or []) if other != seat)
    labels = [label.partition(" (")[0] for label in others]  # a policy's label may end in a remark
    for label in labels:
        require(
            label == PERSON or _SHIPPED_AGENT.fullmatch(label),
            f"the replay's agent {quoted(label)} is not one of vexzoo's own: name the opponents",
        )
    return [default_agent(replay.game_spec) if label == PERSON else label for label in labels]


class Sitting(Viewing):
    """A person's seat among agents: one for all the other seats, or one for each.

    `like`, or `env`, is an env with the game and options to play, or a replay to go on with.
    With `out`, the replay is saved after every move. Later games get numbered names beside it.
    """

    seat: int

    def __init__(
        self,
        like: GameEnv | GameSpec | Replay | None = None,
        seat: int = 0,
        opponents: Sequence[AgentLike] = (),
        advisers: Sequence[AgentLike] = (),
        *,
        env: GameEnv | GameSpec | Replay | None = None,
        seed: int | None = None,
        position: Mapping[str, Any] | None = None,
        out: PathLike | None = None,
        overwrite: bool = False,
        judge: AgentLike | None = None,
    ) -> None:
        require((like is None) != (env is None), "give the env once: first, or as env=")
        self._overwrites = checked_flag("overwrite", overwrite)
        remedy = "choose another name, or pass overwrite=True"
        self._out = None if out is None else checked_output(out, overwrite, remedy)
        past = _past_of(env if like is None else like, seed, position)
        super().__init__(past, checked_seat(past.game_spec, seat), judge=judge)
        self._seat_agents(opponents, advisers, seed)
        if past.agents and list(past.agents) != self.labels:
            earlier = f"Up to step {len(past)} the seats were: {', '.join(past.agents)}."
            self.note = f"{past.note or ''} {earlier}".strip()
        self._begin()

    @classmethod
    def resume(
        cls,
        replay: Replay,
        step: int | None = None,
        seat: int | None = None,
        opponents: Sequence[AgentLike] = (),
        **settings: Any,
    ) -> Self:
        """Go on with a replay, after all its steps or so many of them.

        The seat and the opponents are the replay's own unless given. `settings` are `Sitting`'s.
        """
        env = checked_replay(replay).env_at(step)
        past = replace(env.replay(), agents=replay.agents, note=replay.note)
        require(
            env.state_batch.running[0],
            f"the game is over after step {len(past)}: go on from an earlier step",
        )
        if seat is None:
            seat = person_in(replay.agents) or 0
        seat = checked_seat(replay.game_spec, seat)
        opponents = _checked_agents("opponents", opponents) or _earlier_opponents(replay, seat)
        return cls(past, seat, opponents, **settings)

    def _seat_agents(
        self, opponents: Sequence[AgentLike], advisers: Sequence[AgentLike], seed: int | None
    ) -> None:
        game_spec = self.env.game_spec
        others = [other for other in range(game_spec.num_players) if other != self.seat]
        opponents = _checked_agents("opponents", opponents) or [default_agent(game_spec)]
        advisers = _checked_agents("advisers", advisers) or _default_advisers(game_spec)
        require(
            len(opponents) in (1, len(others)),
            f"give one opponent for all {len(others)} other seats or one for each, "
            f"not {len(opponents)}",
        )
        seeds = iter(spread_seed(seed, len(others) + len(advisers), "agents").tolist())
        self._opponents = {
            other: agents.load(agent, game_spec, next(seeds))
            for other, agent in zip(others, itertools.cycle(opponents))
        }
        # Loaded apart from the opponents, so that asking for a hint changes none of their moves.
        self.advisers = [agents.load(agent, game_spec, next(seeds)) for agent in advisers]
        self.labels = [agent.label for agent in self._opponents.values()]
        self.labels.insert(self.seat, PERSON)

    def _begin(self) -> None:
        self.game_id = secrets.token_hex(4)
        self.saved_to: Path | None = None
        self.problem: str | None = None  # why an agent could not move, or the replay was not saved
        self._let_agents_play()

    @functools.cached_property
    def judge(self) -> Agent | None:
        present = (*self.advisers, *self._opponents.values())
        policy = next((agent for agent in present if isinstance(agent, PolicyAgent)), None)
        return policy or pretrained_for(self.env.game_spec)

    @property
    def opening_step(self) -> int:
        return self.steps

    @property
    def person(self) -> int:
        return self.seat

    @property
    def keeps_secrets(self) -> bool:
        return not self.is_over

    @property
    def turn(self) -> str:
        """Names the decision at hand, so that an answer to an earlier one can be refused."""
        return f"{self.game_id}-{self.steps}"

    @property
    def legal(self) -> Sequence[int]:
        """The person's actions. There are none once the game is over, or an agent has failed."""
        state_batch = self.env.state_batch
        is_to_act = state_batch.players[0] == self.seat
        return sorted_actions(state_batch.legal_actions[0]) if is_to_act else []

    def draft(self, actions: Sequence[int] = ()) -> Draft:
        """The person's move with these actions picked. The game does not change."""
        require(self.legal, "the game is over" if self.is_over else "it is not your turn")
        return Draft(self.env, actions)

    def move(self, action: int, *further: int) -> None:
        """Play the person's action, or the several of one move, and then the agents' turns."""
        for each in self.draft([action, *further]).actions:
            self.env.step(each)
        self.problem = None
        self._let_agents_play()
        self._save()

    def deal_again(self) -> None:
        require(not self.legal, "finish this game first")
        self.env.reset()
        self.note = None
        self._begin()

    def consult(self, adviser: AgentLike, picked: Sequence[int] = ()) -> Hint:
        """What an agent thinks of the person's decision, after the steps `picked` so far."""
        env = self.env.clone()  # and not the draft's redeal, which has lost the seat's history
        for step in self.draft(picked).steps:
            env.step(step.action)
        return hint_from(agents.load(adviser, env), env)

    def hint(self, adviser: Agent) -> list[Advice]:
        """What an agent would do in the person's place, its favourite first."""
        return self.consult(adviser).advice

    def _let_agents_play(self) -> None:
        state_batch = self.env.state_batch
        try:
            while not self.is_over and state_batch.players[0] != self.seat:
                first, *more = sorted_actions(state_batch.legal_actions[0])
                opponent = self._opponents[state_batch.players[0]]
                self.env.step(opponent.act(self.env) if more else first)
        except InputError as error:
            self.problem = str(error)

    def _save(self) -> None:
        if self._out is None:
            return
        path = self.saved_to or (self._out if self._overwrites else _first_free_name(self._out))
        try:
            self.replay().save(path)
        except (InputError, OSError) as error:
            self.problem = self.problem or f"cannot save the replay: {error}"
        else:
            self.saved_to, self._overwrites = path, False


def _past_of(like: Any, seed: int | None, position: Mapping[str, Any] | None) -> Replay:
    """The game up to where the person sits down."""
    if isinstance(like, Replay):
        require(position is None, "give a replay or a position, not both")
        return like
    env = GameEnv(game_spec_of(like).with_options(render_mode=None))
    env.reset(seed, None if position is None else {"position": position})
    return env.replay()


def _first_free_name(path: Path) -> Path:
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(each for each in itertools.chain([path], numbered) if not os.path.lexists(each))
