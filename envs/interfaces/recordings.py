"""What a replay holds, and its file. It reproduces a game exactly, from a seed or a position."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

import numpy as np

from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.files import PathLike, format_header, write_bytes
from vexzoo.envs.common.outputs import checked_output
from vexzoo.envs.common.validation import Model, between, checked_flag, plain, quoted, require
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rules.chance import seed_behind
from vexzoo.envs.core.spec.actions import QUIT
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Status
from vexzoo.envs.interfaces.arguments import checked_spec

REPLAY_FORMAT = 1
FORFEIT: Literal["forfeit"] = "forfeit"  # in place of an action, where the seat to act forfeited


class _Rules(Model):
    game: str
    import_path: str | None = None  # of a game from outside
    version: int
    options: dict[str, Any]
    set_hash: str


class ReplayFile(Model):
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

    def require_whole(self, seats: int) -> None:
        require((self.seed is None) != (self.position is None), "give a seed or a position")
        require(
            self.agents is None or len(self.agents) == seats,
            f"agents: give one for each of the {seats} seats",
        )


@dataclass(frozen=True, eq=False)
class Recording:
    """The data of a `Replay`, without the methods that play it."""

    game_spec: GameSpec
    seed: int | None  # for `env.reset`; None if the game starts from `position`
    position: dict[str, Any] | None
    actions: Sequence[int | str]
    results: dict[str, Any] | None  # None if the game is not over
    agents: Sequence[str] | None = None  # the label of each seat's agent
    note: str | None = None

    def __post_init__(self) -> None:
        checked_spec(self.game_spec, "envs.load_replay")
        is_row = isinstance(self.actions, np.ndarray) and self.actions.ndim == 1
        if not (is_row or isinstance(self.actions, list | tuple)):
            raise InputError(f"actions are a list, not {quoted(self.actions)}")

    @classmethod
    def of(
        cls,
        games: StateBatch,
        row: int,
        agents: Sequence[str] | None = None,
        note: str | None = None,
    ) -> Self:
        """The game in a row of a state batch that keeps history."""
        actions = [FORFEIT if each == QUIT else each for each in games.action_history(row).tolist()]
        initial_state = games.initial_states[row]
        dealt = initial_state.ending == Status.UNDEALT
        seed = seed_behind(int(initial_state.generator)) if dealt else None
        position = None if dealt else games.game_spec.write_position(initial_state)
        results = None if games.endings[row] == Status.RUNNING else games.results_of(row)
        return cls(games.game_spec, seed, position, actions, results, agents, note)

    def __len__(self) -> int:
        return len(self.actions)

    def save(self, path: PathLike, *, overwrite: bool = True) -> None:
        """Write the replay atomically. With `overwrite=False`, an existing file is refused."""
        replaces = checked_flag("overwrite", overwrite)
        file = checked_output(path, replaces, "choose another name, or pass overwrite=True")
        write_bytes(file, self._as_text().encode())

    def _as_text(self) -> str:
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
        ReplayFile.checked(data, "the replay").require_whole(self.game_spec.num_players)
        try:
            # One key a line: indenting would give each action a line of its own.
            lines = [f' "{k}": {json.dumps(fact)}' for k, fact in data.items() if fact is not None]
        except (TypeError, ValueError) as error:
            raise InputError(f"the replay cannot be written as JSON: {error}") from None
        return "{\n" + ",\n".join(lines) + "\n}\n"
