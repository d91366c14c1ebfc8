"""A game in which a person has a seat. It needs no browser."""

import itertools
import os
import re
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from vexzoo import agents
from vexzoo.agents.loading import AgentLike, game_spec_of
from vexzoo.envs import GameEnv, InputError, Replay
from vexzoo.envs.common.files import PathLike
from vexzoo.envs.common.validation import checked_flag, quoted, require
from vexzoo.envs.core.rendering.scene import short_label
from vexzoo.envs.core.rules.chance import spread_seed
from vexzoo.envs.core.spec.actions import sorted_actions
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.web.drafts import Draft
from vexzoo.web.hints import Hint, hint_from
from vexzoo.web.saving import SaveFile, how_to_go_on
from vexzoo.web.viewing import (
    PERSON,
    Viewing,
    checked_replay,
    checked_seat,
    if_it_fits,
    is_named_policy,
    person_in,
)

_SEARCHING_ADVISER = "search:500"
# The labels that a replay may seat again by itself: none of them reads a path or imports a module.
_SHIPPED_AGENT = re.compile(
    r"(random|heuristic|pretrained|search:\d+)(,\w+=([\d.]+|true|false|pretrained))*"
)


def default_agent(game_spec: GameSpec) -> str:
    """`pretrained` where it fits the options, else `heuristic` if there is one, else `random`."""
    if if_it_fits("pretrained", game_spec):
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
    labels = [
        short_label(label) for other, label in enumerate(replay.agents or []) if other != seat
    ]
    for label in labels:
        require(
            label == PERSON or _SHIPPED_AGENT.fullmatch(label),
            f"the replay's agent {quoted(label)} is not one of vexzoo's own: name the opponents",
        )
    return [default_agent(replay.game_spec) if label == PERSON else label for label in labels]


class Sitting(Viewing):
    """A game in which a person plays one seat against agents. It is saved after every move.

    Args:
        env: An env with the game and options to play, or a replay to continue.
        seat: The person's seat.
        opponents: One agent for all the other seats, or one for each. The default is the first of
            `pretrained`, `heuristic` and `random` that can play the game.
        advisers: The agents that give hints.
        seed: The seed of the deal and of the agents' choices.
        position: A position to start from.
        out: The file for the replay; later games are saved beside it. The default is a new file in
            the user's folder of games.
        overwrite: Allow `out` to replace an existing file.
        judge: The agent that estimates each seat's chance of winning, as in `Viewing`.
    """

    seat: int

    def __init__(
        self,
        env: GameEnv | GameSpec | Replay,
        seat: int = 0,
        opponents: Sequence[AgentLike] = (),
        advisers: Sequence[AgentLike] = (),
        *,
        seed: int | None = None,
        position: Mapping[str, Any] | None = None,
        out: PathLike | None = None,
        overwrite: bool = False,
        judge: AgentLike | None = None,
    ) -> None:
        overwrite = checked_flag("overwrite", overwrite)
        past = _past_of(env, seed, position)
        super().__init__(past, checked_seat(past.game_spec, seat), judge=judge)
        opponents = _checked_agents("opponents", opponents)
        advisers = _checked_agents("advisers", advisers)
        self._seat_agents(opponents, advisers, seed)
        if past.agents and list(past.agents) != self.labels:
            earlier = ", ".join(map(short_label, past.agents))
            self.note = (
                f"{past.note or ''} Up to step {len(past)} the seats were: {earlier}.".strip()
            )
        # The flags that resuming needs, as the replay does not store them.
        are_shipped = all(
            _SHIPPED_AGENT.fullmatch(short_label(each.label)) for each in self._opponents.values()
        )
        self._flags = {
            "--opponents": [] if are_shipped else opponents,
            "--hints": advisers,
            "--judge": [] if judge is None else [judge],
        }
        self._file = SaveFile() if out is None else SaveFile.claiming(out, overwrite)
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
        """Continue a replay's game after its first `step` actions, or after all of them.

        The `seat` and the `opponents` default to the replay's own. `settings` go to `Sitting`.
        """
        env = checked_replay(replay).env_at(step)
        past = replace(env.replay(), agents=replay.agents, note=replay.note)
        require(
            env.state_batch.running[0],
            f"the game is over after step {len(past)}: continue from an earlier step",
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
        opponents = opponents or [default_agent(game_spec)]
        advisers = advisers or _default_advisers(game_spec)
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
        # Loaded separately, so that asking for a hint changes none of the opponents' moves.
        self.advisers = [agents.load(agent, game_spec, next(seeds)) for agent in advisers]
        present = [
            *zip(advisers, self.advisers, strict=True),
            *zip(opponents, self._opponents.values(), strict=False),
        ]
        policies = (given for given, agent in present if is_named_policy(given, agent))
        self._judging_policy = next(policies, self._judging_policy)
        self.labels = [agent.label for agent in self._opponents.values()]
        self.labels.insert(self.seat, PERSON)

    def _begin(self) -> None:
        self.game_id = secrets.token_hex(4)
        self.saved_to: Path | None = None  # None too while the file lacks the latest move
        self.problem: str | None = None  # why an agent could not move, or the replay was not saved
        self._let_agents_play()
        self._first_turn = self.turn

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
        """An id of the current decision, so that an answer to an earlier one can be refused."""
        return f"{self.game_id}-{self.steps}"

    @property
    def legal(self) -> Sequence[int]:
        """The person's legal actions. There are none after the game, or if an agent has failed."""
        state_batch = self.env.state_batch
        is_to_act = state_batch.players[0] == self.seat
        return sorted_actions(state_batch.legal_actions[0]) if is_to_act else []

    def draft(self, actions: Sequence[int] = ()) -> Draft:
        """Return the person's move with these actions picked. The game does not change."""
        require(self.legal, "the game is over" if self.is_over else "it is not your turn")
        return Draft(self.env, actions)

    def move(self, action: int, *further: int) -> None:
        """Play the actions of one move by the person, and then the agents' turns."""
        for each in self.draft([action, *further]).actions:
            self.env.step(each)
        self.problem = None
        self._let_agents_play()
        self._save()

    def deal_again(self) -> None:
        require(not self.legal, "finish this game first")
        self._save()  # as the agents may have ended it before the person's first move
        self._file.release()
        self._file = SaveFile(self._file.out)
        self.env.reset()
        self.note = None
        self._begin()

    def consult(self, adviser: AgentLike, picked: Sequence[int] = ()) -> Hint:
        """Return an agent's hint for the person's decision, after the actions `picked` so far."""
        steps = self.draft(picked).steps
        # Not the draft's redeal, which has no history. A user's agent takes a clone for a new game.
        env = self.env.clone() if steps else self.env
        for step in steps:
            env.step(step.action)
        return hint_from(agents.load(adviser, env), env)

    def close(self, *, terminal: bool = False) -> str:
        """Save the game and unlock its file. Return a message that says how to continue it.

        With `terminal`, the command in that message plays in the terminal.
        """
        terminal = checked_flag("terminal", terminal)
        out = self._file.out
        if out and out.is_file() and self.turn == self._first_turn and not self.is_over:
            self._file.release()
            return f"You made no move, so {out} is unchanged."
        self._save()
        if self.saved_to is None and out is not None:
            self._file.release()
            self._file = SaveFile()
            self._save()
        self._file.release()
        if self.saved_to is None:
            return f"The game is not saved: {self.problem}"
        flags = ["--terminal"] * terminal
        for flag, given in self._flags.items():
            typed = [
                str(each) if isinstance(each, str | os.PathLike) else "AGENT" for each in given
            ]
            flags += [flag, *typed] if typed else []
        return how_to_go_on(self.replay(), self.saved_to, flags)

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
        with self.env.state_batch.lock:  # Ctrl+C may come while a page's move is being played
            try:
                self.saved_to = self._file.write(self.replay())
            except (InputError, OSError) as error:
                self.saved_to = None
                self.problem = f"{self.problem or ''} Cannot save the replay: {error}".strip()


def _past_of(env: Any, seed: int | None, position: Mapping[str, Any] | None) -> Replay:
    """The game up to the step at which the person joins it."""
    if isinstance(env, Replay):
        require(position is None, "give a replay or a position, not both")
        return env
    dealt = GameEnv(game_spec_of(env).with_options(render_mode=None))
    dealt.reset(seed, None if position is None else {"position": position})
    return dealt.replay()
