"""Policy files: safetensors, with a header in the metadata. Reading one runs no code."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import safetensors
import safetensors.numpy
from pydantic import Field

from vexzoo.agents.policy.network import Network
from vexzoo.agents.policy.rows import ROWS, TRAITS
from vexzoo.agents.policy.traits import Vocabulary
from vexzoo.agents.policy.win_shares import WinShareCurve, curve_of
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.files import check_format, format_header, write_bytes
from vexzoo.envs.common.reading import parse_json
from vexzoo.envs.common.validation import Model, between, require
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array

POLICY_FORMAT = 3
POLICY_FILE = "policy.safetensors"  # in a run folder

MAX_LAYERS = 32

Width = Annotated[int, between(1, 8192)]
PooledWidth = Annotated[int, between(0, 1024)]


class Header(Model):
    """What a policy file says of itself, as JSON under the metadata key `vexzoo`."""

    format: str
    format_version: int
    rules: dict[str, Any]
    context: Annotated[list[Width], Field(min_length=1, max_length=MAX_LAYERS)]  # the torso's
    scorer: Annotated[list[Width], Field(max_length=MAX_LAYERS)]  # the policy head's
    checksum: str
    warm_start: str | None  # the agent that it began by imitating
    training: dict[str, Any]  # the command, seed, steps and time that made it
    # Since format 2:
    network: str = ROWS
    pooled: PooledWidth = 0
    spaces: list[int] | None = None  # the floats of an observation, and the actions
    temperature: Annotated[float, between(0, 1000)] = 0.0  # unless its user gives another
    # Since format 3:
    vocabulary: Vocabulary | None = None  # of the network `traits`
    win_shares: Annotated[list[float], Field(min_length=2, max_length=2)] | None = None

    def trained_for(self) -> tuple[str | None, float]:
        """The reward and the discount that the network's values are in."""
        options, settings = self.rules.get("options"), self.training.get("settings")
        reward = options.get("reward") if isinstance(options, dict) else None
        gamma = settings.get("gamma") if isinstance(settings, dict) else None
        gamma = gamma if isinstance(gamma, float) else 1.0
        return reward if isinstance(reward, str) else None, gamma

    def curve(self) -> WinShareCurve | None:
        """What turns its values into win shares at the table of `rules`, if that is stored."""
        if self.win_shares is None:
            return None
        intercept, slope = self.win_shares
        return WinShareCurve(intercept, slope, self.trained_for()[0] == "shaped")


def seed_folders(folder: Path) -> list[Path]:
    """The runs in a folder that `--seeds` made, in the order of their seeds."""
    runs = [path for path in folder.glob("seed_*") if path.name[5:].isdecimal() and path.is_dir()]
    return sorted(runs, key=lambda run: int(run.name[5:]))


def has_diverged(network_name: str, weights: Mapping[str, Array]) -> bool:
    """A user's module may hold infinities on purpose, as an attention mask does."""
    if network_name in (TRAITS, ROWS):
        return not all(np.isfinite(each).all() for each in weights.values())
    return any(np.isnan(each).any() for each in weights.values())


def checksum_of(weights: Mapping[str, Array]) -> str:
    return hashlib.sha256(b"".join(weights[name].tobytes() for name in sorted(weights))).hexdigest()


def save_policy(
    path: Path,
    game_spec: GameSpec,
    network: Network,
    warm_start: str | None,
    training: Mapping[str, Any],
    temperature: float = 0.0,
    fits_curve: bool = False,
) -> None:
    """With `fits_curve` it plays some games, so that no later `evaluate` has to."""
    spec = network.spec
    curve = curve_of(network, game_spec.options.reward, game_spec) if fits_curve else None
    header = Header(
        **format_header("policy", POLICY_FORMAT),
        rules=game_spec.identity(),
        context=list(spec.torso),
        scorer=list(spec.policy_head),
        checksum=checksum_of(network.weights),
        warm_start=warm_start,
        training=dict(training),
        network=network.name,
        pooled=spec.pooled,
        spaces=[spec.observation_size, spec.num_actions],
        temperature=temperature,
        vocabulary=spec.vocabulary,
        win_shares=curve and [curve.intercept, curve.slope],
    )
    metadata = {"vexzoo": json.dumps(header.model_dump())}
    write_bytes(path, safetensors.numpy.save(dict(network.weights), metadata))


def _policy_file(path: Path) -> Path:
    if path.suffix == ".zip" and path.is_file():
        name = POLICY_FILE if path.name == "model.zip" else f"{path.stem}.safetensors"
        raise InputError(f"{path} is SB3's file, for resuming: name {path.with_name(name)}")
    if not path.is_dir():
        require(path.is_file(), f"{path} is not a policy file")
        return path
    if not (path / POLICY_FILE).exists() and (seeds := seed_folders(path)):
        raise InputError(f"{path} holds several seeds: name one, such as {seeds[0]}")
    require((path / POLICY_FILE).exists(), f"{path} is not a run: it has no {POLICY_FILE}")
    return path / POLICY_FILE


def read_policy(path: Path) -> tuple[Header, dict[str, Array]]:
    """The header and the weights of a policy file, or of a run folder's policy."""
    path = _policy_file(path)
    try:
        with safetensors.safe_open(path, "numpy") as file:
            text = (file.metadata() or {}).get("vexzoo", "null")
            weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (safetensors.SafetensorError, OSError, ValueError, TypeError) as error:
        raise InputError(f"{path} is cut short or is not a policy: {error}") from error
    data = parse_json(text, str(path))
    check_format(data, "policy", POLICY_FORMAT, str(path))
    header = Header.checked(data, str(path))
    require(checksum_of(weights) == header.checksum, f"{path} is damaged: its checksum is wrong")
    require(
        not has_diverged(header.network, weights), f"{path} has weights that are NaN or infinite"
    )
    return header, weights
