"""Trained policies: their safetensors files, and playing them without torch."""

import hashlib
import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import safetensors
import safetensors.numpy
from pydantic import Field

from vexzoo.agents.agent import Agent
from vexzoo.agents.policy.loops import Packed, choose_by_network, play_by_network, write_scores
from vexzoo.agents.policy.network import Network, Wiring
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.files import check_format, format_header, write_bytes
from vexzoo.envs.common.validation import Model, between, quoted, require
from vexzoo.envs.core.engine.state_batch import StateBatch, rng_states
from vexzoo.envs.core.rules.chance import spread_seed
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.options import HOUSEKEEPING
from vexzoo.envs.core.spec.records import Array

POLICY_FORMAT = 1
POLICY_FILE = "policy.safetensors"  # in a run folder
_PRETRAINED = Path(__file__).parents[1] / "pretrained"

Width = Annotated[int, between(1, 8192)]


class Header(Model):
    """What a policy file says of itself, as JSON under the metadata key `vexzoo`."""

    format: str
    format_version: int
    rules: dict[str, Any]
    context: Annotated[list[Width], Field(min_length=1)]
    scorer: list[Width]
    checksum: str
    warm_start: str | None  # the agent that it began by imitating
    training: dict[str, Any]  # the command, seed, steps and time that made it


class PolicyAgent(Agent):
    """Plays the action with the best score, or samples if `temperature` is above 0."""

    def __init__(
        self,
        game_spec: GameSpec,
        label: str,
        seed: int | None,
        network: Network,
        temperature: float = 0.0,
    ) -> None:
        super().__init__(game_spec, label)
        self.temperature = float(temperature)
        self._rng = rng_states(spread_seed(seed, 1, "choices"))
        self._observation = np.zeros(game_spec.layout.observation_size, np.float32)
        self.adopt(network)

    def adopt(self, network: Network) -> None:
        self.network, self._packed = network, network.packed()

    def _mind(self) -> tuple[Packed, Array, float, Array]:
        return self._packed, self._observation, self.temperature, self._rng

    def choose(self, state_batch: StateBatch, rows: Array) -> Array:
        actions = np.empty(len(rows), np.int64)
        games = state_batch.states, state_batch.game_spec.configs, state_batch.legal_actions, rows
        choose_by_network(*games, *self._mind(), actions)
        return actions

    def play(self, state_batch: StateBatch, rows: Array, seats: Array) -> None:
        play_by_network(*state_batch.in_play, rows, seats, *self._mind())

    def probabilities(self, state_batch: StateBatch, rows: Array) -> Array:
        """The softmax of the scores in these running games: [games, actions], 0 where illegal."""
        scores = np.full((len(rows), self.game_spec.num_actions), -np.inf, np.float32)
        games = state_batch.states, state_batch.game_spec.configs, state_batch.legal_actions, rows
        write_scores(*games, self._packed, self._observation, scores)
        odds: Array = np.exp(scores - scores.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        return odds


def with_warm_start(label: str, teacher: str | None) -> str:
    """The label for tables, which always tell of a warm start."""
    note = "" if teacher is None else f" (warm start: {teacher})"
    return label.removesuffix(note) + note


def _checksum(weights: Mapping[str, Array]) -> str:
    return hashlib.sha256(b"".join(weights[name].tobytes() for name in sorted(weights))).hexdigest()


def save_policy(
    path: Path,
    game_spec: GameSpec,
    network: Network,
    warm_start: str | None,
    training: Mapping[str, Any],
) -> None:
    header = Header(
        **format_header("policy", POLICY_FORMAT),
        rules=game_spec.identity(),
        context=list(network.wiring.context),
        scorer=list(network.wiring.scorer),
        checksum=_checksum(network.weights),
        warm_start=warm_start,
        training=dict(training),
    )
    metadata = {"vexzoo": header.model_dump_json()}
    write_bytes(path, safetensors.numpy.save(dict(network.weights), metadata))


def read_policy(path: Path) -> tuple[Header, dict[str, Array]]:
    """The header and the weights of a policy file, or of a run folder's policy."""
    if path.is_dir():
        seeds = sorted(path.glob(f"seed_*/{POLICY_FILE}"))
        if seeds and not (path / POLICY_FILE).exists():
            raise InputError(f"{path} holds several seeds: name one, such as {seeds[0].parent}")
        require((path / POLICY_FILE).exists(), f"{path} is not a run: it has no {POLICY_FILE}")
        path = path / POLICY_FILE
    try:
        with safetensors.safe_open(path, "numpy") as file:
            data = json.loads((file.metadata() or {}).get("vexzoo", "null"))
            weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (safetensors.SafetensorError, OSError, ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is cut short or is not a policy: {error}") from error
    check_format(data, "policy", POLICY_FORMAT, str(path))
    header = Header.checked(data, str(path))
    require(_checksum(weights) == header.checksum, f"{path} is damaged: its checksum is wrong")
    return header, weights


def load_policy(
    game_spec: GameSpec, label: str, seed: int | None, path: Path, *, temperature: float = 0.0
) -> PolicyAgent:
    require(
        type(temperature) in (int, float) and 0 <= temperature < math.inf,
        f"temperature must be a number of at least 0, not {quoted(temperature)}",
    )
    header, weights = read_policy(path)
    game_spec.require_rules(header.rules, f"the policy {path}", for_policy=True)
    wiring = Wiring.of(game_spec, header.context, header.scorer)
    shapes = {name: each.shape for name, each in weights.items() if each.dtype == np.float32}
    require(shapes == wiring.shapes(), f"the weights in {path} do not fit this game's spaces")
    label = with_warm_start(label, header.warm_start)
    return PolicyAgent(game_spec, label, seed, Network(wiring, weights), temperature)


def pretrained_path(game_spec: GameSpec) -> Path:
    """The file of the game's `pretrained` agent, if that was trained for these rules."""
    path = _PRETRAINED / f"{game_spec.game.name}.safetensors"
    require(path.exists(), f"{game_spec.game.name} has no pretrained agent")
    rules = read_policy(path)[0].rules
    try:
        game_spec.require_rules(rules, "pretrained", for_policy=True)
    except InputError as error:
        options = [f"{k}={v!r}" for k, v in rules["options"].items() if k not in HOUSEKEEPING]
        supported = f"it supports only the default set with {', '.join(options)}"
        raise InputError(f"{error}: {supported}") from None
    return path
