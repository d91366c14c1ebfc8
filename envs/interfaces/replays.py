"""Replays: small files that reproduce a game exactly, from a seed or a position."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np

from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.files import PathLike, format_header, read_json, write_bytes
from vexzoo.envs.common.validation import Model, between, checked_count, plain, quoted, require
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rules.chance import seed_behind
from vexzoo.envs.core.spec.actions import QUIT, sorted_actions
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Status
from vexzoo.envs.interfaces.aec import GameEnv
from vexzoo.envs.registry import find_game

REPLAY_FORMAT = 1
FORFEIT: Literal["forfeit"] = "forfeit"  # in place of an illegal action that ended the game


class _Rules(Model):
    game: str
    version: int
    options: dict[str, Any]
    set_hash: str


class _ReplayFile(Model):
    format: str
    format_version: int
    rules: _Rules
    card_set: str | None = None
    agents: list[str] | None = None
    note: str | None = None
    seed: Annotated[int, between(0, 2**64 - 1)] | None = None
    position: dict[str, Any] | None = None
    actions: list[Any]
    results: dict[str, Any] | None = None


@dataclass(frozen=True, eq=False)
class Replay:
    """One game, finished or not. Get it from `envs.load_replay` or from an env's `replay()`."""

    game_spec: GameSpec
    seed: int | None  # for `env.reset`; None if the game starts from `position`
    position: dict[str, Any] | None
    actions: Sequence[int | str]
    results: dict[str, Any] | None  # None if the game is not over
    agents: Sequence[str] | None = None  # who sat in each seat
    note: str | None = None

    @classmethod
    def of(
        cls,
        state_batch: StateBatch,
        row: int,
        agents: Sequence[str] | None = None,
        note: str | None = None,
    ) -> "Replay":
        """The game in a row of a table that keeps history."""
        actions = [
            FORFEIT if each == QUIT else each for each in state_batch.action_history(row).tolist()
        ]
        initial_state = state_batch.initial_states[row]
        dealt = initial_state.ending == Status.UNDEALT
        seed = seed_behind(int(initial_state.generator)) if dealt else None
        position = None if dealt else state_batch.game_spec.write_position(initial_state)
        results = (
            None if state_batch.endings[row] == Status.RUNNING else state_batch.results_of(row)
        )
        return cls(state_batch.game_spec, seed, position, actions, results, agents, note)

    def __len__(self) -> int:
        return len(self.actions)

    def save(self, path: PathLike) -> None:
        facts = {
            "rules": self.game_spec.identity(),
            "card_set": self.game_spec.options.card_set,
            "agents": self.agents,
            "note": self.note,
            "seed": self.seed,
            "position": self.position,
            "actions": self.actions,
            "results": self.results,
        }
        data = format_header("replay", REPLAY_FORMAT) | plain(facts)
        # One key a line: indenting would give each action a line of its own.
        lines = [f' "{key}": {json.dumps(fact)}' for key, fact in data.items() if fact is not None]
        write_bytes(path, ("{\n" + ",\n".join(lines) + "\n}\n").encode())

    def envs(self, render_mode: str | None = None) -> Iterator[GameEnv]:
        """The game at its start and after each action. It is one env: clone what you keep."""
        env = GameEnv(self.game_spec.with_options(render_mode=render_mode))
        env.reset(self.seed, None if self.position is None else {"position": self.position})
        yield env
        for step, action in enumerate(self.actions, start=1):
            try:
                env.step(_playable(env, action))
            except InputError as error:
                raise InputError(f"step {step} does not fit the rules: {error}") from None
            yield env

    def env_at(self, step: int | None = None, render_mode: str | None = None) -> GameEnv:
        """A new env after so many of the actions, or after all of them."""
        step = len(self) if step is None else checked_count("step", step, least=0)
        require(step <= len(self), f"the replay has {len(self)} steps, so none is step {step}")
        return next(env for done, env in enumerate(self.envs(render_mode)) if done == step)

    def story(self, agent: str | None = None, step: int | None = None) -> list[str]:
        """The events up to a step in words, as the agent saw them; with all secrets for None."""
        env = self.env_at(step)
        return [env.event_text(event) for event in env.history(agent)]


def load_replay(
    path: PathLike, *, card_set: PathLike | None = None, game: Game | None = None
) -> Replay:
    """Read a replay, and check that each step fits the rules.

    Give `card_set` if the game's set file has moved, and `game` for a game of your own.
    """
    stored = _ReplayFile.checked(read_json(path, "replay", REPLAY_FORMAT), str(path))
    try:
        require((stored.seed is None) != (stored.position is None), "give a seed or a position")
        options = stored.rules.options | {"card_set": card_set or stored.card_set}
        game_spec = GameSpec.of(find_game(game or stored.rules.game), options)
        game_spec.require_rules(stored.rules.model_dump(), "the replay")
        require(
            stored.agents is None or len(stored.agents) == game_spec.num_players,
            f"agents: give one for each of the {game_spec.num_players} seats",
        )
        facts = stored.seed, stored.position, stored.actions, stored.results
        replay = Replay(game_spec, *facts, stored.agents, stored.note)
        _require_results(replay)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return replay


def _require_results(replay: Replay) -> None:
    reached = replay.env_at().results()
    for key, stored in (replay.results or {}).items():
        require(
            reached.get(key) == stored,
            f"step {len(replay)}, the last, leads to {key}={quoted(reached.get(key))}, "
            f"and the replay says {quoted(stored)}",
        )


def _playable(env: GameEnv, action: Any) -> int:
    """What to pass to `step`. An illegal action is refused even where games are forfeited."""
    state_batch, game_spec = env.state_batch, env.game_spec
    require(state_batch.endings[0] == Status.RUNNING, "the game is over before it")
    legal = sorted_actions(state_batch.legal_actions[0])
    if action == FORFEIT:
        illegal = np.setdiff1d(np.arange(game_spec.num_actions), legal)
        require(game_spec.options.on_illegal == FORFEIT and len(illegal), "nobody can forfeit here")
        return int(illegal[0])
    require(type(action) is int, f"an action is an integer, not {quoted(action)}")
    if action not in legal:
        raise state_batch.illegal(0, action)
    return int(action)
