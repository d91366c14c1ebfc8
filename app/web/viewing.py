"""A game that is being watched. It needs no browser."""

import functools
import math
import os
import secrets
from collections.abc import Sequence
from dataclasses import replace

from vexzoo import agents
from vexzoo.agents.agent import Agent
from vexzoo.agents.loading import AgentLike
from vexzoo.agents.policy.agent import PolicyAgent
from vexzoo.envs import InputError, Replay
from vexzoo.envs.common.validation import checked_count, quoted, require
from vexzoo.envs.core.formats.positions import require_seat
from vexzoo.envs.core.rendering.scene import Scene, scene_of
from vexzoo.envs.core.spec.game_spec import GameSpec

PERSON = "human"  # in a replay's list of agents
_JUDGE_SEED = 0
# A network's own value looks no move ahead, and can give 17% to a seat that is about to win.
_SHORT_SEARCH = "search:16,policy={}"

Curve = list[tuple[int, float]]  # steps, each with a seat's estimated win share there


def if_it_fits(agent: str, game_spec: GameSpec) -> Agent | None:
    try:
        return agents.load(agent, game_spec, _JUDGE_SEED)
    except InputError:
        return None


def is_named_policy(given: AgentLike, loaded: Agent) -> bool:
    return isinstance(given, str | os.PathLike) and isinstance(loaded, PolicyAgent)


def person_in(labels: Sequence[str] | None) -> int | None:
    """The seat that a person played."""
    return labels.index(PERSON) if labels and PERSON in labels else None


def checked_seat(game_spec: GameSpec, seat: int) -> int:
    return require_seat(game_spec.config, "seat", checked_count("seat", seat, least=0))


def checked_replay(replay: Replay) -> Replay:
    problem = f"expected a replay, as from envs.load_replay or env.replay(), not {quoted(replay)}"
    require(isinstance(replay, Replay), problem)
    return replay


class Viewing:
    """A replay to step through, for `serve`.

    Args:
        replay: The game to show.
        seat: The seat whose view is shown first, or None to show all hands.
        step: The step at which the page opens.
        judge: The agent that estimates each seat's chance of winning. The default is `pretrained`,
            if it fits the game. A policy that is given by name or path runs a short search.
    """

    def __init__(
        self,
        replay: Replay,
        seat: int | None = None,
        step: int = 0,
        *,
        judge: AgentLike | None = None,
    ) -> None:
        game_spec = checked_replay(replay).game_spec
        self.seat = None if seat is None else checked_seat(game_spec, seat)
        self.first_step = checked_count("step", step, least=0)
        require(step <= len(replay), f"the replay has {len(replay)} steps, not {step}")
        self.env = replay.env_at()
        self.labels = replay.agents
        self.note = replay.note
        self.game_id = secrets.token_hex(4)  # tells a page that the game is not the one it shows
        self._judging_policy: AgentLike = "pretrained"
        if judge is not None:
            self.judge = agents.load(judge, game_spec, _JUDGE_SEED)
            if is_named_policy(judge, self.judge):
                self.judge = if_it_fits(_SHORT_SEARCH.format(judge), game_spec) or self.judge
            start = replay.env_at(0)
            if start.state_batch.running[0]:
                has_values = self.judge.evaluate(start).values is not None
                require(has_values, f"the judge {self.judge.label} estimates no chances")

    @functools.cached_property
    def judge(self) -> Agent | None:
        return if_it_fits(_SHORT_SEARCH.format(self._judging_policy), self.env.game_spec)

    @property
    def steps(self) -> int:
        return len(self.env.state_batch.action_history(0))

    @property
    def opening_step(self) -> int:
        """The step at which the page opens."""
        return self.first_step

    @property
    def is_over(self) -> bool:
        return not self.env.state_batch.running[0]

    @property
    def person(self) -> int | None:
        return person_in(self.labels)

    @property
    def keeps_secrets(self) -> bool:
        """Whether other seats' views, and the replay with its seed, must be held back."""
        return False

    def replay(self) -> Replay:
        return Replay.of(self.env.state_batch, 0, self.labels, self.note)

    def scene(self, seat: int | None, step: int | None = None) -> Scene:
        scene = scene_of(self.env.state_batch, 0, seat, step)
        return replace(scene, labels=self.labels or (), person=self.person)


def chance_curves(replay: Replay, judge: Agent, viewer: int | None) -> dict[int, Curve] | None:
    """By seat, the judge's estimates at that seat's own decisions, and then the result.

    A value is sound only for the seat to act, and reveals its hand, so a viewer gets only its own.
    None if the judge has no values.
    """
    seats = range(replay.game_spec.num_players) if viewer is None else [viewer]
    curves: dict[int, Curve] = {seat: [] for seat in seats}
    for step, env in enumerate(replay.envs()):
        games = env.state_batch
        if games.running[0] and games.players[0] in curves:
            if (values := judge.evaluate(env).values) is None:
                return None
            if not math.isnan(values[0]):
                curves[games.players[0]].append((step, float(values[0])))
        elif not (games.running[0] or games.truncated[0]):
            for seat, curve in curves.items():
                curve.append((step, env.results()["shares"][seat]))
    return curves
